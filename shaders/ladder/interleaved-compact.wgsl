// Rung 2. The same pairs, but the working invocations are packed together. Divergence goes; in its place
// neighbours touch addresses 2 * stride apart, which collide in the memory banks. Keeps the carry tree.
// Needs: common.wgsl. Provides: `wr_reduce_tile`.

fn wr_reduce_tile(line: WrLine, count: u32, rank: u32, lanes: u32) -> WrAcc {
    wr_shared[rank] = wr_element(line, rank, count);
    workgroupBarrier();
    for (var stride = 1u; stride < WR_WORKGROUP; stride *= 2u) {
        wr_merge(2u * stride * rank, stride, count);
        workgroupBarrier();
    }
    return wr_shared[0];
}
