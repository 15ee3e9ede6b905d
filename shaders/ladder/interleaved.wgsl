// Rung 1. The stride doubles, and a modulo picks the invocations that work. They are scattered among
// idle ones, so every subgroup diverges. Keeps the carry tree.
// Needs: common.wgsl. Provides: `wr_reduce_tile`.

fn wr_reduce_tile(line: WrLine, count: u32, rank: u32, lanes: u32) -> WrAcc {
    wr_shared[rank] = wr_element(line, rank, count);
    workgroupBarrier();
    for (var stride = 1u; stride < WR_WORKGROUP; stride *= 2u) {
        if rank % (2u * stride) == 0u {
            wr_merge(rank, stride, count);
        }
        workgroupBarrier();
    }
    return wr_shared[0];
}
