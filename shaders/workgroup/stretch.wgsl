// A stretch of segments (grid/sheaves.wgsl) in workgroup memory, as one accumulator an element. Global memory is read
// and written by position, so coalesced, and all work that follows the segments is done here.
//
// After `sweep`, the last slot of each whole leaf of a piece holds the largest block of that piece that ends there, as in
// a Fenwick tree. What is left of a piece after its whole leaves is its tail.

import grid::pyramid::{Segment, line_of};
import grid::sheaves::{Stretch, segment_over};
import operator::Acc;
import params::params;
import sink::{Sink, put};
import sizes::{BANKS, LEAF, PACKET, TILE, VECTORS, WORKGROUP, beyond, padded};
import source::{Item, has_vectors, input_line, lift_item, load_item, load_packet};
@with(N = LEAF) import thread::tree as leaf_tree;
@with(COUNT = SLOTS + SLOTS / BANKS) import workgroup::slots as stretch_slots;

// Whether `lift`, and `finish`, must be told an element's segment or its place there. That takes a search.
override LIFT_NEEDS_SEGMENT: bool;
override FINISH_NEEDS_SEGMENT: bool;

// Slot 0 stands for a multiple of this, so that a subgroup's words lie in the fewest cache lines.
const ALIGNMENT = max(32u, PACKET);
const SLOTS = TILE + ALIGNMENT;
// The most packets of an invocation.
const TURNS = (SLOTS - 1u) / (WORKGROUP * PACKET) + 1u;

var<private> origin: u32;

fn staged(position: u32) -> Acc {
    return stretch_slots::read(padded(position - origin));
}

fn set_staged(position: u32, value: Acc) {
    stretch_slots::write(padded(position - origin), value);
}

fn stage_item(position: u32, item: Item) {
    @if(LIFT_NEEDS_SEGMENT) let segment = segment_over(position);
    @else let segment = Segment();
    set_staged(position, lift_item(item, line_of(segment), position - segment.first));
}

fn holds(stretch: Stretch, position: u32) -> bool {
    return position - stretch.start < stretch.end - stretch.start;
}

fn load_packets(packets: Stretch, rank: u32) {
    var loaded: array<array<Item, PACKET>, TURNS>;
    @unroll for (var turn = 0u; turn < TURNS; turn++) {
        let first = origin + (turn * WORKGROUP + rank) * PACKET;
        if holds(packets, first) {
            loaded[turn] = load_packet(input_line(), first);
        }
    }
    @unroll for (var turn = 0u; turn < TURNS; turn++) {
        let first = origin + (turn * WORKGROUP + rank) * PACKET;
        if holds(packets, first) {
            @unroll for (var e = 0u; e < PACKET; e++) {
                stage_item(first + e, loaded[turn][e]);
            }
        }
    }
}

// The elements of `stretch` on both sides of `packets`, four in flight at a time.
fn load_rest(stretch: Stretch, length: u32, packets: Stretch, rank: u32) {
    let most = select(length, 2u * PACKET, has_vectors());
    for (var done = 0u; done < most; done += 4u * WORKGROUP) {
        var positions: array<u32, 4>;
        var items: array<Item, 4>;
        @unroll for (var k = 0u; k < 4u; k++) {
            let position = stretch.start + done + k * WORKGROUP + rank;
            positions[k] = position + select(0u, packets.end - packets.start, position >= packets.start);
            if positions[k] < stretch.end {
                items[k] = load_item(input_line(), positions[k]);
            }
        }
        @unroll for (var k = 0u; k < 4u; k++) {
            if positions[k] < stretch.end {
                stage_item(positions[k], items[k]);
            }
        }
    }
}

// Lifts the stretch's elements, of which there are `length`, a uniform number. A barrier must follow.
fn load_stretch(stretch: Stretch, length: u32, rank: u32) {
    origin = stretch.start - stretch.start % ALIGNMENT;
    var packets = Stretch();
    @if(VECTORS) if has_vectors() {
        let start = (stretch.start + PACKET - 1u) / PACKET * PACKET;
        packets = Stretch(start, start + beyond(stretch.end, start) / PACKET * PACKET);
        load_packets(packets, rank);
    }
    load_rest(stretch, length, packets, rank);
}

// The piece of a segment that lies in a stretch. It is empty if none does.
fn piece_in(stretch: Stretch, segment: Segment) -> Stretch {
    let start = max(segment.first, stretch.start);
    return Stretch(start, max(min(segment.first + segment.length, stretch.end), start));
}

// The slots that end LEAF adjacent blocks of `size` elements, from `first` on. Those past `end` repeat the one before it.
fn block_ends(first: u32, size: u32, end: u32) -> leaf_tree::Values {
    let before = first - origin - 1u;
    let last = end - origin - 1u;
    var values: leaf_tree::Values;
    @unroll for (var j = 0u; j < LEAF; j++) {
        values[j] = stretch_slots::read(padded(min(before + (j + 1u) * size, last)));
    }
    return values;
}

struct Leaf {
    segment: Segment,
    // Its elements, of which a tail has fewer than LEAF, and the piece that they are of.
    elements: Stretch,
    piece: Stretch,
    // From `leaf_tree::blocks`.
    blocks: leaf_tree::Values,
}

// A whole leaf covers just one of every LEAF positions. So each invocation takes the one, if any, that covers its own.
fn whole_leaf(stretch: Stretch, rank: u32) -> Leaf {
    var leaf: Leaf;
    let position = stretch.start + rank * LEAF;
    if position < stretch.end {
        leaf.segment = segment_over(position);
        leaf.piece = piece_in(stretch, leaf.segment);
        let first = position - (position - leaf.piece.start) % LEAF;
        if first + LEAF <= leaf.piece.end {
            leaf.elements = Stretch(first, first + LEAF);
            leaf.blocks = leaf_tree::blocks(block_ends(first, 1u, first + LEAF));
        }
    }
    return leaf;
}

fn tail_of(piece: Stretch) -> Stretch {
    return Stretch(piece.end - (piece.end - piece.start) % LEAF, piece.end);
}

// Builds the blocks of every piece, and returns the invocation's whole leaf. It begins and ends with a barrier.
fn sweep(stretch: Stretch, rank: u32) -> Leaf {
    workgroupBarrier();
    let leaf = whole_leaf(stretch, rank);
    let first = leaf.elements.start;
    let exists = first < leaf.elements.end;
    if exists {
        set_staged(first + LEAF - 1u, leaf.blocks[LEAF - 1u]);
    }
    // In each round, the first leaf of LEAF adjacent blocks joins them.
    for (var size = LEAF; size < TILE; size *= LEAF) {
        workgroupBarrier();
        if exists && ((first - leaf.piece.start) & (size * LEAF - 1u)) == 0u && first + 2u * size <= leaf.piece.end {
            let blocks = leaf_tree::blocks(block_ends(first, size, leaf.piece.end));
            @unroll for (var pair = 0u; pair < LEAF / 2u; pair++) {
                let end = first + (2u * pair + 2u) * size;
                if end <= leaf.piece.end {
                    set_staged(end - 1u, blocks[2u * pair + 1u]);
                }
            }
        }
    }
    workgroupBarrier();
    return leaf;
}

// Finishes what the slots hold into the same positions of the output. `length` is as in `load_stretch`.
fn store_stretch(stretch: Stretch, length: u32, rank: u32) {
    for (var done = 0u; done < length + ALIGNMENT; done += WORKGROUP) {
        let position = origin + done + rank;
        if holds(stretch, position) {
            @if(FINISH_NEEDS_SEGMENT) let segment = segment_over(position);
            @else let segment = Segment();
            let first = params.output.start + segment.first * params.output.step;
            let sink = Sink(first, vec2(1u - params.output.is_exclusive, 0u), 1u, params.first_line + segment.number);
            put(sink, position - segment.first, staged(position));
        }
    }
}
