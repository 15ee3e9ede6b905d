// Reduces each of many lines: rows, columns or segments. A line is cut into equal blocks and a tail, so that the work
// is balanced however the lengths differ. grid/pyramid.wgsl has the layout.
//
// 1. `reduce_blocks` reduces every block, into level 0 of a binary tree of totals, the pyramid.
// 2. `build_levels` joins pairs of nodes into the levels above, LEVELS of them a dispatch.
// 3. `reduce_tails` reduces each line's tail, joins the nodes that cover its blocks, and writes the result.
//
// Short rows and columns need only the last. Scans use the first two, and then line_scans.wgsl.

import accumulator::store_partial;
import grid::pyramid::{
    Segment, blocks_of, first_multiple, is_own, line_of, load_node, node_at, node_word, note_descent, offset_at,
    owns_tail, rounds_of, segment_at, work_item,
};
import operator::{Acc, combine};
import params::params;
import sink::{Sink, put};
import sizes::{BY_TEAM, LEAF, WORKGROUP, beyond};
import source::{Line, input_line, skip, stage};
import thread::reduce::walk;
import workgroup::tile::reduce_by_team;
public import entry::main;
public import params::LineParams as Params;

// The levels that one dispatch builds.
override LEVELS: u32;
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

fn reduce_blocks(group: u32, rank: u32, lanes: u32) {
    note_descent();
    let leads = leads_team(rank);
    let rounds = rounds_of(group);
    for (var round = 0u; round < rounds; round++) {
        let node = node_at(work_item(group, rank, round), 0u);
        let line = skip(line_of(node.segment), node.number << params.pyramid.block_shift);
        let total = reduce_piece(line, u32(node.exists) << params.pyramid.block_shift, rank);
        if node.exists && leads {
            store_partial(node_word(node.segment, 0u, node.number), total);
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

fn build_cluster(segment: Segment, first: u32) {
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
// the same grouping as reducing the line alone.
fn reduce_tails(group: u32, rank: u32, lanes: u32) {
    note_descent();
    let leads = leads_team(rank);
    let rounds = rounds_of(group);
    for (var round = 0u; round < rounds; round++) {
        @if(STAGES) stage_segments(work_item(group, 0u, round), rank);
        let number = work_item(group, rank, round);
        let segment = segment_at(min(number, params.work.items - 1u));
        let is_mine = number < params.work.items && owns_tail(segment);
        let blocks = blocks_of(segment);
        let start = blocks << params.pyramid.block_shift;
        let line = line_of(segment);
        var total = reduce_piece(skip(line, start), select(0u, segment.length - start, is_mine), rank);
        if is_mine && leads {
            for (var left = blocks; left != 0u; left &= left - 1u) {
                let level = firstTrailingBit(left);
                total = combine(load_node(segment, level, (left >> level) - 1u), total);
            }
            let sink = Sink(params.output.start, vec2(segment.length, 0u), 0u, line.segment);
            put(sink, line.segment - params.first_line, total);
        }
    }
}
