// The exact sum of floats, in a fixed-point accumulator that spans the format's range. It uses no float instruction.
//
// The accumulator is a two's-complement count of least subnormals, in groups of four words, low first. Its very last
// word holds flags instead. Equal multisets of terms give equal words, and only `finish` rounds.

import helpers::WrPosition;
import op::bits::{Bits, GREATEST_EXPONENT, INFINITY, LEAST_EXPONENT, LONG, NAN, TOP_BIT, is_finite, is_nan, top_is_set};
import op::long::long_subtract;
import op::round::{Leading, divide, leading_bits, round_leading, unpack_float};
@if(LONG) public import op::exact_double::{Groups, absorb, combine, drain, place, total_of};
@else public import op::exact_single::{Groups, absorb, combine, drain, place, total_of};

// Whether the result is the sum and the mean, each rounded once from the total.
override WITH_MEAN: bool = false;

const SAW_POSITIVE = 1u;
const SAW_NEGATIVE = 2u;
const SAW_POSITIVE_INFINITY = 4u;
const SAW_NEGATIVE_INFINITY = 8u;
// A NaN sets both.
const SAW_BOTH_INFINITIES = 12u;

// The fast path, `absorb`, sums in two or three words the elements whose exponents lie in a band. These are its width,
// and how far it reaches below the first non-zero element's exponent.
const BAND = 32u;
const BELOW_FIRST = 19u;

fn identity() -> Groups {
    return Groups();
}

fn lift(x: Bits) -> Groups {
    let sign_flag = select(SAW_POSITIVE, SAW_NEGATIVE, top_is_set(x));
    let special = select(sign_flag * SAW_POSITIVE_INFINITY, SAW_BOTH_INFINITIES, is_nan(x));
    let term = unpack_float(select(Bits(), x, is_finite(x)));
    let flags = sign_flag | select(special, 0u, is_finite(x));
    return place(signed_long(term.significand, top_is_set(x)), u32(term.exponent - LEAST_EXPONENT), flags);
}

@if(WITH_MEAN)
fn finish(acc: Groups, at: WrPosition) -> array<Bits, 2> {
    let total = total_of(acc);
    var results: array<Bits, 2>;
    results[0] = unless_special(total, round_leading(total.negative, total.magnitude));
    results[1] = unless_special(total, divide(total.negative, total.magnitude, at.count));
    return results;
}

@else
fn finish(acc: Groups) -> Bits {
    let total = total_of(acc);
    return unless_special(total, round_leading(total.negative, total.magnitude));
}

fn sign_fill(top_word: u32) -> u32 {
    return u32(i32(top_word) >> 31u);
}

// The signed value, in three words of two's complement.
fn signed_long(magnitude: vec2<u32>, negative: bool) -> vec3<u32> {
    let value = select(magnitude, long_subtract(vec2(0u), magnitude), negative);
    return vec3(value, sign_fill(value.y));
}

// A signed number shifted left by the part of `position` that lies within a word.
fn aligned(value: vec3<u32>, position: u32) -> vec4<u32> {
    let by = position & 31u;
    return (vec4(value, sign_fill(value.z)) << vec4(by)) | ((vec4(0u, value) >> vec4(1u)) >> vec4(31u - by));
}

// One group of the number that holds the `aligned` words at `position`, with their sign above them.
fn group_of(words: vec4<u32>, position: u32, group: u32) -> vec4<u32> {
    let word = vec4(0, 1, 2, 3) + (i32(4u * group) - i32(position >> 5u));
    var picked = select(vec4(0u), words.xxxx, word == vec4(0));
    picked = select(picked, words.yyyy, word == vec4(1));
    picked = select(picked, words.zzzz, word == vec4(2));
    picked = select(picked, words.wwww, word == vec4(3));
    return select(picked, vec4(sign_fill(words.w)), word > vec4(3));
}

// The biased exponent at the bottom of a sponge's band, or 0 until a non-zero element sets it. The
// band never holds a subnormal, an infinity or a NaN.
fn band_base(base: u32, exponent: u32, zero: bool) -> u32 {
    let greatest = u32(GREATEST_EXPONENT - LEAST_EXPONENT) + 1u;
    let proposed = clamp(exponent, BELOW_FIRST + 1u, greatest + BELOW_FIRST + 1u - BAND) - BELOW_FIRST;
    return select(proposed, base, (base != 0u) | zero);
}

// Walks the total's magnitude from its lowest word, to find its five leading words: a mean needs as many bits as
// a count and a significand together.
struct Walk {
    // All ones if the total is negative, with the carry of its negation.
    flip: u32,
    carry: u32,
    // The last four words, and the exponent of their lowest bit.
    recent: vec4<u32>,
    recent_exponent: i32,
    // The word below those, and the or of all further down.
    recent_below: vec2<u32>,
    // The same, as of the last non-zero word.
    leading: vec4<u32>,
    leading_exponent: i32,
    leading_below: vec2<u32>,
}

// The sum of the finite terms, not yet rounded, and which infinities came with them.
struct Total {
    negative: bool,
    magnitude: Leading,
    infinities: u32,
}

fn start_walk(top_group: vec4<u32>) -> Walk {
    let flip = sign_fill(top_group.z);
    return Walk(flip, flip & 1u, vec4(0u), LEAST_EXPONENT - 128, vec2(0u), vec4(0u), 0, vec2(0u));
}

fn walk_word(walk: ptr<function, Walk>, stored: u32) {
    let word = (stored ^ (*walk).flip) + (*walk).carry;
    (*walk).carry &= u32(word == 0u);
    (*walk).recent_below = vec2((*walk).recent.x, (*walk).recent_below.x | (*walk).recent_below.y);
    (*walk).recent = vec4((*walk).recent.yzw, word);
    (*walk).recent_exponent += 32;
    (*walk).leading = select((*walk).leading, (*walk).recent, word != 0u);
    (*walk).leading_exponent = select((*walk).leading_exponent, (*walk).recent_exponent, word != 0u);
    (*walk).leading_below = select((*walk).leading_below, (*walk).recent_below, word != 0u);
}

fn walk_group(walk: ptr<function, Walk>, words: vec4<u32>) {
    walk_word(walk, words.x);
    walk_word(walk, words.y);
    walk_word(walk, words.z);
    walk_word(walk, words.w);
}

fn end_walk(walk: ptr<function, Walk>, top_group: vec4<u32>) -> Total {
    walk_group(walk, vec4(top_group.xyz, (*walk).flip));
    let flags = top_group.w;
    // Terms that are all negative sum to a negative number or to -0.
    let negative = ((*walk).flip != 0u) | (flags == SAW_NEGATIVE);
    let below = (*walk).leading_below;
    let magnitude = leading_bits((*walk).leading, below.x, below.y != 0u, (*walk).leading_exponent);
    return Total(negative, magnitude, flags & SAW_BOTH_INFINITIES);
}

// `finite`, unless an infinity or a NaN was among the terms.
fn unless_special(total: Total, finite: Bits) -> Bits {
    let infinite = INFINITY | select(Bits(), TOP_BIT, total.infinities == SAW_NEGATIVE_INFINITY);
    return select(select(infinite, NAN, total.infinities == SAW_BOTH_INFINITIES), finite, total.infinities == 0u);
}
