// Needs: team.wgsl. Provides: `wr_reduce_piece`, a block or tail read by a team, with coalesced loads.

fn wr_reduce_piece(line: WrLine, count: u32, rank: u32) -> WrAcc {
    // The last round's total may still be being read.
    workgroupBarrier();
    let leaves = max((1u << (wr_params.run_shift - wr_params.team_shift)) / WR_LEAF, 1u);
    return wr_reduce_team(line, count, rank, 1u << wr_params.team_shift, leaves);
}
