// One pass of the stable least-significant-digit radix sort, for software adapters. Each invocation walks a span of
// adjacent keys with counters of its own, so there are no atomics and no barriers.
//
// 1. `count_digits` writes each span's digit histogram.
// 2. An exclusive scan of all the counts, by digit and then by span, gives where each span's keys of each digit go.
// 3. `scatter` starts its counters at those offsets, and stores each key and payload where its digit's counter points.

import keys::pass::{
    DIGITS, Key, NO_PAYLOAD, POSITIONS, digit_of, four_keys, four_payloads, is_kept, key_at, payload_at, store_key,
};
import params::params;
import sink::{output, second_output};
import sizes::{WORKGROUP, beyond, div_ceil};
import source::table;
public import entry::main;
public import params::SortParams as Params;

var<workgroup> counters: array<u32, WORKGROUP * DIGITS>;

struct Span {
    first: u32,
    count: u32,
}

// A span is whole vectors. Its size is worked out here, since `params.count` may come from the GPU.
fn span_at(number: u32) -> Span {
    let size = div_ceil(div_ceil(params.count, 4u), params.spans) * 4u;
    return Span(number * size, min(beyond(params.count, number * size), size));
}

// The index in the table of counts and in its scan: by digit and then by span, which makes the sort stable.
fn entry_of(digit: u32, span: u32) -> u32 {
    return digit * params.spans + span;
}

// Counts a key, and returns what its counter held.
fn advance(key: Key, rank: u32) -> u32 {
    let counter = rank * DIGITS + digit_of(key);
    let before = counters[counter];
    counters[counter] = before + u32(is_kept(key));
    return before;
}

fn count_digits(group: u32, rank: u32, lanes: u32) {
    let number = group * WORKGROUP + rank;
    let digits = select(0u, params.mask + 1u, number < params.spans);
    for (var digit = 0u; digit < digits; digit++) {
        counters[rank * DIGITS + digit] = 0u;
    }
    let span = span_at(number);
    var done = 0u;
    for (; params.input.has_vectors != 0u && done + 4u <= span.count; done += 4u) {
        let keys = four_keys(span.first + done);
        @unroll for (var j = 0u; j < 4u; j++) {
            advance(keys[j], rank);
        }
    }
    for (; done < span.count; done++) {
        advance(key_at(span.first + done), rank);
    }
    for (var digit = 0u; digit < digits; digit++) {
        output[entry_of(digit, number)] = counters[rank * DIGITS + digit];
    }
}

fn place(key: Key, payload: u32, rank: u32) {
    let to = advance(key, rank);
    if params.writes_keys != 0u && is_kept(key) {
        store_key(to, key);
    }
    if params.payload != NO_PAYLOAD && is_kept(key) {
        second_output[params.payload_word + to] = payload;
    }
}

fn scatter(group: u32, rank: u32, lanes: u32) {
    let number = group * WORKGROUP + rank;
    for (var digit = 0u; digit <= params.mask && number < params.spans; digit++) {
        counters[rank * DIGITS + digit] = table[entry_of(digit, number)];
    }
    let span = span_at(number);
    var done = 0u;
    for (; params.input.has_vectors != 0u && done + 4u <= span.count; done += 4u) {
        let keys = four_keys(span.first + done);
        var payloads = vec4(0u, 1u, 2u, 3u) + span.first + done;
        if params.payload > POSITIONS {
            payloads = four_payloads(span.first + done);
        }
        @unroll for (var j = 0u; j < 4u; j++) {
            place(keys[j], payloads[j], rank);
        }
    }
    for (; done < span.count; done++) {
        var payload = span.first + done;
        if params.payload > POSITIONS {
            payload = payload_at(span.first + done);
        }
        place(key_at(span.first + done), payload, rank);
    }
}
