// Reduces each of many lines: rows, columns or segments. A line is cut into equal blocks and a tail, so that the work
// is balanced however the lengths differ. grid/pyramid.wgsl has the layout.
//
// 1. `reduce_pieces` reduces every block, into level 0 of a binary tree of totals, the pyramid.
// 2. `build_levels` joins pairs of nodes into the levels above, LEVELS of them a dispatch.
// 3. `reduce_pieces` reduces each line's tail, joins the nodes that cover its blocks, and writes the result.
//
// Short rows and columns need only the last. Scans use the first two, and then line_scans.wgsl. On hardware, segments of
// light operators go by segments.wgsl instead.

import accumulator::store_partial;
import grid::pyramid::{
    BLOCKS, Segment, TAILS, blocks_of, first_multiple, is_own, line_of, load_node, node_at, node_word, note_descent,
    offset_at, piece_at, rounds_of, work_item,
};
import operator::{Acc, combine};
import params::params;
import sink::{Sink, put};
import sizes::{BY_TEAM, LEAF, WORKGROUP, beyond};
import source::{FOLDED, Line, input_line, skip, stage};
import thread::reduce::walk;
@with(N = 2u * CLUSTER) import thread::tree as cluster_tree;
@with(N = TOP_NODES) import thread::tree as top_tree;
import workgroup::tile::reduce_by_team;
public import entry::main;
public import params::LineParams as Params;

// The levels that one dispatch builds.
override LEVELS: u32;
// Whether it loads all that it joins at once. Otherwise it reads back each level that it has stored.
override IN_REGISTERS: bool;
// Whether every node is needed, as by a scan. A reduce needs only those of the top level, and the last of each other.
override KEEPS_ALL: bool;
// A line has fewer nodes than this at level `params.pyramid.top`.
override TOP_NODES: u32;
// Whether the tails of segments are staged through workgroup memory.
override STAGES: bool = false;

// Reduces a block or a tail, by one invocation or, with coalesced loads, by a team of them.
fn reduce_piece(line: Line, count: u32, rank: u32) -> Acc {
    @if(!BY_TEAM) return walk(line, count);
    @else {
        // Other invocations may still be reading the previous round's total.
        workgroupBarrier();
        let leaves = max((1u << (params.pyramid.block_shift - params.work.team_shift)) / LEAF, 1u);
        return reduce_by_team(line, count, rank, 1u << params.work.team_shift, leaves);
    }
}

fn leads_team(rank: u32) -> bool {
    return (rank & ((1u << params.work.team_shift) - 1u)) == 0u;
}

// The rank that an invocation acts as. Where neighbours in memory lie in different blocks, neighbouring invocations join
// different teams. Teams use no shuffles, so any seating will do.
fn seat_of(rank: u32) -> u32 {
    @if(FOLDED && BY_TEAM) if params.work.is_interleaved != 0u {
        let teams = WORKGROUP >> params.work.team_shift;
        return ((rank & (teams - 1u)) << params.work.team_shift) + (rank >> firstTrailingBit(teams));
    }
    return rank;
}

fn reduce_pieces(group: u32, own_rank: u32, lanes: u32) {
    note_descent();
    let rank = seat_of(own_rank);
    let takes_tails = TAILS && (!BLOCKS || params.work.takes_tails != 0u);
    let rounds = rounds_of(group);
    for (var round = 0u; round < rounds; round++) {
        @if(STAGES) stage_segments(work_item(group, 0u, round), rank);
        let piece = piece_at(work_item(group, rank, round));
        let segment = piece.segment;
        let line = line_of(segment);
        let start = piece.number << params.pyramid.block_shift;
        let count = select(1u << params.pyramid.block_shift, segment.length - start, takes_tails);
        let total = reduce_piece(skip(line, start), select(0u, count, piece.exists), rank);
        if piece.exists && leads_team(rank) {
            @if(BLOCKS) if !takes_tails {
                store_partial(node_word(segment, 0u, piece.number), total);
            }
            @if(TAILS) if takes_tails {
                let sink = Sink(params.output.start, vec2(segment.length, 0u), 0u, line.segment);
                put(sink, line.segment - params.first_line, after_blocks(segment, piece.number, total));
            }
        }
    }
}

// A cluster is a subtree of LEVELS levels, with this many nodes in its lowest.
const CLUSTER = 1u << (LEVELS - 1u);

// The invocation of a cluster's first node builds the whole cluster, so it needs no other invocation's writes.
fn build_levels(group: u32, rank: u32, lanes: u32) {
    note_descent();
    let rounds = rounds_of(group);
    for (var round = 0u; round < rounds; round++) {
        let node = node_at(work_item(group, rank, round), params.work.level);
        if node.exists && node.number % CLUSTER == 0u {
            build_cluster(node.segment, node.number);
        }
    }
}

fn build_in_registers(segment: Segment, first: u32) {
    let below = params.work.level - 1u;
    let count = (blocks_of(segment) >> below) - 2u * first;
    var values: cluster_tree::Values;
    @unroll for (var j = 0u; j < 2u * CLUSTER; j++) {
        if j < count {
            values[j] = load_node(segment, below, 2u * first + j);
        }
    }
    let nodes = cluster_tree::build(values, 2u * CLUSTER);
    @unroll for (var k = 0u; k < 2u * CLUSTER - 1u; k++) {
        // Node `k` of those above the values is number `j` of its level, which is `up` above theirs.
        const up = LEVELS - firstLeadingBit(2u * CLUSTER - 1u - k);
        const j = k + ((4u * CLUSTER) >> up) - 2u * CLUSTER;
        // No `||` or `&&`: with so many of their branches in a row, SwiftShader's compiler never finishes.
        let is_top = (below + up >= params.pyramid.top) | (up == LEVELS);
        if (j + 1u == (count >> up)) | ((j < (count >> up)) & (KEEPS_ALL | is_top)) {
            store_partial(node_word(segment, below + up, ((2u * first) >> up) + j), nodes[2u * CLUSTER + k]);
        }
    }
}

fn build_cluster(segment: Segment, first: u32) {
    // A ring may have lost the lowest nodes of a cluster that spans several laps.
    @if(IN_REGISTERS) if params.pyramid.ring_levels == 0u {
        build_in_registers(segment, first);
        return;
    }
    for (var up = 0u; up < LEVELS; up++) {
        let level = params.work.level + up;
        let end = min((first + CLUSTER) >> up, (blocks_of(segment) >> params.work.level) >> up);
        for (var number = first >> up; number < end; number++) {
            // Where the low levels reuse a ring of slots, a node belongs to the lap that holds its last block.
            let last_block = first_multiple(segment, params.pyramid.block_shift) + ((number + 1u) << level) - 1u;
            if is_own(last_block << params.pyramid.block_shift) {
                let left = load_node(segment, level - 1u, 2u * number);
                let right = load_node(segment, level - 1u, 2u * number + 1u);
                store_partial(node_word(segment, level, number), combine(left, right));
            }
        }
    }
}

// Segments are contiguous, so the workgroup loads all those of a round into workgroup memory, coalesced.
fn stage_segments(first: u32, rank: u32) {
    let start = max(offset_at(first), params.work.first_position);
    let end = min(offset_at(min(first + WORKGROUP, params.work.items)), params.work.end_position);
    // Other invocations may still be reading the previous round's elements.
    workgroupBarrier();
    stage(skip(input_line(), start), beyond(end, start), rank);
    workgroupBarrier();
}

// Starts from the tail and joins, on its left, one node for each set bit of the block count, smallest first. That is
// the same grouping as reducing the line alone. Nodes above the top level are joined here, from those of that level.
fn after_blocks(segment: Segment, blocks: u32, tail: Acc) -> Acc {
    let at_top = select(0u, blocks >> params.pyramid.top, TOP_NODES > 2u);
    var total = tail;
    for (var left = blocks; left != at_top << params.pyramid.top; left &= left - 1u) {
        let level = firstTrailingBit(left);
        total = combine(load_node(segment, level, (left >> level) - 1u), total);
    }
    @if(TOP_NODES > 2u) if at_top > 0u {
        var values: top_tree::Values;
        @unroll for (var j = 0u; j < TOP_NODES; j++) {
            values[j] = total;
            if j < at_top {
                values[j] = load_node(segment, params.pyramid.top, j);
            }
        }
        total = top_tree::total(values, at_top + 1u);
    }
    return total;
}
