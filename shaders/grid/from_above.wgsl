// A tile takes its prefix from the level above, which an earlier dispatch scanned.
// Provides: `wr_claim_tile`, `wr_tile_before`.

fn wr_claim_tile(group: u32, rank: u32) -> u32 {
    return group;
}

fn wr_tile_before(tile: u32, total: WrAcc, rank: u32) -> WrPrefix {
    let has_above = tile > 0u && wr_params.above != WR_NONE;
    return wr_load_prefix(select(wr_params.before, wr_params.above + (tile - 1u) * WR_ACC_WORDS, has_above));
}
