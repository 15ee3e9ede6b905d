// Rung 4. Half of the invocations used to load one element and then idle. Now each loads two and combines
// them at once, which halves the workgroups. The operator must commute.
// Needs: common.wgsl. Provides: `wr_reduce_tile`.

fn wr_reduce_tile(line: WrLine, count: u32, rank: u32, lanes: u32) -> WrAcc {
    wr_shared[rank] = wr_first_add(line, count, rank);
    workgroupBarrier();
    for (var stride = WR_WORKGROUP / 2u; stride > 0u; stride /= 2u) {
        if rank < stride {
            wr_merge(rank, stride, count);
        }
        workgroupBarrier();
    }
    return wr_shared[0];
}
