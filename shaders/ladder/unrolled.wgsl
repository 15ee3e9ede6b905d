// Rung 5. The loop is written out, so each stride is a constant. The barriers stay to the end: WGSL does
// not promise that any invocations run in lockstep. The operator must commute.
// Needs: common.wgsl, at most 256 invocations. Provides: `wr_reduce_tile`.

fn wr_halve(stride: u32, count: u32, rank: u32) {
    if stride < WR_WORKGROUP {
        if rank < stride {
            wr_merge(rank, stride, count);
        }
        workgroupBarrier();
    }
}

fn wr_reduce_tile(line: WrLine, count: u32, rank: u32, lanes: u32) -> WrAcc {
    wr_shared[rank] = wr_first_add(line, count, rank);
    workgroupBarrier();
    wr_halve(128u, count, rank);
    wr_halve(64u, count, rank);
    wr_halve(32u, count, rank);
    wr_halve(16u, count, rank);
    wr_halve(8u, count, rank);
    wr_halve(4u, count, rank);
    wr_halve(2u, count, rank);
    wr_halve(1u, count, rank);
    return wr_shared[0];
}
