// Needs: `wr_reduce_tile`. Provides: the total of one tile of this dispatch's input, right in rank 0.

fn wr_tile_total(tile: u32, rank: u32, lanes: u32) -> WrAcc {
    let first = tile * WR_TILE;
    return wr_reduce_tile(wr_skip(wr_input(), first), min(wr_beyond(wr_params.count, first), WR_TILE), rank, lanes);
}
