// Needs: walk.wgsl, fold.wgsl. Provides: a tile cut into one run of adjacent elements an invocation.

// The shortest power-of-two run that spreads `count` elements over the workgroup, as a shift.
fn wr_run_shift(count: u32) -> u32 {
    return 32u - countLeadingZeros(max(wr_div_ceil(count, WR_WORKGROUP), WR_LEAF) - 1u);
}

fn wr_runs(count: u32) -> u32 {
    let shift = wr_run_shift(count);
    return (count + (1u << shift) - 1u) >> shift;
}

fn wr_walk_own_run(line: WrLine, count: u32, rank: u32) -> WrAcc {
    let shift = wr_run_shift(count);
    let first = rank << shift;
    return wr_walk(wr_skip(line, first), min(wr_beyond(count, first), 1u << shift));
}
