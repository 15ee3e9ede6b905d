// One invocation's share of a reduce: a leaf's elements, their total, and a walk over a run of leaves.

import operator::{Acc, Sponge, absorb, combine, drain, identity, sponge};
import sizes::{LEAF, LEAVES, ORDER_FREE, PACKET, VECTORS, WORKGROUP, div_ceil};
import source::{Item, Line, has_vectors, lift_item, load_item, load_lifted, load_packet, position_of, reach};
@with(N = LEAF) import thread::tree as leaf_tree;
@with(N = LEAVES) import thread::tree as run_tree;
@with(N = 4u) import thread::tree as four;
@with(N = LEAF / 4u) import thread::tree as fours;

// Whether a leaf, of at most 32 elements, goes into the operator's sponge.
override ABSORBING: bool = false;
// Whether whole and ragged leaves then share one loop, since each copy of a wide accumulator's code is slow to compile.
override ONE_LOOP: bool = false;
// Whether single words are loaded four at a time, in a loop. Software adapters run a loop's body once even when no
// lane needs it, and on short rows a whole idle leaf would cost more than the row.
override BY_FOURS: bool = false;

// From one of a leaf's packets to the next. They are adjacent unless the operator is order-free.
const GAP = select(PACKET, PACKET * WORKGROUP, ORDER_FREE);

fn leaf_offset(j: u32) -> u32 {
    return j / PACKET * GAP + j % PACKET;
}

// How many of a leaf's elements exist, when `remaining` do from its first on.
fn leaf_count(remaining: u32) -> u32 {
    return min(remaining / GAP * PACKET + min(remaining % GAP, PACKET), LEAF);
}

fn leaf_items(line: Line, first: u32) -> array<Item, LEAF> {
    var items: array<Item, LEAF>;
    @unroll for (var p = 0u; p < LEAF / PACKET; p++) {
        let packet = load_packet(line, first + p * GAP);
        @unroll for (var e = 0u; e < PACKET; e++) {
            items[p * PACKET + e] = packet[e];
        }
    }
    return items;
}

// A whole leaf of an input that has vectors.
fn load_leaf(line: Line, first: u32) -> leaf_tree::Values {
    let items = leaf_items(line, first);
    var values: leaf_tree::Values;
    @unroll for (var j = 0u; j < LEAF; j++) {
        values[j] = lift_item(items[j], line, first + leaf_offset(j));
    }
    return values;
}

// The first `count` elements of a leaf of any input. The rest are the identity.
fn gather_leaf(line: Line, first: u32, count: u32) -> leaf_tree::Values {
    var values: leaf_tree::Values;
    @unroll for (var j = 0u; j < LEAF; j++) {
        values[j] = identity();
        if j < count {
            values[j] = load_lifted(line, first + leaf_offset(j));
        }
    }
    return values;
}

// The total of a whole leaf, by vector loads.
fn total_by_vectors(line: Line, first: u32) -> Acc {
    @if(!ABSORBING) return leaf_tree::total(load_leaf(line, first), LEAF);
    @else {
        let leaf = absorb_vectors(line, first);
        return with_refused(drain(leaf.absorbed), leaf.refused, line, first);
    }
}

// The total of the first `count` elements of any leaf, at least one.
@if(ABSORBING)
fn total_by_words(line: Line, first: u32, count: u32) -> Acc {
    let leaf = absorb_any(line, first, count);
    return with_refused(drain(leaf.absorbed), leaf.refused, line, first);
}

@elif(BY_FOURS)
fn total_by_words(line: Line, first: u32, count: u32) -> Acc {
    var stack: fours::Stack;
    var total = identity();
    for (var done = 0u; ; done += 4u) {
        var values: four::Values;
        @unroll for (var j = 0u; j < 4u; j++) {
            if done + j < count {
                values[j] = load_lifted(line, first + done + j);
            }
        }
        total = fours::push(&stack, done / 4u, four::total(values, count - done), done + 4u >= count);
        if done + 4u >= count {
            break;
        }
    }
    return total;
}

@else
fn total_by_words(line: Line, first: u32, count: u32) -> Acc {
    @if(LEAF == 1u) return load_lifted(line, first);
    @else return leaf_tree::total(gather_leaf(line, first, count), count);
}

struct Absorbed {
    absorbed: Sponge,
    // A bit for each element that was not.
    refused: u32,
}

fn absorb_vectors(line: Line, first: u32) -> Absorbed {
    let items = leaf_items(line, first);
    var absorbed = sponge();
    var refused = 0u;
    @unroll for (var j = 0u; j < LEAF; j++) {
        refused |= select(1u << j, 0u, absorb(&absorbed, items[j], position_of(line, first + leaf_offset(j))));
    }
    return Absorbed(absorbed, refused);
}

fn absorb_any(line: Line, first: u32, count: u32) -> Absorbed {
    @if(VECTORS && ONE_LOOP) if has_vectors() && count == LEAF && first + LEAF <= reach(line) {
        return absorb_vectors(line, first);
    }
    var absorbed = sponge();
    var refused = 0u;
    for (var j = 0u; j < count; j++) {
        let i = first + leaf_offset(j);
        refused |= select(1u << j, 0u, absorb(&absorbed, load_item(line, i), position_of(line, i)));
    }
    return Absorbed(absorbed, refused);
}

// Refused elements are read again afterwards, which keeps the hot code short.
fn with_refused(drained: Acc, refused: u32, line: Line, first: u32) -> Acc {
    var total = drained;
    for (var left = refused; left != 0u; left &= left - 1u) {
        total = combine(total, load_lifted(line, first + leaf_offset(firstTrailingBit(left))));
    }
    return total;
}

alias RunStack = run_tree::Stack;

// Pushes the totals of the first `whole` of a run's `leaves`, at least one. Returns the last push's result, which is
// the run's total if those are all.
//
// The loops of a walk test at their end. Lavapipe runs a `for` loop's body once more, with every lane switched off,
// which doubles the cost of a run of one leaf.
fn walk_vectors(stack: ptr<function, RunStack>, line: Line, whole: u32, leaves: u32) -> Acc {
    var block: Acc;
    for (var leaf = 0u; ; leaf++) {
        block = run_tree::push(stack, leaf, total_by_vectors(line, leaf * LEAF), leaf + 1u == leaves);
        if leaf + 1u >= whole {
            break;
        }
    }
    return block;
}

// The carry tree over a run of `count` adjacent elements.
fn walk(line: Line, count: u32) -> Acc {
    let leaves = div_ceil(count, LEAF);
    let whole = select(0u, min(count, reach(line)) / LEAF, has_vectors() && !ONE_LOOP);
    var stack: RunStack;
    var total = identity();
    @if(VECTORS && !ONE_LOOP) if whole > 0u {
        total = walk_vectors(&stack, line, whole, leaves);
    }
    if whole < leaves {
        for (var leaf = whole; ; leaf++) {
            let first = leaf * LEAF;
            let value = total_by_words(line, first, min(count - first, LEAF));
            total = run_tree::push(&stack, leaf, value, leaf + 1u == leaves);
            if leaf + 1u == leaves {
                break;
            }
        }
    }
    return total;
}
