// Needs: walk.wgsl. Provides: `wr_reduce_piece`, a block or tail reduced by one invocation.

fn wr_reduce_piece(line: WrLine, count: u32, rank: u32) -> WrAcc {
    return wr_walk(line, count);
}
