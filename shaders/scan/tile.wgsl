// A workgroup scans one tile: leaves in registers, their totals in workgroup memory.
// Needs: leaf.wgsl, emit.wgsl, a sweep, `wr_claim_tile` and `wr_tile_before`. Provides: `wr_main`.
//
// A result depends on no later element, so whatever stands past the end is combined freely and dropped.

fn wr_main(group: u32, rank: u32, lanes: u32) {
    let tile = wr_params.first_tile + wr_claim_tile(group, rank);
    let line = wr_input();
    let count = wr_params.count;
    let start = tile * WR_TILE;
    let is_inner = wr_beyond(count, start) > WR_TILE;

    var leaves: array<wr_leaf_Values, WR_LEAVES>;
    if is_inner && wr_has_vectors() {
        for (var k = 0u; k < WR_LEAVES; k++) { // unrolled
            leaves[k] = wr_load_leaf(line, start + (k * WR_WORKGROUP + rank) * WR_LEAF);
        }
    } else {
        for (var k = 0u; k < WR_LEAVES; k++) { // unrolled
            let first = start + (k * WR_WORKGROUP + rank) * WR_LEAF;
            leaves[k] = wr_gather_leaf(line, first, wr_beyond(count, first));
        }
    }
    for (var k = 0u; k < WR_LEAVES; k++) { // unrolled
        leaves[k] = wr_leaf_blocks(leaves[k]);
        wr_sweep_put(k * WR_WORKGROUP + rank, leaves[k][WR_LEAF - 1u]);
    }

    let before = wr_tile_before(tile, wr_sweep_up(rank), rank);
    wr_sweep_down(before, rank);

    let end = wr_end_of(tile, WR_TILE);
    var last = wr_op_identity();
    for (var k = 0u; k < WR_LEAVES; k++) { // unrolled
        let slot = k * WR_WORKGROUP + rank;
        var prefix = before;
        if slot > 0u {
            prefix = WrPrefix(wr_swept(slot - 1u), true);
        }
        var prefixes = wr_leaf_prefixes(leaves[k], prefix);
        prefixes[WR_LEAF] = wr_swept(slot);
        let first = start + slot * WR_LEAF;
        if WR_VECTOR_STORES && is_inner {
            wr_emit_whole(wr_sink(1u), first, prefixes, end);
        } else if first < count {
            last = wr_emit_part(wr_sink(1u), first, count, prefixes, end);
        }
    }
    if !is_inner && rank == (count - 1u - start) / WR_LEAF % WR_WORKGROUP {
        wr_record_total(last);
    }
}
