// Stream compaction in one pass: writes the elements that a predicate keeps, or their indices, in input order. Each
// workgroup takes one tile:
//
// 1. Each invocation loads its leaves (LEAF adjacent elements each) and marks what the predicate keeps.
// 2. A scan of the counts places each leaf in the tile, and look-back (grid/look_back.wgsl) the tile in the output.
// 3. The kept elements are packed in workgroup memory, STAGE at a time, and stored from there, coalesced.

import accumulator::Prefix;
import grid::look_back::{GROUP, draw_tile, look_back};
import kept::{KEEPS_INDICES, byte_of, has_room, keep, kept_before, lands_here};
import params::params;
import sink::set_output_word;
import sizes::{LEAF, LEAVES, TILE, WORKGROUP, beyond};
import source::range as a;
import source::{Item, Line, has_vectors, input_line, lift_item, load_item, skip};
import thread::reduce::leaf_items;
@with(ROWS = LEAVES, BITS = firstLeadingBit(SLOTS)) import workgroup::blocks as counts;
public import entry::main;
public import params::SelectParams as Params;

// The words that are packed at a time.
override STAGE: u32;

const SLOTS = WORKGROUP * LEAVES;
// Whether the elements themselves are packed, as those of one word are. Otherwise their indices in the tile are, and
// `keep` reads each element again, from the cache.
const HOLDS = !KEEPS_INDICES && a::SIZE == 4u && a::SCALAR_BYTES == 4u;

var<workgroup> packed: array<u32, STAGE>;

struct Leaf {
    // A bit for each element, of which there are at most 32.
    marks: u32,
    words: array<u32, LEAF>,
}

fn word_for(item: Item, i: u32) -> u32 {
    @if(HOLDS) return item[0];
    @else return i;
}

fn whole_leaf(line: Line, first: u32) -> Leaf {
    let items = leaf_items(line, first);
    var leaf: Leaf;
    @unroll for (var j = 0u; j < LEAF; j++) {
        leaf.marks |= lift_item(items[j], line, first + j) << j;
        leaf.words[j] = word_for(items[j], first + j);
    }
    return leaf;
}

fn any_leaf(line: Line, first: u32, count: u32) -> Leaf {
    var leaf: Leaf;
    @unroll for (var j = 0u; j < LEAF; j++) {
        var item: Item;
        if j < count {
            item = load_item(line, first + j);
            leaf.marks |= lift_item(item, line, first + j) << j;
        }
        leaf.words[j] = word_for(item, first + j);
    }
    return leaf;
}

// `first` is where the leaf's first kept element goes in `packed`. If an earlier round took that, it has wrapped below
// zero, and the bounds test skips it.
fn pack_leaf(leaf: Leaf, first: u32) {
    var place = first;
    @unroll for (var j = 0u; j < LEAF; j++) {
        let mark = (leaf.marks >> j) & 1u;
        if mark != 0u && place < STAGE {
            packed[place] = leaf.words[j];
        }
        place += mark;
    }
}

fn store(line: Line, word: u32, place: u32) {
    @if(HOLDS) set_output_word(byte_of(place) / 4u, word);
    @else keep(line, word, byte_of(place));
}

fn select_tile(group: u32, rank: u32, lanes: u32) {
    if !lands_here(rank) {
        return;
    }
    let tile = draw_tile(rank);
    let line = skip(input_line(), tile * TILE);
    let count = min(params.count - tile * TILE, TILE);

    var leaves: array<Leaf, LEAVES>;
    if has_vectors() && count == TILE {
        @unroll for (var k = 0u; k < LEAVES; k++) {
            leaves[k] = whole_leaf(line, (k * WORKGROUP + rank) * LEAF);
        }
    } else {
        @unroll for (var k = 0u; k < LEAVES; k++) {
            let first = (k * WORKGROUP + rank) * LEAF;
            leaves[k] = any_leaf(line, first, beyond(count, first));
        }
    }
    var places: counts::Values;
    @unroll for (var k = 0u; k < LEAVES; k++) {
        places[k] = countOneBits(leaves[k].marks);
    }
    look_back(tile, counts::build_for(GROUP, places, SLOTS, rank, lanes), rank, lanes);

    let kept = counts::block_at(SLOTS - 1u);
    let before = kept_before(tile, kept, rank);
    @unroll for (var k = 0u; k < LEAVES; k++) {
        places[k] = counts::before_slot(Prefix(0u, true), 0u, k * WORKGROUP + rank).slot.value;
    }
    for (var done = 0u; done < TILE; done += STAGE) {
        if done > 0u {
            workgroupBarrier();
        }
        if done < kept {
            @unroll for (var k = 0u; k < LEAVES; k++) {
                pack_leaf(leaves[k], places[k] - done);
            }
        }
        workgroupBarrier();
        for (var turn = 0u; turn < STAGE / WORKGROUP; turn++) {
            let i = turn * WORKGROUP + rank;
            if done + i < kept && has_room(before + done + i) {
                store(line, packed[i], before + done + i);
            }
        }
    }
}
