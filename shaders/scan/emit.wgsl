// Turns a leaf's prefixes into scan results.
// Needs: a sink with `wr_put` and `wr_put_leaf`. Provides: `WrEnd`, `wr_emit_whole`, `wr_emit_part`.

// In the fixed order, the inclusive result that ends a block is the next block's prefix, and may be
// grouped with elements before this block. So it is handed down: result `at` is `value`.
struct WrEnd {
    value: WrAcc,
    at: u32,
}

fn wr_end_of(tile: u32, size: u32) -> WrEnd {
    let has_above = wr_params.above != WR_NONE;
    let after = wr_load_prefix(select(wr_params.after, wr_params.above + tile * WR_ACC_WORDS, has_above));
    let at = select(wr_params.after_at, tile * size + size - 1u, has_above);
    return WrEnd(after.value, select(WR_NONE, at, after.exists));
}

fn wr_inclusive(prefixes: wr_leaf_Prefixes, first: u32, end: WrEnd, is_part: bool) -> wr_leaf_Values {
    var values: wr_leaf_Values;
    for (var j = 0u; j < WR_LEAF; j++) { // unrolled
        // Only at an upper level can a block end inside a leaf that is emitted whole.
        let may_end = WR_UPPER || is_part || j + 1u == WR_LEAF;
        values[j] = wr_pick(prefixes[j + 1u], end.value, may_end && first + j == end.at);
    }
    return values;
}

fn wr_results(prefixes: wr_leaf_Prefixes, inclusive: wr_leaf_Values) -> wr_leaf_Values {
    var values: wr_leaf_Values;
    for (var j = 0u; j < WR_LEAF; j++) { // unrolled
        values[j] = wr_pick(inclusive[j], prefixes[j], wr_params.exclusive != 0u);
    }
    return values;
}

// A whole leaf that does not hold the last element.
fn wr_emit_whole(sink: WrSink, first: u32, prefixes: wr_leaf_Prefixes, end: WrEnd) {
    wr_put_leaf(sink, first, wr_results(prefixes, wr_inclusive(prefixes, first, end, false)));
}

// Any leaf, of a sequence of `count` elements. Returns its last inclusive accumulator.
fn wr_emit_part(sink: WrSink, first: u32, count: u32, prefixes: wr_leaf_Prefixes, end: WrEnd) -> WrAcc {
    let inclusive = wr_inclusive(prefixes, first, end, true);
    let results = wr_results(prefixes, inclusive);
    var last = inclusive[0];
    for (var j = 0u; j < WR_LEAF; j++) { // unrolled
        if first + j < count {
            wr_put(sink, first + j, results[j]);
            last = inclusive[j];
        }
    }
    return last;
}
