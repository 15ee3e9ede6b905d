// A stable select in one dispatch: a tile marks what it keeps, finds its place by look-back, and then
// copies the kept elements while they are still in the cache. The operator is `op/select.wgsl`, which counts them.

import accumulator::load_prefix;
import grid::prefix::{look_back, record_total};
import grid::publish::{broadcast, draw_ticket};
import params::params;
import sink::set_output_word;
import sizes::{LEAF, TILE, WORKGROUP, beyond};
import source::range as a;
import source::{Line, has_vectors, input_line, load_item, skip};
import thread::reduce::{gather_leaf, load_leaf};
import workgroup::sweep::{SLOTS, put_slot, sweep_down, sweep_up, swept};
public import entry::main;
public import params::SelectParams as Params;

override KEEPS_INDICES: bool;

// A bit for each element of a leaf, which has at most 32.
var<workgroup> leaf_marks: array<u32, SLOTS>;

fn mark(slot: u32, kept: array<u32, LEAF>) {
    var marks = 0u;
    @unroll for (var j = 0u; j < LEAF; j++) {
        marks |= kept[j] << j;
    }
    leaf_marks[slot] = marks;
    put_slot(slot, countOneBits(marks));
}

// An output larger than a binding takes a dispatch for each part. The host cannot know which parts a window's
// elements land in, so the others end here. The last part has no upper bound.
fn lands_here(rank: u32) -> bool {
    var before = 0u;
    if rank == 0u {
        before = load_prefix(params.prefix.before).value;
    }
    return broadcast(u32(before < params.end_kept && before + params.count > params.first_kept), rank == 0u) != 0u;
}

fn select_tile(group: u32, rank: u32, lanes: u32) {
    if !lands_here(rank) {
        return;
    }
    let tile = draw_ticket(rank);
    let line = skip(input_line(), tile * TILE);
    let count = min(params.count - tile * TILE, TILE);

    var slot = rank;
    for (let whole = select(0u, count / LEAF, has_vectors()); slot < whole; slot += WORKGROUP) {
        mark(slot, load_leaf(line, slot * LEAF));
    }
    for (; slot < SLOTS; slot += WORKGROUP) {
        mark(slot, gather_leaf(line, slot * LEAF, beyond(count, slot * LEAF)));
    }

    sweep_down(look_back(tile, sweep_up(rank), rank), rank);

    let bounds = vec2(params.first_kept, min(params.end_kept, params.capacity));
    let places = vec2(params.kept_start, params.kept_step);
    for (slot = rank; slot < SLOTS; slot += WORKGROUP) {
        var marks = leaf_marks[slot];
        let end = swept(slot);
        for (var place = end - countOneBits(marks); place < end; place++) {
            if place >= bounds.x && place < bounds.y {
                keep(line, slot * LEAF + firstTrailingBit(marks), places.x + place * places.y);
            }
            marks &= marks - 1u;
        }
    }
    if rank == 0u && tile * TILE + count == params.count {
        record_total(swept(SLOTS - 1u));
    }
}

// Writes element `i`, or its index, from byte `start` of the output on.
@if(KEEPS_INDICES)
fn keep(line: Line, i: u32, start: u32) {
    set_output_word(start / 4u, line.index.x + i);
}

// Of zipped ranges it is the first that is kept.
@elif(a::SCALAR_BYTES == 4u)
fn keep(line: Line, i: u32, start: u32) {
    let item = load_item(line, i);
    @unroll for (var w = 0u; w < a::WORDS; w++) {
        set_output_word(start / 4u + w, item[w]);
    }
}

// Other invocations write the rest of a narrow scalar's word, so its bits are cleared and set by atomics that
// leave the others alone.
@else
fn keep(line: Line, i: u32, start: u32) {
    const BITS = (1u << (8u * a::SCALAR_BYTES)) - 1u;
    @unroll for (var s = 0u; s < a::WORDS; s++) {
        let origin = line.start.x + i * line.step.x + s * a::SCALAR_BYTES;
        let scalar = (a::word(origin / 4u) >> (origin % 4u * 8u)) & BITS;
        let byte = start + s * a::SCALAR_BYTES;
        atomicAnd(&shared_words[byte / 4u], ~(BITS << (byte % 4u * 8u)));
        atomicOr(&shared_words[byte / 4u], scalar << (byte % 4u * 8u));
    }
}

@group(0) @binding(6) var<storage, read_write> shared_words: array<atomic<u32>>;
