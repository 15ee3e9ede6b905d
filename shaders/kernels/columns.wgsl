// Stands in for `reduce_pieces` of lines.wgsl in the first phase of a reduce or scan along an axis, where the lines are
// adjacent columns. An invocation walks down a block of rows for a bundle of PACKET columns at once, so that it reads
// each row by vector loads. It stores each column's total in level 0 of the pyramid (grid/pyramid.wgsl). Here
// `params.axis.width` counts bundles.

import accumulator::store_partial;
import grid::pyramid::{line_of, node_at, node_word, rounds_of, work_item};
import operator::{Acc, combine};
import params::params;
import sizes::{ACC_WORDS, LEAF, LEAVES, PACKET};
import source::{Line, lift_item, load_packet, skip};
@with(N = LEAF) import thread::tree as leaf_tree;
public import entry::main;
public import params::LineParams as Params;

const DEPTH = max(firstLeadingBit(LEAVES), 1u);

alias Bundle = array<Acc, PACKET>;

// Each column's total over the LEAF rows from `first` on.
fn bundle_leaf(line: Line, first: u32) -> Bundle {
    var columns: array<leaf_tree::Values, PACKET>;
    @unroll for (var j = 0u; j < LEAF; j++) {
        let items = load_packet(skip(line, first + j), 0u);
        @unroll for (var e = 0u; e < PACKET; e++) {
            columns[e][j] = lift_item(items[e], Line(line.start, line.step, line.index, line.segment + e), first + j);
        }
    }
    var totals: Bundle;
    @unroll for (var e = 0u; e < PACKET; e++) {
        totals[e] = leaf_tree::total(columns[e], LEAF);
    }
    return totals;
}

// Joins `leaves` leaves pairwise: `stack[level]` holds a subtree that waits for its right sibling. `leaves` is a power
// of two, so the last leaf completes the whole tree.
fn bundle_block(line: Line, leaves: u32) -> Bundle {
    var stack: array<Bundle, DEPTH>;
    var totals: Bundle;
    for (var leaf = 0u; leaf < leaves; leaf++) {
        totals = bundle_leaf(line, leaf * LEAF);
        // Constant indices keep the stack in registers.
        let waiting = leaf & ~(leaf + 1u);
        @unroll for (var level = 0u; level < DEPTH; level++) {
            if (waiting >> level) % 2u == 1u {
                @unroll for (var e = 0u; e < PACKET; e++) {
                    totals[e] = combine(stack[level][e], totals[e]);
                }
            } else if waiting + 1u == (1u << level) {
                stack[level] = totals;
            }
        }
    }
    return totals;
}

fn reduce_bundles(group: u32, rank: u32, lanes: u32) {
    let rounds = rounds_of(group);
    for (var round = 0u; round < rounds; round++) {
        let node = node_at(work_item(group, rank, round), 0u);
        if node.exists {
            var segment = node.segment;
            segment.number *= PACKET;
            segment.inner *= PACKET;
            let line = skip(line_of(segment), node.number << params.pyramid.block_shift);
            let totals = bundle_block(line, (1u << params.pyramid.block_shift) / LEAF);
            let first = node_word(segment, 0u, node.number);
            @unroll for (var e = 0u; e < PACKET; e++) {
                store_partial(first + e * ACC_WORDS, totals[e]);
            }
        }
    }
}
