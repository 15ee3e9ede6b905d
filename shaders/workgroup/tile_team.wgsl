// The tuned tile for hardware without subgroups.
// Needs: team.wgsl. Provides: `wr_reduce_tile`, which keeps the carry tree.

fn wr_reduce_tile(line: WrLine, count: u32, rank: u32, lanes: u32) -> WrAcc {
    return wr_reduce_team(line, count, rank, WR_WORKGROUP, WR_LEAVES);
}
