// The accumulator of the exact sum of single-precision floats.
// With no loop and no dynamic index, it stays in registers.

import helpers::wr_add_u64;
import op::bits::{Bits, FRACTION_BITS, is_zero, magnitude_of, top_is_set};
import op::exact::{
    SAW_NEGATIVE, SAW_POSITIVE, Total, BAND, aligned, end_walk, group_of, sign_fill, start_walk, walk_group,
    band_base,
};
import op::long::add_words;

// 277 bits span the format, 64 more take the carries, and one is the sign: 11 words, and the flags.
struct Groups {
    low: vec4<u32>,
    middle: vec4<u32>,
    high: vec4<u32>,
}

// The accumulator of `value` times 2^`position` least subnormals.
fn place(value: vec3<u32>, position: u32, flags: u32) -> Groups {
    let words = aligned(value, position);
    let high = vec4(group_of(words, position, 2u).xyz, flags);
    return Groups(group_of(words, position, 0u), group_of(words, position, 1u), high);
}

fn combine(left: Groups, right: Groups) -> Groups {
    let low = add_words(left.low, right.low, 0u);
    let middle = add_words(left.middle, right.middle, low.carry);
    let high = add_words(left.high, right.high, middle.carry);
    return Groups(low.words, middle.words, vec4(high.words.xyz, left.high.w | right.high.w));
}

fn total_of(acc: Groups) -> Total {
    var walk = start_walk(acc.high);
    walk_group(&walk, acc.low);
    walk_group(&walk, acc.middle);
    return end_walk(&walk, acc.high);
}

// 24 bits of significand, 31 of shift, 6 for 64 elements and the sign fit in two words.
struct Band {
    total: vec2<u32>,
    base: u32,
    flags: u32,
}

fn absorb(into: ptr<function, Band>, x: Bits) -> bool {
    let exponent = magnitude_of(x) >> FRACTION_BITS;
    let base = band_base((*into).base, exponent, is_zero(x));
    let by = exponent - base;
    let inside = (by < BAND) & !is_zero(x);
    let magnitude = select(0, i32((x & 0x7fffffu) | 0x800000u), inside);
    let term = select(magnitude, -magnitude, top_is_set(x));
    let shifted = vec2(u32(term) << (by & 31u), u32((term >> 1u) >> (~by & 31u)));
    let flags = (*into).flags | select(SAW_POSITIVE, SAW_NEGATIVE, top_is_set(x));
    *into = Band(wr_add_u64((*into).total, shifted), base, flags);
    return inside | is_zero(x);
}

fn drain(band: Band) -> Groups {
    return place(vec3(band.total, sign_fill(band.total.y)), max(band.base, 1u) - 1u, band.flags);
}
