// Fills level 0 of the pyramid for columns that lie side by side: an invocation walks down WR_CHUNK of
// them at once, with one vector load a row. `width` counts such bundles.
// Needs: axis.wgsl, line.wgsl, a source with vectors, a tree behind `wr_leaf_`, WR_DEPTH. Provides: `wr_main`.

alias WrBundle = array<WrAcc, WR_CHUNK>;

// The totals of WR_LEAF rows from `first` on.
fn wr_bundle_leaf(line: WrLine, first: u32) -> WrBundle {
    var columns: array<wr_leaf_Values, WR_CHUNK>;
    for (var j = 0u; j < WR_LEAF; j++) { // unrolled
        let items = wr_chunk(wr_skip(line, first + j), 0u);
        for (var e = 0u; e < WR_CHUNK; e++) { // unrolled
            columns[e][j] = wr_lift(items[e], WrLine(line.start, line.step, line.index, line.segment + e), first + j);
        }
    }
    var totals: WrBundle;
    for (var e = 0u; e < WR_CHUNK; e++) { // unrolled
        totals[e] = wr_leaf_total(columns[e], WR_LEAF);
    }
    return totals;
}

// A block is a power of two of leaves, so its last leaf joins all that waits on the stack.
fn wr_bundle_block(line: WrLine, leaves: u32) -> WrBundle {
    var stack: array<WrBundle, WR_DEPTH>;
    var totals: WrBundle;
    for (var leaf = 0u; leaf < leaves; leaf++) {
        totals = wr_bundle_leaf(line, leaf * WR_LEAF);
        var level = 0u;
        for (; ((leaf >> level) & 1u) != 0u; level++) {
            for (var e = 0u; e < WR_CHUNK; e++) { // unrolled
                totals[e] = wr_op_combine(stack[level][e], totals[e]);
            }
        }
        stack[level] = totals;
    }
    return totals;
}

fn wr_main(group: u32, rank: u32, lanes: u32) {
    let rounds = wr_rounds(group);
    for (var round = 0u; round < rounds; round++) {
        let block = wr_block(wr_work_item(group, rank, round), 0u);
        if block.exists {
            var segment = block.segment;
            segment.number *= WR_CHUNK;
            segment.inner *= WR_CHUNK;
            let line = wr_skip(wr_line_of(segment), block.number << wr_params.run_shift);
            let totals = wr_bundle_block(line, (1u << wr_params.run_shift) / WR_LEAF);
            for (var e = 0u; e < WR_CHUNK; e++) { // unrolled
                wr_store_partial(wr_node_word(segment, 0u, block.number), totals[e]);
                segment.number++;
            }
        }
    }
}
