// The last phase of scan-then-propagate: each tile's own inclusive results get the tile's prefix.
// Needs: partials as the source, from_above.wgsl, total.wgsl, `wr_put`. Provides: `wr_main`.

fn wr_main(group: u32, rank: u32, lanes: u32) {
    let line = wr_input();
    let start = group * WR_TILE;
    let before = wr_tile_before(group, wr_op_identity(), rank);
    for (var i = start + rank; i < min(start + WR_TILE, wr_params.count); i += WR_WORKGROUP) {
        let inclusive = wr_extend(before, wr_item(line, i));
        var result = inclusive;
        if wr_params.exclusive != 0u {
            result = before.value;
            if i > start {
                result = wr_extend(before, wr_item(line, i - 1u));
            }
        }
        wr_put(wr_sink(1u), i, result);
        if i + 1u == wr_params.count {
            wr_record_total(inclusive);
        }
    }
}
