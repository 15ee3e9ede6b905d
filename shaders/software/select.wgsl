// Stream compaction in one pass, for software adapters. A workgroup takes a tile, and an invocation RUN adjacent
// elements of it.
//
// 1. Each invocation marks and counts what the predicate keeps.
// 2. A scan of the counts places each run in the tile, and look-back (grid/look_back.wgsl) the tile in the output.
// 3. Each invocation reads its marked elements again and stores them.

import accumulator::Prefix;
import grid::look_back::{GROUP, draw_tile, look_back};
import kept::{byte_of, has_room, keep, kept_before, lands_here};
import params::params;
import sizes::{LEAF, LEAVES, RUN, TILE, WORKGROUP, beyond, div_ceil};
import source::{has_vectors, input_line, skip};
import thread::reduce::{gather_leaf, load_leaf};
@with(ROWS = 1u, BITS = firstLeadingBit(WORKGROUP)) import workgroup::blocks as counts;
public import entry::main;
public import params::SelectParams as Params;

// A bit for each element of a leaf, which has at most 32.
var<workgroup> leaf_marks: array<u32, WORKGROUP * LEAVES>;

// Stores a leaf's marks, and returns how many are set.
fn mark(leaf: u32, rank: u32, kept: array<u32, LEAF>) -> u32 {
    var marks = 0u;
    @unroll for (var j = 0u; j < LEAF; j++) {
        marks |= kept[j] << j;
    }
    leaf_marks[leaf * WORKGROUP + rank] = marks;
    return countOneBits(marks);
}

fn select_runs(group: u32, rank: u32, lanes: u32) {
    if !lands_here(rank) {
        return;
    }
    let tile = draw_tile(rank);
    let line = skip(input_line(), tile * TILE + rank * RUN);
    let count = min(beyond(params.count, tile * TILE + rank * RUN), RUN);
    let leaves = div_ceil(count, LEAF);

    var kept = 0u;
    var leaf = 0u;
    for (let whole = select(0u, count / LEAF, has_vectors()); leaf < whole; leaf++) {
        kept += mark(leaf, rank, load_leaf(line, leaf * LEAF));
    }
    for (; leaf < leaves; leaf++) {
        kept += mark(leaf, rank, gather_leaf(line, leaf * LEAF, count - leaf * LEAF));
    }
    look_back(tile, counts::build_for(GROUP, array(kept), WORKGROUP, rank, lanes), rank, lanes);

    let before = kept_before(tile, counts::block_at(WORKGROUP - 1u), rank);
    var place = counts::before_slot(Prefix(before, true), 0u, rank).slot.value;
    for (leaf = 0u; leaf < leaves; leaf++) {
        for (var marks = leaf_marks[leaf * WORKGROUP + rank]; marks != 0u; marks &= marks - 1u) {
            if has_room(place) {
                keep(line, leaf * LEAF + firstTrailingBit(marks), byte_of(place));
            }
            place++;
        }
    }
}
