// Spans, loads, digits and the table of counts, for a pass of the radix sort. kernels/sort.wgsl has the phases.

import keys::order::order_key;
import params::params;
import sizes::{TILE, beyond, div_ceil};
import source::range as a;
import source::range as b;

const DIGITS = 256u;

// Values of `params.payload`: nothing moves with a key, or its index does. With any greater value, a word of range b.
const NO_PAYLOAD = 0u;
const POSITIONS = 1u;

struct Span {
    first: u32,
    count: u32,
}

// A span is a multiple of `unit` keys. Its size is worked out here, since `params.count` may come from the GPU.
fn span_at(number: u32, unit: u32) -> Span {
    let size = div_ceil(div_ceil(params.count, unit), params.spans) * unit;
    return Span(number * size, min(beyond(params.count, number * size), size));
}

fn tiles_at(number: u32) -> Span {
    return span_at(number, TILE);
}

fn key_at(i: u32) -> u32 {
    return a::word((params.input.start_a + i * params.input.step_a) / 4u);
}

fn four_keys(first: u32) -> vec4<u32> {
    return a::vector((params.input.start_a / 4u + first) / 4u);
}

fn payload_at(i: u32) -> u32 {
    return b::word((params.input.start_b + i * params.input.step_b) / 4u);
}

fn four_payloads(first: u32) -> vec4<u32> {
    return b::vector((params.input.start_b / 4u + first) / 4u);
}

// A sort by bin drops the keys beyond the last bin.
fn is_kept(key: u32) -> bool {
    return key <= params.greatest;
}

fn digit_of(key: u32) -> u32 {
    return (order_key(key, 0u).y >> params.shift) & params.mask;
}

// The index in the table of counts and in its scan: by digit and then by span, which makes the sort stable.
fn entry_of(digit: u32, span: u32) -> u32 {
    return digit * params.spans + span;
}
