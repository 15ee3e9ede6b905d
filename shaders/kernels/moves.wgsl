// Data movement around the radix sort, whose passes move only keys of one or two words and a word of payload, and dense copies.
//
// Most kernels here fill output positions (places), `params.share` of them a workgroup, each from the input element
// that `origin_of` names. Element sizes are parameters, so one pipeline serves every type.

import helpers::wr_add_u64;
import keys::order::order_key;
import params::params;
import sink::{output, set_output_bits};
import sizes::{NONE, WORKGROUP};
import source::folds::unfold;
import source::texture as a;
import source::{input_line, table};
public import entry::main;
public import params::MoveParams as Params;

@group(0) @binding(1) var<storage, read> input: array<u32>;

// The places of a workgroup: the first, and their number.
fn places_of(group: u32) -> vec2<u32> {
    let first = group * params.share;
    return vec2(first, min(params.count - first, params.share));
}

// The index of the input element that goes to a place: the place's own number, or its entry in a table of positions.
fn origin_of(place: u32) -> u32 {
    var origin = params.first_place + place;
    if params.positions != NONE {
        origin = table[params.positions + place];
    }
    if params.divisor != 0u {
        origin /= params.divisor;
    }
    return origin;
}

// Whether the element lies in this dispatch's binding. A larger input takes a dispatch for each binding.
fn is_bound(origin: u32) -> bool {
    return origin - params.first_bound < params.bound;
}

fn byte_of(origin: u32) -> u32 {
    return params.input.start_a + (origin - params.first_bound) * params.input.step_a;
}

// Copies each place's element, a word an invocation.
fn gather(group: u32, rank: u32, lanes: u32) {
    let places = places_of(group);
    for (var i = rank; i < places.y * params.units; i += WORKGROUP) {
        let place = places.x + i / params.units;
        let origin = origin_of(place);
        if is_bound(origin) {
            let word = i % params.units;
            output[(params.to + place * params.to_step) / 4u + word] = input[byte_of(origin) / 4u + word];
        }
    }
}

// The same for scalars of one or two bytes.
fn gather_narrow(group: u32, rank: u32, lanes: u32) {
    let places = places_of(group);
    for (var i = rank; i < places.y * params.units; i += WORKGROUP) {
        let place = places.x + i / params.units;
        let origin = origin_of(place);
        if is_bound(origin) {
            let within = i % params.units * params.bytes;
            let byte = byte_of(origin) + within;
            let scalar = input[byte / 4u] >> (byte % 4u * 8u);
            set_output_bits(params.to + place * params.to_step + within, params.bytes, scalar);
        }
    }
}

// Writes the high or the low word of each number's sort key. A narrow number's key fills the top bits of the high word.
fn key_words(group: u32, rank: u32, lanes: u32) {
    let places = places_of(group);
    for (var place = places.x + rank; place < places.x + places.y; place += WORKGROUP) {
        let origin = origin_of(place);
        if is_bound(origin) {
            let byte = byte_of(origin);
            let first = input[byte / 4u];
            var key: vec2<u32>;
            if params.bytes == 8u {
                key = order_key(input[byte / 4u + 1u], first);
            } else {
                key = order_key(min((first >> (byte % 4u * 8u)) << (32u - 8u * params.bytes), params.greatest), 0u);
            }
            output[params.to / 4u + place] = select(key.x, key.y, params.takes_high != 0u);
        }
    }
}

// Writes the origins themselves. Divided by a line's length, they say which line each element came from.
fn origins(group: u32, rank: u32, lanes: u32) {
    let places = places_of(group);
    for (var place = places.x + rank; place < places.x + places.y; place += WORKGROUP) {
        output[params.to / 4u + place] = origin_of(place);
    }
}

// Finds where each bin begins among `params.bound` sorted keys, by binary search.
fn bin_offsets(group: u32, rank: u32, lanes: u32) {
    let places = places_of(group);
    for (var bin = places.x + rank; bin < places.x + places.y; bin += WORKGROUP) {
        var low = 0u;
        for (var high = params.bound; low < high; ) {
            let middle = (low + high) / 2u;
            let is_below = input[middle] < bin;
            low = select(low, middle + 1u, is_below);
            high = select(middle, high, is_below);
        }
        output[bin] = low;
    }
}

// Counts the keys that a sort dropped, in the output's first 64 bits. The table has the number that it kept.
fn count_dropped(group: u32, rank: u32, lanes: u32) {
    if rank == 0u {
        let before = select(vec2(0u), vec2(output[0], output[1]), params.continues != 0u);
        let dropped = wr_add_u64(before, vec2(params.count - table[params.positions], 0u));
        output[0] = dropped.x;
        output[1] = dropped.y;
    }
}

// Copies a texture's elements into a buffer, from which they can be gathered.
fn copy_texels(group: u32, rank: u32, lanes: u32) {
    let places = places_of(group);
    for (var place = places.x + rank; place < places.x + places.y; place += WORKGROUP) {
        let element = a::element(input_line().start.x + place);
        @unroll for (var w = 0u; w < a::WORDS; w++) {
            output[params.to / 4u + place * a::WORDS + w] = element[w];
        }
    }
}

override IS_NARROW: bool;

// Copies a strided view into a dense array, reading it in the order of memory.
fn copy_view(group: u32, rank: u32, lanes: u32) {
    let places = places_of(group);
    for (var i = rank; i < places.y * params.units; i += WORKGROUP) {
        let at = unfold(params.axes, places.x + i / params.units) + i % params.units * params.bytes;
        let byte = params.input.start_a + at.x;
        @if(IS_NARROW) set_output_bits(params.to + at.z, params.bytes, input[byte / 4u] >> (byte % 4u * 8u));
        @else output[(params.to + at.z) / 4u] = input[byte / 4u];
    }
}
