// Lines along an axis and segments: two passes build their pyramid, and a third reads totals or scans off it.

import accumulator::{Prefix, extend, store_partial};
import grid::pyramid::{
    Node, Segment, blocks_of, first_multiple, is_own, line_of, load_node, node_at, node_word, owns_tail, rounds_of,
    segment_at, work_item,
};
import operator::{Acc, combine, identity};
import params::params;
import sink::{Sink, put};
import sizes::{BY_TEAM, LEAF, NONE};
import source::{Line, skip};
import thread::reduce::walk;
import thread::scan::{End, scan_run};
import workgroup::tile::reduce_by_team;
public import entry::main;
public import params::LineParams as Params;

// The levels that one dispatch builds.
override LEVELS: u32;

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

// Each line's result: its tail, joined from the right with one node for each set bit of its block count.
// That is the carry tree of the line alone.
fn reduce_tails(group: u32, rank: u32, lanes: u32) {
    let leads = leads_team(rank);
    let rounds = rounds_of(group);
    for (var round = 0u; round < rounds; round++) {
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
            put(Sink(params.output.start, vec2(segment.length, 0u), 0u, line.segment), number, total);
        }
    }
}

// The fixed order: the nodes that make up the first `blocks` blocks, largest first.
fn prefix_of(segment: Segment, blocks: u32) -> Prefix {
    var prefix = Prefix(identity(), false);
    var left = blocks;
    while left != 0u {
        let level = firstLeadingBit(left);
        prefix = Prefix(extend(prefix, load_node(segment, level, (blocks >> level) - 1u)), true);
        left -= 1u << level;
    }
    return prefix;
}

fn piece_at(item: u32) -> Node {
    if params.work.takes_tails == 0u {
        return node_at(item, 0u);
    }
    let segment = segment_at(min(item, params.work.items - 1u));
    return Node(segment, blocks_of(segment), item < params.work.items && owns_tail(segment));
}

// Scans every block or every tail, each from a prefix that it reads off the pyramid.
fn scan_pieces(group: u32, rank: u32, lanes: u32) {
    let size = 1u << params.pyramid.block_shift;
    let rounds = rounds_of(group);
    for (var round = 0u; round < rounds; round++) {
        let piece = piece_at(work_item(group, rank, round));
        if piece.exists {
            let segment = piece.segment;
            let line = line_of(segment);
            let start = piece.number * size;
            var end = End(identity(), NONE);
            if params.work.takes_tails == 0u {
                end = End(prefix_of(segment, piece.number + 1u).value, start + size - 1u);
            }
            let across = segment.outer * params.axis.output_outer_step + segment.inner * params.axis.output_inner_step;
            let first = params.output.start + across + segment.first * params.output.step;
            let sink = Sink(first, vec2(1u - params.output.is_exclusive, 0u), 1u, line.segment);
            // Where elements lie far apart a block is shorter than a leaf, which must then stop at its end.
            let count = select(segment.length, min(segment.length, start + size), size < LEAF);
            scan_run(line, sink, start, size, count, prefix_of(segment, piece.number), end);
        }
    }
}
