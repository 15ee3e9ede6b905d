// One invocation's share of a scan: a leaf's prefixes turned into results, and a run of leaves in the fixed order.

import accumulator::{Prefix, extend, pick};
import kernel;
import operator::{Acc, combine, identity};
import params::params;
import sink::{Sink, put, put_leaf};
import sizes::{EXACT, LEAF, LEAVES, RUNNING, VECTORS, beyond};
import source::{Line, PARTIALS, has_vectors, reach, skip};
import thread::reduce::{gather_leaf, load_leaf};
import thread::running::{after, running_of};
@with(N = LEAF) import thread::tree as leaf_tree;

// Overrides one inclusive result: that of element `at` is `value`. In the fixed scan order, the result at the end of a
// tile or piece may group it with earlier ones, so the level above computes it and hands it down.
struct End {
    value: Acc,
    at: u32,
}

fn inclusive_of(prefixes: leaf_tree::Prefixes, first: u32, end: End, is_part: bool) -> leaf_tree::Values {
    var values: leaf_tree::Values;
    @unroll for (var j = 0u; j < LEAF; j++) {
        // Only among partials can a block end inside a leaf that is emitted whole.
        let may_end = PARTIALS || is_part || j + 1u == LEAF;
        values[j] = pick(prefixes[j + 1u], end.value, may_end && first + j == end.at);
    }
    return values;
}

fn results_of(prefixes: leaf_tree::Prefixes, inclusive: leaf_tree::Values) -> leaf_tree::Values {
    var values: leaf_tree::Values;
    @unroll for (var j = 0u; j < LEAF; j++) {
        values[j] = pick(inclusive[j], prefixes[j], params.output.is_exclusive != 0u);
    }
    return values;
}

// A whole leaf that does not hold the last element.
fn emit_whole(sink: Sink, first: u32, prefixes: leaf_tree::Prefixes, end: End) {
    put_leaf(sink, first, results_of(prefixes, inclusive_of(prefixes, first, end, false)));
}

// Any leaf, of a sequence of `count` elements. Returns its last inclusive accumulator.
fn emit_part(sink: Sink, first: u32, count: u32, prefixes: leaf_tree::Prefixes, end: End) -> Acc {
    let inclusive = inclusive_of(prefixes, first, end, true);
    let results = results_of(prefixes, inclusive);
    var last = inclusive[0];
    @unroll for (var j = 0u; j < LEAF; j++) {
        if first + j < count {
            put(sink, first + j, results[j]);
            last = inclusive[j];
        }
    }
    return last;
}

const DEPTH = firstLeadingBit(LEAVES) + 1u;

// The finished blocks that wait for their right neighbours, the latest first, and the prefix before each.
// Entries move as on the stack of thread/tree.wgsl.
struct RunState {
    blocks: array<Acc, DEPTH>,
    prefixes: array<Acc, DEPTH>,
    // All that stands before the next leaf.
    next: Acc,
}

fn move_entry(state: ptr<function, RunState>, place: u32, origin: u32) {
    (*state).blocks[place] = (*state).blocks[origin];
    (*state).prefixes[place] = (*state).prefixes[origin];
}

// Pushes a leaf's total, joined with the blocks that it completes. Returns the inclusive result at the leaf's end.
fn push_leaf(state: ptr<function, RunState>, leaf: u32, total: Acc, has_before: bool) -> Acc {
    var block = total;
    var before = (*state).next;
    var earlier = leaf;
    for (; (earlier & 1u) != 0u; earlier >>= 1u) {
        block = combine((*state).blocks[0], block);
        before = (*state).prefixes[0];
        @unroll for (var k = 0u; k < DEPTH; k++) {
            move_entry(state, k, min(k + 1u, DEPTH - 1u));
        }
    }
    @unroll for (var k = 0u; k < DEPTH; k++) {
        move_entry(state, DEPTH - 1u - k, max(DEPTH - 1u - k, 1u) - 1u);
    }
    (*state).blocks[0] = block;
    (*state).prefixes[0] = before;
    return extend(Prefix(before, has_before || earlier != 0u), block);
}

// What stands before a run: one prefix, or under RUNNING the place from which the kernel finds each block.
@if(RUNNING) alias Before = kernel::RunPlace;
@else alias Before = Prefix;

// The prefixes of leaf number `leaf` of a run. Leaves must come in order.
@if(!RUNNING)
fn scan_leaf(state: ptr<function, RunState>, leaf: u32, values: leaf_tree::Values, before: Before) -> leaf_tree::Prefixes {
    let blocks = leaf_tree::blocks(values);
    var prefixes = leaf_tree::prefixes(blocks, Prefix((*state).next, before.exists || leaf > 0u));
    @if(!EXACT) prefixes[LEAF] = push_leaf(state, leaf, blocks[LEAF - 1u], before.exists);
    (*state).next = prefixes[LEAF];
    return prefixes;
}

@else
fn scan_leaf(state: ptr<function, RunState>, leaf: u32, values: leaf_tree::Values, before: Before) -> leaf_tree::Prefixes {
    let blocks = leaf_tree::blocks(values);
    var running = running_of(blocks);
    @unroll for (var k = 0u; k < firstLeadingBit(LEAVES); k++) {
        if k < countOneBits(leaf) {
            running = after((*state).blocks[k], running);
        }
    }
    push_leaf(state, leaf, blocks[LEAF - 1u], false);
    return kernel::after_earlier_runs(before, running).prefixes;
}

// Scans elements `start..min(start + size, count)` of a line of `count`. If they end the line, it returns the last
// inclusive accumulator.
fn scan_run(line: Line, sink: Sink, start: u32, size: u32, count: u32, before: Before, end: End) -> Acc {
    let remaining = beyond(count, start);
    var state: RunState;
    @if(!RUNNING) state.next = before.value;
    var leaf = 0u;
    @if(VECTORS) {
        // The leaf with the line's last element is left to the second loop, which keeps the total.
        let most = min(size, reach(skip(line, start)));
        let whole = select(0u, min(beyond(remaining, 1u), most) / LEAF, has_vectors());
        for (; leaf < whole; leaf++) {
            let first = start + leaf * LEAF;
            emit_whole(sink, first, scan_leaf(&state, leaf, load_leaf(line, first), before), end);
        }
    }
    var last = identity();
    for (; leaf * LEAF < min(remaining, size); leaf++) {
        let first = start + leaf * LEAF;
        let values = gather_leaf(line, first, count - first);
        last = emit_part(sink, first, count, scan_leaf(&state, leaf, values, before), end);
    }
    return last;
}
