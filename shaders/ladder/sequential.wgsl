// Rung 3. The stride halves, so neighbours touch adjacent addresses and no banks collide. It pairs
// elements half a tile apart, so the operator must commute.
// Needs: common.wgsl. Provides: `wr_reduce_tile`.

fn wr_reduce_tile(line: WrLine, count: u32, rank: u32, lanes: u32) -> WrAcc {
    wr_shared[rank] = wr_element(line, rank, count);
    workgroupBarrier();
    for (var stride = WR_WORKGROUP / 2u; stride > 0u; stride /= 2u) {
        if rank < stride {
            wr_merge(rank, stride, count);
        }
        workgroupBarrier();
    }
    return wr_shared[0];
}
