// One invocation's scan of a run of adjacent elements, in the fixed order.
// Needs: leaf.wgsl, scan/emit.wgsl, WR_SCAN_DEPTH. Provides: `wr_scan_run`.

// The finished blocks that wait for their right neighbours, the latest first, and the prefix before each.
// Entries move as in stack.wgsl.
struct WrRunState {
    blocks: array<WrAcc, WR_SCAN_DEPTH>,
    prefixes: array<WrAcc, WR_SCAN_DEPTH>,
    // All that stands before the next leaf.
    next: WrAcc,
}

fn wr_move_entry(state: ptr<function, WrRunState>, place: u32, origin: u32) {
    (*state).blocks[place] = (*state).blocks[origin];
    (*state).prefixes[place] = (*state).prefixes[origin];
}

fn wr_scan_leaf(state: ptr<function, WrRunState>, leaf: u32, values: wr_leaf_Values, has_before: bool) -> wr_leaf_Prefixes {
    let blocks = wr_leaf_blocks(values);
    var prefixes = wr_leaf_prefixes(blocks, WrPrefix((*state).next, has_before || leaf > 0u));
    if !WR_EXACT {
        // The leaf may complete larger blocks. The next prefix extends the one before the largest by it.
        var block = blocks[WR_LEAF - 1u];
        var before = (*state).next;
        var earlier = leaf;
        for (; (earlier & 1u) != 0u; earlier >>= 1u) {
            block = wr_op_combine((*state).blocks[0], block);
            before = (*state).prefixes[0];
            for (var k = 0u; k < WR_SCAN_DEPTH; k++) { // unrolled
                wr_move_entry(state, k, min(k + 1u, WR_SCAN_DEPTH - 1u));
            }
        }
        for (var k = 0u; k < WR_SCAN_DEPTH; k++) { // unrolled
            wr_move_entry(state, WR_SCAN_DEPTH - 1u - k, max(WR_SCAN_DEPTH - 1u - k, 1u) - 1u);
        }
        (*state).blocks[0] = block;
        (*state).prefixes[0] = before;
        prefixes[WR_LEAF] = wr_extend(WrPrefix(before, has_before || earlier != 0u), block);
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
        let most = min(size, wr_reach(wr_skip(line, start)));
        let whole = select(0u, min(wr_beyond(remaining, 1u), most) / WR_LEAF, wr_has_vectors());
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
