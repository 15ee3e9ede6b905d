// One invocation's scan of a run of adjacent elements, in the fixed order.
// Needs: leaf.wgsl, scan/emit.wgsl, WR_SCAN_DEPTH. Provides: `wr_scan_run`.

// Entry k is a finished block of 2^k leaves that waits for its right neighbour, and the prefix before it.
struct WrRunState {
    blocks: array<WrAcc, WR_SCAN_DEPTH>,
    prefixes: array<WrAcc, WR_SCAN_DEPTH>,
    // All that stands before the next leaf.
    next: WrAcc,
}

fn wr_scan_leaf(state: ptr<function, WrRunState>, leaf: u32, values: wr_leaf_Values, has_before: bool) -> wr_leaf_Prefixes {
    let blocks = wr_leaf_blocks(values);
    var prefixes = wr_leaf_prefixes(blocks, WrPrefix((*state).next, has_before || leaf > 0u));
    if !WR_EXACT {
        // The leaf may complete larger blocks. The next prefix extends the one before the largest by it.
        var block = blocks[WR_LEAF - 1u];
        var before = (*state).next;
        let top = firstTrailingBit(~leaf);
        for (var level = 0u; level < top; level++) {
            block = wr_op_combine((*state).blocks[level], block);
            before = (*state).prefixes[level];
        }
        (*state).blocks[top] = block;
        (*state).prefixes[top] = before;
        prefixes[WR_LEAF] = wr_extend(WrPrefix(before, has_before || (leaf >> top) != 0u), block);
    }
    (*state).next = prefixes[WR_LEAF];
    return prefixes;
}

// Scans elements `start..min(start + size, count)` of a line of `count`.
fn wr_scan_run(line: WrLine, sink: WrSink, start: u32, size: u32, count: u32, before: WrPrefix, end: WrEnd) {
    let remaining = wr_beyond(count, start);
    var state: WrRunState;
    state.next = before.value;
    var leaf = 0u;
    if WR_VECTORS {
        // The leaf with the line's last element is left to the second loop, which keeps the total.
        let whole = select(0u, min(wr_beyond(remaining, 1u), size) / WR_LEAF, wr_has_vectors());
        for (; leaf < whole; leaf++) {
            let first = start + leaf * WR_LEAF;
            wr_emit_whole(sink, first, wr_scan_leaf(&state, leaf, wr_load_leaf(line, first), before.exists), end);
        }
    }
    var last = wr_op_identity();
    for (; leaf * WR_LEAF < min(remaining, size); leaf++) {
        let first = start + leaf * WR_LEAF;
        let values = wr_gather_leaf(line, first, count - first);
        last = wr_emit_part(sink, first, count, wr_scan_leaf(&state, leaf, values, before.exists), end);
    }
    if remaining > 0u && remaining <= size {
        wr_record_total(last);
    }
}
