// A leaf is the WR_LEAF elements that an invocation holds at once: chunks of WR_CHUNK, WR_GAP apart.
// They are adjacent unless the operator is order-free.
// Needs: a source. Provides: a leaf's accumulators, by vectors or by single loads.

fn wr_leaf_offset(j: u32) -> u32 {
    return j / WR_CHUNK * WR_GAP + j % WR_CHUNK;
}

// How many of a leaf's elements exist, when `remaining` do from its first on.
fn wr_leaf_count(remaining: u32) -> u32 {
    return min(remaining / WR_GAP * WR_CHUNK + min(remaining % WR_GAP, WR_CHUNK), WR_LEAF);
}

fn wr_leaf_items(line: WrLine, first: u32) -> array<WrItem, WR_LEAF> {
    var items: array<WrItem, WR_LEAF>;
    for (var c = 0u; c < WR_LEAF_CHUNKS; c++) { // unrolled
        let chunk = wr_chunk(line, first + c * WR_GAP);
        for (var e = 0u; e < WR_CHUNK; e++) { // unrolled
            items[c * WR_CHUNK + e] = chunk[e];
        }
    }
    return items;
}

// A whole leaf of an input that has vectors.
fn wr_load_leaf(line: WrLine, first: u32) -> wr_leaf_Values {
    let items = wr_leaf_items(line, first);
    var values: wr_leaf_Values;
    for (var j = 0u; j < WR_LEAF; j++) { // unrolled
        values[j] = wr_lift(items[j], line, first + wr_leaf_offset(j));
    }
    return values;
}

// The first `count` elements of a leaf of any input. The rest are the identity.
fn wr_gather_leaf(line: WrLine, first: u32, count: u32) -> wr_leaf_Values {
    var values: wr_leaf_Values;
    for (var j = 0u; j < WR_LEAF; j++) { // unrolled
        values[j] = wr_op_identity();
        if j < count {
            let i = first + wr_leaf_offset(j);
            values[j] = wr_lift(wr_item(line, i), line, i);
        }
    }
    return values;
}
