// Needs: a leaf's total, and a stack behind `wr_run_`.
// Provides: `wr_walk`, one invocation's carry tree over a run of adjacent elements, and `wr_walk_vectors`.
//
// These loops test at their end. Lavapipe runs a `for` loop's body once more, with every lane switched off,
// which doubles the cost of a run of one leaf.

// Pushes the first `whole` of a run's `leaves`, at least one, and returns what the last push did.
fn wr_walk_vectors(stack: ptr<function, wr_run_Stack>, line: WrLine, whole: u32, leaves: u32) -> WrAcc {
    var subtree: WrAcc;
    for (var leaf = 0u; ; leaf++) {
        subtree = wr_run_push(stack, leaf, wr_total_by_vectors(line, leaf * WR_LEAF), leaf + 1u == leaves);
        if leaf + 1u >= whole {
            break;
        }
    }
    return subtree;
}

fn wr_walk(line: WrLine, count: u32) -> WrAcc {
    let leaves = wr_div_ceil(count, WR_LEAF);
    let whole = select(0u, min(count, wr_reach(line)) / WR_LEAF, wr_has_vectors());
    var stack: wr_run_Stack;
    var total = wr_op_identity();
    if WR_VECTORS {
        if whole > 0u {
            total = wr_walk_vectors(&stack, line, whole, leaves);
        }
    }
    if whole < leaves {
        for (var leaf = whole; ; leaf++) {
            let first = leaf * WR_LEAF;
            let value = wr_total_by_words(line, first, min(count - first, WR_LEAF));
            total = wr_run_push(&stack, leaf, value, leaf + 1u == leaves);
            if leaf + 1u == leaves {
                break;
            }
        }
    }
    return total;
}
