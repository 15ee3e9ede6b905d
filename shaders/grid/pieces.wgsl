// The totals of the pieces of long segments, those of over TILE elements, in the scratch buffer. See grid/sheaves.wgsl.

import accumulator::{load_partial, scratch, set_scratch_word, store_partial};
import grid::pyramid::Segment;
import operator::{Acc, identity};
import params::params;
import sizes::{ACC_WORDS, LEAF, TILE, WORKGROUP};
@with(N = LEAF) import thread::tree as leaf_tree;

// A long segment has at most two pieces for each TILE of its elements, so no two segments share a slot.
fn piece_word(segment: Segment, piece: u32) -> u32 {
    return params.pyramid.start + (segment.first / TILE * 2u + piece) * ACC_WORDS;
}

// The first piece also lists its segment. The list's order differs from run to run, and changes no result.
fn store_piece(segment: Segment, piece: u32, total: Acc) {
    store_partial(piece_word(segment, piece), total);
    if piece == 0u {
        set_scratch_word(params.sheaves.list + atomicAdd(&scratch[params.sheaves.listed], 1u), segment.number);
    }
}

// After `sweep_pieces`: the largest block of pieces that ends with the first `count`.
fn pieces_block(segment: Segment, count: u32) -> Acc {
    return load_partial(piece_word(segment, count - 1u));
}

// The most pieces that a block can have. It is uniform.
fn largest_block() -> u32 {
    return 1u << firstLeadingBit((params.offsets.input_length / TILE) | 1u);
}

// Joins the LEAF adjacent blocks of `size` pieces from `first` on, or as many as there are.
fn join_blocks(segment: Segment, count: u32, first: u32, size: u32) {
    var values: leaf_tree::Values;
    @unroll for (var j = 0u; j < LEAF; j++) {
        values[j] = identity();
        if first + (j + 1u) * size <= count {
            values[j] = pieces_block(segment, first + (j + 1u) * size);
        }
    }
    let blocks = leaf_tree::blocks(values);
    @unroll for (var pair = 0u; pair < LEAF / 2u; pair++) {
        let end = first + (2u * pair + 2u) * size;
        if end <= count {
            store_partial(piece_word(segment, end - 1u), blocks[2u * pair + 1u]);
        }
    }
}

// One workgroup turns a segment's first `count` totals into a Fenwick tree, in place. `count` is uniform.
fn sweep_pieces(segment: Segment, count: u32, rank: u32) {
    for (var size = 1u; 2u * size <= count; size *= LEAF) {
        for (var done = 0u; done < count / size; done += WORKGROUP * LEAF) {
            if done + rank * LEAF + 2u <= count / size {
                join_blocks(segment, count, (done + rank * LEAF) * size, size);
            }
        }
        storageBarrier();
    }
}
