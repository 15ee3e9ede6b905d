// Reduces and scans segments on hardware, for light operators. A workgroup loads a stretch of the input once, coalesced,
// and works on its segments in workgroup memory. grid/sheaves.wgsl deals the stretches out.
//
// - A reduce: `over_sheaves` gives short segments their results, and leaves the totals of long ones' pieces.
//   `join_pieces` makes results of those.
// - A scan: the same two leave a tree over the pieces of each long segment, and `over_sheaves` then writes all results.
//
// Offsets end where they first descend. To read them only once, a reduce takes the short sheaves first, as if none did,
// and notes the place. `join_pieces` overwrites the results from there on.
//
// Loops over a prefix's blocks try every size, since FXC allows no barrier after a loop of uneven length.

import accumulator::{Prefix, extend, scratch_word};
import grid::pieces::{largest_block, pieces_block, store_piece, sweep_pieces};
import grid::publish::broadcast;
import grid::pyramid::{Segment, between_offsets, last_offset, note_descent};
import grid::sheaves::{Part, Stretch, find_sheaves, next_stretch, open_sheaf, turn_at};
import operator::{Acc, combine, identity};
import params::params;
import sink::{Sink, put};
import sizes::{EXACT, LEAF, NONE, RUNNING, TILE, WORKGROUP, div_ceil};
import thread::running::{after, running_of};
import thread::scan::{End, inclusive_of, results_of};
@with(N = LEAF) import thread::tree as leaf_tree;
import workgroup::stretch::{
    Leaf, block_ends, load_stretch, piece_in, set_staged, staged, store_stretch, sweep, tail_of,
};
public import entry::main;
public import params::LineParams as Params;

// Whether the operation is a scan, and whether this dispatch writes its results.
override SCANS: bool;
override WRITES_PREFIXES: bool = false;

fn over_sheaves(group: u32, rank: u32, lanes: u32) {
    if params.sheaves.finds_descent == 0u {
        note_descent();
    }
    find_sheaves(group, rank);
    for (var number = 0u; ; number++) {
        let turn = turn_at(number);
        if turn.sheaf != NONE {
            over_stretches(open_sheaf(turn.sheaf, group, rank), rank);
        }
        if turn.is_last {
            break;
        }
    }
}

fn over_stretches(part: Part, rank: u32) {
    var result = Prefix(identity(), part.is_first && part.own.length == 0u && part.own.number < params.lines);
    var start = part.pieces.start;
    loop {
        let next = next_stretch(part, start, rank);
        let stretch = Stretch(start, start + next.length);
        // Of a long segment, a scan's first pass needs only the whole pieces.
        if next.length >= select(1u, TILE, SCANS && !WRITES_PREFIXES) {
            load_stretch(stretch, next.length, rank);
            let leaf = sweep(stretch, rank);
            @if(WRITES_PREFIXES) scan_stretch(stretch, next.length, leaf, part.own, rank);
            @else reduce_own_piece(piece_in(stretch, part.own), part.own, &result);
        }
        start = stretch.end;
        if next.is_last {
            break;
        }
    }
    @if(!SCANS) if result.exists {
        put_total(part.own, result.value);
    }
}

fn put_total(segment: Segment, total: Acc) {
    put(Sink(params.output.start, vec2(segment.length, 0u), 0u, params.first_line + segment.number), segment.number, total);
}

// Starts from the piece's tail and joins its blocks on the left, smallest first, which is the carry tree.
fn reduce_own_piece(piece: Stretch, own: Segment, result: ptr<function, Prefix>) {
    let tail = tail_of(piece);
    var total = Prefix(identity(), tail.start < tail.end);
    if total.exists {
        total.value = leaf_tree::total(block_ends(tail.start, 1u, tail.end), tail.end - tail.start);
    }
    if tail.start > piece.start {
        let count = tail.start - piece.start;
        for (var size = LEAF; size <= TILE; size *= 2u) {
            if (count & size) != 0u {
                total = after_block(staged(piece.start + (count & (0u - size)) - 1u), total);
            }
        }
    }
    if total.exists && own.length > TILE {
        store_piece(own, (piece.start - own.first) / TILE, total.value);
    } else if total.exists {
        *result = total;
    }
}

fn after_block(block: Acc, rest: Prefix) -> Prefix {
    if rest.exists {
        return Prefix(combine(block, rest.value), true);
    }
    return Prefix(block, true);
}

// Each workgroup takes some of the long segments in turn. `params.work.items` counts the workgroups.
fn join_pieces(group: u32, rank: u32, lanes: u32) {
    note_descent();
    var listed = 0u;
    if rank == 0u {
        listed = scratch_word(params.sheaves.listed);
    }
    let entries = broadcast(listed, rank == 0u);
    for (var entry = group; entry < entries; entry += params.work.items) {
        let segment = between_offsets(scratch_word(params.sheaves.list + entry), 0u);
        let count = broadcast(select(div_ceil(segment.length, TILE), segment.length / TILE, SCANS), rank == 0u);
        sweep_pieces(segment, count, rank);
        @if(!SCANS) if rank == 0u {
            var total = Prefix(identity(), false);
            for (var left = count; left != 0u; left &= left - 1u) {
                total = after_block(pieces_block(segment, left), total);
            }
            put_total(segment, total.value);
        }
    }
    @if(!SCANS) {
        let first = min(last_offset, params.lines) + group * WORKGROUP + rank;
        for (var number = first; number < params.lines; number += params.work.items * WORKGROUP) {
            put_total(Segment(number, 0u, 0u, 0u, 0u), identity());
        }
    }
}

// The total of a segment's first `count` elements. `start` is where the current piece begins, and `count` is a multiple of
// LEAF that ends in that piece or at its start. In the fixed scan order their blocks, largest first, are folded
// from the left.
fn prefix_of(segment: Segment, start: u32, count: u32) -> Prefix {
    // A segment of just one piece has no total in the scratch buffer.
    let pieces = select(count / TILE, 0u, segment.length == TILE);
    var prefix = Prefix(identity(), false);
    if pieces != 0u {
        for (var size = largest_block(); size != 0u; size /= 2u) {
            if (pieces & size) != 0u {
                prefix = Prefix(extend(prefix, pieces_block(segment, pieces & (0u - size))), true);
            }
        }
    }
    let rest = count - pieces * TILE;
    for (var size = TILE; size >= LEAF; size /= 2u) {
        if (rest & size) != 0u {
            prefix = Prefix(extend(prefix, staged(start + (rest & (0u - size)) - 1u)), true);
        }
    }
    return prefix;
}

// `count` elements of its segment stand before the leaf.
@if(RUNNING)
fn prefixes_of(leaf: Leaf, count: u32) -> leaf_tree::Prefixes {
    var running = running_of(leaf.blocks);
    if count % TILE != 0u {
        for (var size = LEAF; size < TILE; size *= 2u) {
            if (count & size) != 0u {
                running = after(staged(leaf.piece.start + (count & (TILE - size)) - 1u), running);
            }
        }
    }
    let pieces = count / TILE;
    if pieces != 0u {
        for (var size = 1u; size <= largest_block(); size *= 2u) {
            if (pieces & size) != 0u {
                running = after(pieces_block(leaf.segment, pieces & (0u - size)), running);
            }
        }
    }
    return running.prefixes;
}

@else
fn prefixes_of(leaf: Leaf, count: u32) -> leaf_tree::Prefixes {
    var prefixes = leaf_tree::prefixes(leaf.blocks, prefix_of(leaf.segment, leaf.piece.start, count));
    // A whole leaf's last result takes in the largest block that ends with it, which may span earlier leaves.
    @if(!EXACT) if leaf.elements.end - leaf.elements.start == LEAF {
        prefixes[LEAF] = prefix_of(leaf.segment, leaf.piece.start, count + LEAF).value;
    }
    return prefixes;
}

fn leaf_results(leaf: Leaf) -> leaf_tree::Values {
    let prefixes = prefixes_of(leaf, leaf.elements.start - leaf.segment.first);
    return results_of(prefixes, inclusive_of(prefixes, 0u, End(identity(), NONE), false));
}

// Each invocation scans the tail of its own segment's piece, and a whole leaf of any.
fn scan_stretch(stretch: Stretch, length: u32, whole: Leaf, own: Segment, rank: u32) {
    let piece = piece_in(stretch, own);
    let tail = tail_of(piece);
    if tail.start < tail.end {
        let results = leaf_results(Leaf(own, tail, piece, leaf_tree::blocks(block_ends(tail.start, 1u, tail.end))));
        @unroll for (var j = 0u; j < LEAF - 1u; j++) {
            if tail.start + j < tail.end {
                set_staged(tail.start + j, results[j]);
            }
        }
    }
    let has_whole = whole.elements.start < whole.elements.end;
    var results: leaf_tree::Values;
    if has_whole {
        results = leaf_results(whole);
    }
    // Other invocations may still be reading the block in this leaf's last slot.
    workgroupBarrier();
    if has_whole {
        @unroll for (var j = 0u; j < LEAF; j++) {
            set_staged(whole.elements.start + j, results[j]);
        }
    }
    workgroupBarrier();
    store_stretch(stretch, length, rank);
}
