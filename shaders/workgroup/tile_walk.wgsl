// The tuned tile for software adapters, wide accumulators and upper levels: few barriers, long runs.
// Needs: walked.wgsl. Provides: `wr_reduce_tile`, which keeps the carry tree.

fn wr_reduce_tile(line: WrLine, count: u32, rank: u32, lanes: u32) -> WrAcc {
    return wr_reduce_workgroup(wr_walk_own_run(line, count, rank), wr_runs(count), rank, lanes);
}
