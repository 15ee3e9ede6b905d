// The accumulator of the exact sum of double-precision floats. The loops are unrolled because lavapipe is very slow
// to compile a dynamic index into an array of this size.

import op::bits::{Bits, FRACTION_BITS, is_zero, magnitude_of, top_is_set};
import op::exact::{
    SAW_NEGATIVE, SAW_POSITIVE, Total, BAND, aligned, end_walk, group_of, signed_long, start_walk, walk_group,
    band_base,
};
import op::long::add_words;

// Room for the format's 2,098 bits, 64 of carries, the sign and the flags.
const GROUPS = 18u;
const TOP_GROUP = 17u;

alias Groups = array<vec4<u32>, GROUPS>;

// The accumulator of `value` times 2^`position` least subnormals.
fn place(value: vec3<u32>, position: u32, flags: u32) -> Groups {
    let words = aligned(value, position);
    var placed: Groups;
    @unroll for (var group = 0u; group < GROUPS; group++) {
        placed[group] = group_of(words, position, group);
    }
    placed[TOP_GROUP].w = flags;
    return placed;
}

fn combine(left: Groups, right: Groups) -> Groups {
    var total: Groups;
    var carry = 0u;
    @unroll for (var group = 0u; group < GROUPS; group++) {
        let sum = add_words(left[group], right[group], carry);
        total[group] = sum.words;
        carry = sum.carry;
    }
    total[TOP_GROUP].w = left[TOP_GROUP].w | right[TOP_GROUP].w;
    return total;
}

fn total_of(acc: Groups) -> Total {
    var walk = start_walk(acc[TOP_GROUP]);
    @unroll for (var group = 0u; group < TOP_GROUP; group++) {
        walk_group(&walk, acc[group]);
    }
    return end_walk(&walk, acc[TOP_GROUP]);
}

// 53 bits of significand, 31 of shift, 6 for 64 elements and the sign fit in three words.
struct Band {
    total: vec3<u32>,
    base: u32,
    flags: u32,
}

fn absorb(into: ptr<function, Band>, x: Bits) -> bool {
    let exponent = magnitude_of(x).y >> (FRACTION_BITS - 32u);
    let base = band_base((*into).base, exponent, is_zero(x));
    let by = exponent - base;
    let inside = (by < BAND) & !is_zero(x);
    let magnitude = select(vec2(0u), vec2(x.x, (x.y & 0xfffffu) | 0x100000u), inside);
    let total = add_words(vec4((*into).total, 0u), aligned(signed_long(magnitude, top_is_set(x)), by), 0u);
    *into = Band(total.words.xyz, base, (*into).flags | select(SAW_POSITIVE, SAW_NEGATIVE, top_is_set(x)));
    return inside | is_zero(x);
}

fn drain(band: Band) -> Groups {
    return place(band.total, max(band.base, 1u) - 1u, band.flags);
}
