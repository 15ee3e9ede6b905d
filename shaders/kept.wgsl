// Where a select's kept elements go. Its operator is `op/select.wgsl`, which counts them.

import accumulator::load_prefix;
import grid::look_back::{before_tile, ending_block};
import grid::prefix::record_total;
import grid::publish::broadcast;
import params::params;
import sink::{second_output, set_output_bits, set_output_word};
import sizes::{NONE, TILE};
import source::range as a;
import source::{Line, load_item};

override KEEPS_INDICES: bool;
// Whether the device has a binding to spare for the count.
override WRITES_COUNT: bool;

// Whether any kept element could land in this dispatch's part of the output. An output larger than a binding takes a
// dispatch for each part, and only the GPU knows which are needed. The last part has no upper bound.
fn lands_here(rank: u32) -> bool {
    var lands = true;
    if params.first_kept > 0u || params.end_kept != NONE {
        var before = 0u;
        if rank == 0u {
            before = load_prefix(params.prefix.before).value;
        }
        lands = broadcast(u32(before < params.end_kept && before + params.count > params.first_kept), rank == 0u) != 0u;
    }
    return lands;
}

// After `look_back`: how many elements are kept before a tile that keeps `kept`. The last tile records the total.
fn kept_before(tile: u32, kept: u32, rank: u32) -> u32 {
    let before = before_tile(tile).value;
    if rank == 0u {
        ending_block(tile);
        if params.count - tile * TILE <= TILE {
            record_total(before + kept);
            @if(WRITES_COUNT) if params.count_word != NONE {
                second_output[params.count_word] = min(before + kept, params.capacity);
            }
        }
    }
    return before;
}

// Whether this dispatch writes the kept element of this number.
fn has_room(place: u32) -> bool {
    return place >= params.first_kept && place < min(params.end_kept, params.capacity);
}

fn byte_of(place: u32) -> u32 {
    return params.kept_start + place * params.kept_step;
}

// Writes element `i`, or its index, from byte `start` of the output on.
@if(KEEPS_INDICES)
fn keep(line: Line, i: u32, start: u32) {
    set_output_word(start / 4u, line.index.x + i);
}

// Of two zipped ranges, only the first one's element is kept.
@elif(a::SCALAR_BYTES == 4u)
fn keep(line: Line, i: u32, start: u32) {
    let item = load_item(line, i);
    @unroll for (var w = 0u; w < a::WORDS; w++) {
        set_output_word(start / 4u + w, item[w]);
    }
}

@else
fn keep(line: Line, i: u32, start: u32) {
    @unroll for (var s = 0u; s < a::WORDS; s++) {
        let origin = line.start.x + i * line.step.x + s * a::SCALAR_BYTES;
        set_output_bits(start + s * a::SCALAR_BYTES, a::SCALAR_BYTES, a::word(origin / 4u) >> (origin % 4u * 8u));
    }
}
