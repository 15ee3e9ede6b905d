// Lines along an axis and segments: two passes build their pyramid, and a third reads totals off it.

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
// Whether the tails of segments are read through workgroup memory.
override STAGES: bool = false;

// A block or tail, by one invocation or, with coalesced loads, by a team.
fn reduce_piece(line: Line, count: u32, rank: u32) -> Acc {
    @if(!BY_TEAM) return walk(line, count);
    @else {
        // The last round's total may still be being read.
        workgroupBarrier();
        let leaves = max((1u << (params.pyramid.block_shift - params.work.team_shift)) / LEAF, 1u);
        return reduce_by_team(line, count, rank, 1u << params.work.team_shift, leaves);
    }
}

fn leads_team(rank: u32) -> bool {
    return (rank & ((1u << params.work.team_shift) - 1u)) == 0u;
}

// Fills level 0.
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

// The nodes of the lowest of those levels that stand under one of the highest.
const CLUSTER = 1u << (LEVELS - 1u);

// Fills LEVELS levels. The invocation of a cluster's first node builds it all, reading only its own writes.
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
            // A node is built in the same lap of the ring as its last block.
            let last_block = first_multiple(segment, params.pyramid.block_shift) + ((number + 1u) << level) - 1u;
            if is_own(last_block << params.pyramid.block_shift) {
                let left = load_node(segment, level - 1u, 2u * number);
                let right = load_node(segment, level - 1u, 2u * number + 1u);
                store_partial(node_word(segment, level, number), combine(left, right));
            }
        }
    }
}

// Short segments lie side by side, so the workgroup loads all those of a round together.
fn stage_segments(first: u32, rank: u32) {
    let start = max(offset_at(first), params.work.first_position);
    let end = min(offset_at(min(first + WORKGROUP, params.work.items)), params.work.end_position);
    // The last round's may still be being read.
    workgroupBarrier();
    stage(skip(input_line(), start), beyond(end, start), rank);
    workgroupBarrier();
}

// Each line's result: its tail, joined from the right with one node for each set bit of its block count.
// That is the carry tree of the line alone.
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
