// As leaf_tree.wgsl, but single words are loaded four at a time, in a loop. Software adapters run a
// loop's body once even when no lane needs it, and on short rows a whole idle leaf would cost more than the row.
// Needs: leaf.wgsl with adjacent chunks, a tree of 4 behind `wr_four_`, a stack behind `wr_fours_`.
// Provides: a leaf's total, by the carry tree.

fn wr_total_by_vectors(line: WrLine, first: u32) -> WrAcc {
    return wr_leaf_total(wr_load_leaf(line, first), WR_LEAF);
}

// `count` is at least 1.
fn wr_total_by_words(line: WrLine, first: u32, count: u32) -> WrAcc {
    var stack: wr_fours_Stack;
    var total = wr_op_identity();
    for (var done = 0u; ; done += 4u) {
        var values: wr_four_Values;
        for (var j = 0u; j < wr_four_N; j++) { // unrolled
            if done + j < count {
                values[j] = wr_lift(wr_item(line, first + done + j), line, first + done + j);
            }
        }
        total = wr_fours_push(&stack, done / 4u, wr_four_total(values, count - done), done + 4u >= count);
        if done + 4u >= count {
            break;
        }
    }
    return total;
}
