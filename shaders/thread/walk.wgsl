// Needs: a leaf's total, and a stack behind `wr_run_`.
// Provides: `wr_walk`, one invocation's carry tree over a run of adjacent elements.

fn wr_walk(line: WrLine, count: u32) -> WrAcc {
    let leaves = wr_div_ceil(count, WR_LEAF);
    var stack: wr_run_Stack;
    var total = wr_op_identity();
    var leaf = 0u;
    if WR_VECTORS {
        let whole = select(0u, min(count, wr_reach(line)) / WR_LEAF, wr_has_vectors());
        for (; leaf < whole; leaf++) {
            total = wr_run_push(&stack, leaf, wr_total_by_vectors(line, leaf * WR_LEAF), leaf + 1u == leaves);
        }
    }
    for (; leaf < leaves; leaf++) {
        let first = leaf * WR_LEAF;
        let value = wr_total_by_words(line, first, min(count - first, WR_LEAF));
        total = wr_run_push(&stack, leaf, value, leaf + 1u == leaves);
    }
    return total;
}
