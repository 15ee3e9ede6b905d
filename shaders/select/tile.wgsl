// A stable select in one dispatch: a tile marks what it keeps, finds its place by look-back, and then
// copies the kept elements while they are still in the cache.
// Needs: the counting operator, leaves of at most 32, sweep_tuned.wgsl, look_back.wgsl, total.wgsl, and
// `wr_keep`, whose places are in bytes. Provides: `wr_main`.

var<workgroup> wr_marks: array<u32, WR_SLOTS>;

fn wr_mark(slot: u32, kept: wr_leaf_Values) {
    var marks = 0u;
    for (var j = 0u; j < WR_LEAF; j++) { // unrolled
        marks |= kept[j] << j;
    }
    wr_marks[slot] = marks;
    wr_sweep_put(slot, countOneBits(marks));
}

// An output larger than a binding takes a dispatch for each part, `lowest..highest`. The host cannot know
// which parts a window's elements land in, so the others end here. The last part has no upper bound.
fn wr_lands_here(rank: u32) -> bool {
    var before = 0u;
    if rank == 0u {
        before = wr_load_prefix(wr_params.before).value;
    }
    return wr_broadcast(u32(before < wr_params.highest && before + wr_params.count > wr_params.lowest), rank == 0u) != 0u;
}

fn wr_main(group: u32, rank: u32, lanes: u32) {
    if !wr_lands_here(rank) {
        return;
    }
    let tile = wr_claim_tile(group, rank);
    let line = wr_skip(wr_input(), tile * WR_TILE);
    let count = min(wr_params.count - tile * WR_TILE, WR_TILE);

    var slot = rank;
    for (let whole = select(0u, count / WR_LEAF, wr_has_vectors()); slot < whole; slot += WR_WORKGROUP) {
        wr_mark(slot, wr_load_leaf(line, slot * WR_LEAF));
    }
    for (; slot < WR_SLOTS; slot += WR_WORKGROUP) {
        wr_mark(slot, wr_gather_leaf(line, slot * WR_LEAF, wr_beyond(count, slot * WR_LEAF)));
    }

    wr_sweep_down(wr_tile_before(tile, wr_sweep_up(rank), rank), rank);

    let bounds = vec2(wr_params.lowest, min(wr_params.highest, wr_params.capacity));
    let places = vec2(wr_params.target_start, wr_params.target_step);
    for (slot = rank; slot < WR_SLOTS; slot += WR_WORKGROUP) {
        var marks = wr_marks[slot];
        let end = wr_swept(slot);
        for (var place = end - countOneBits(marks); place < end; place++) {
            if place >= bounds.x && place < bounds.y {
                wr_keep(line, slot * WR_LEAF + firstTrailingBit(marks), places.x + place * places.y);
            }
            marks &= marks - 1u;
        }
    }
    if rank == 0u && tile * WR_TILE + count == wr_params.count {
        wr_record_total(wr_swept(WR_SLOTS - 1u));
    }
}
