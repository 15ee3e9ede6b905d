// The last phase of a scan along an axis, or of a segmented scan. Each line is cut into pieces: equal blocks and a
// tail. `reduce_pieces` and `build_levels` of lines.wgsl have left a tree of the blocks' totals, the pyramid
// (grid/pyramid.wgsl). Here each piece reads its prefix off that tree and is scanned from it, independently of the
// others. One dispatch takes the blocks and another the tails.

import accumulator::{Prefix, extend};
import grid::pyramid::{Node, Segment, line_of, load_node, note_descent, piece_at, rounds_of, work_item};
import operator::{Acc, identity};
import params::params;
import sink::{STORES_LEAVES, Sink};
import sizes::{EXACT, LEAF, LEAVES, NONE, RUNNING, WORKGROUP, beyond};
import source::{has_vectors, reach, skip};
import thread::reduce::{gather_leaf, load_leaf};
import thread::running::{Running, RunningLeaves, after, all_after, running_of};
import thread::scan::{End, emit_part, emit_whole, scan_run};
@with(N = LEAF) import thread::tree as leaf_tree;
@with(N = LEAVES) import thread::tree as stripe_tree;
@with(ROWS = LEAVES, BITS = firstLeadingBit(WORKGROUP)) import workgroup::blocks as leaf_blocks;
public import entry::main;
public import params::LineParams as Params;

// The total of a line's first `blocks` blocks: one node for each set bit of that number, largest first.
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

// The node that the lowest set bit of `blocks` stands for.
fn last_node(segment: Segment, blocks: u32) -> Acc {
    let level = firstTrailingBit(blocks);
    return load_node(segment, level, (blocks >> level) - 1u);
}

alias RunPlace = Node;

fn after_earlier_runs(piece: RunPlace, own: Running) -> Running {
    var running = own;
    for (var left = piece.number; left != 0u; left &= left - 1u) {
        running = after(last_node(piece.segment, left), running);
    }
    return running;
}

// A block's last inclusive result is the next block's prefix. A tail has no next block.
fn end_of(piece: Node) -> End {
    if RUNNING || params.work.takes_tails != 0u {
        return End(identity(), NONE);
    }
    let next = piece.number + 1u;
    return End(prefix_of(piece.segment, next).value, (next << params.pyramid.block_shift) - 1u);
}

fn sink_of(segment: Segment) -> Sink {
    let across = segment.outer * params.axis.output_outer_step + segment.inner * params.axis.output_inner_step;
    let first = params.output.start + across + segment.first * params.output.step;
    return Sink(first, vec2(1u - params.output.is_exclusive, 0u), 1u, params.first_line + segment.number);
}

// Each invocation scans a piece of its own, serially.
fn scan_pieces(group: u32, rank: u32, lanes: u32) {
    note_descent();
    let size = 1u << params.pyramid.block_shift;
    let rounds = rounds_of(group);
    for (var round = 0u; round < rounds; round++) {
        let piece = piece_at(work_item(group, rank, round));
        if piece.exists {
            let segment = piece.segment;
            let start = piece.number * size;
            // Where elements lie far apart a block is shorter than a leaf, which must then stop at its end.
            let count = select(segment.length, min(segment.length, start + size), size < LEAF);
            @if(RUNNING) let before = piece;
            @else let before = prefix_of(segment, piece.number);
            scan_run(line_of(segment), sink_of(segment), start, size, count, before, end_of(piece));
        }
    }
}

// For dense rows on hardware. A team of invocations shares a piece, as up to LEAVES stripes of one leaf a member, so
// that loads and stores are coalesced.
fn scan_rows(group: u32, rank: u32, lanes: u32) {
    let team = 1u << params.work.team_shift;
    let member = rank & (team - 1u);
    let rounds = rounds_of(group);
    for (var round = 0u; round < rounds; round++) {
        let piece = piece_at(work_item(group, rank, round));
        let line = line_of(piece.segment);
        let start = piece.number << params.pyramid.block_shift;
        let size = min(piece.segment.length - start, 1u << params.pyramid.block_shift);
        let stop = start + select(0u, size, piece.exists);
        let by_vectors = select(0u, min(stop - start, reach(skip(line, start))), has_vectors());

        // Load the leaves, and build the tree of each in registers and of each stripe in workgroup memory.
        var leaves: Leaves;
        @unroll for (var k = 0u; k < LEAVES; k++) {
            let offset = (k * team + member) * LEAF;
            if offset + LEAF <= by_vectors {
                leaves[k] = load_leaf(line, start + offset);
            } else {
                leaves[k] = gather_leaf(line, start + offset, beyond(stop - start, offset));
            }
        }
        var totals: leaf_blocks::Values;
        @unroll for (var k = 0u; k < LEAVES; k++) {
            leaves[k] = leaf_tree::blocks(leaves[k]);
            totals[k] = leaves[k][LEAF - 1u];
        }
        // Other invocations may still be reading the previous round's tree.
        workgroupBarrier();
        leaf_blocks::build(totals, team, rank, lanes);
        workgroupBarrier();

        if piece.exists {
            @unroll for (var k = 0u; k < LEAVES; k++) {
                totals[k] = leaf_blocks::block_at(k * WORKGROUP + rank - member + team - 1u);
            }
            finish_piece(piece, stop, leaves, stripe_tree::blocks(totals), rank);
        }
    }
}

// Writes the results of stripe `k` of a team's piece, which ends at `stop`.
fn emit(piece: Node, stop: u32, k: u32, rank: u32, prefixes: leaf_tree::Prefixes, end: End) {
    let first = first_of(piece, k, rank);
    if STORES_LEAVES && first + LEAF <= stop {
        emit_whole(sink_of(piece.segment), first, prefixes, end);
    } else {
        emit_part(sink_of(piece.segment), first, stop, prefixes, end);
    }
}

fn first_of(piece: Node, k: u32, rank: u32) -> u32 {
    let team = 1u << params.work.team_shift;
    return (piece.number << params.pyramid.block_shift) + (k * team + (rank & (team - 1u))) * LEAF;
}

alias Leaves = array<leaf_tree::Values, LEAVES>;

// Goes up: the blocks of earlier members, then of earlier stripes, then of earlier pieces.
@if(RUNNING)
fn finish_piece(piece: Node, stop: u32, leaves: Leaves, stripes: stripe_tree::Values, rank: u32) {
    let member = rank & ((1u << params.work.team_shift) - 1u);
    var running: RunningLeaves;
    @unroll for (var k = 0u; k < LEAVES; k++) {
        running[k] = running_of(leaves[k]);
        @unroll for (var bit = 0u; bit < firstLeadingBit(WORKGROUP); bit++) {
            if (member >> bit) % 2u == 1u {
                let slot = k * WORKGROUP + rank - member + ((member >> bit) << bit) - 1u;
                running[k] = after(leaf_blocks::block_at(slot), running[k]);
            }
        }
        @unroll for (var bit = 0u; bit < firstLeadingBit(LEAVES); bit++) {
            if (k >> bit) % 2u == 1u {
                running[k] = after(stripes[max((k >> bit) << bit, 1u) - 1u], running[k]);
            }
        }
    }
    for (var left = piece.number; left != 0u; left &= left - 1u) {
        running = all_after(last_node(piece.segment, left), running);
    }
    @unroll for (var k = 0u; k < LEAVES; k++) {
        if first_of(piece, k, rank) < stop {
            emit(piece, stop, k, rank, running[k].prefixes, End(identity(), NONE));
        }
    }
}

// Goes back down: a prefix for each stripe, then for each leaf, then for each element.
@else
fn finish_piece(piece: Node, stop: u32, leaves: Leaves, stripe_blocks: stripe_tree::Values, rank: u32) {
    let team = 1u << params.work.team_shift;
    let member = rank & (team - 1u);
    let stripes = stripe_tree::prefixes(stripe_blocks, prefix_of(piece.segment, piece.number));
    var end = End(identity(), NONE);
    if member + 1u == team {
        end = end_of(piece);
    }
    @unroll for (var k = 0u; k < LEAVES; k++) {
        if first_of(piece, k, rank) < stop {
            let before = Prefix(stripes[k], k > 0u || piece.number > 0u);
            let own = leaf_blocks::before_slot(before, k * WORKGROUP + rank - member, member);
            var prefixes = leaf_tree::prefixes(leaves[k], own.slot);
            @if(!EXACT) prefixes[LEAF] = extend(own.block, leaf_blocks::block_at(k * WORKGROUP + rank));
            if member + 1u == team {
                prefixes[LEAF] = stripes[k + 1u];
            }
            emit(piece, stop, k, rank, prefixes, end);
        }
    }
}
