// A float's bits taken apart, and put together again with one rounding, in integers alone.

import helpers::{wr_add_u64, wr_zero};
import op::bits::{
    Bits, FRACTION_BITS, GREATEST_EXPONENT, INFINITY, LEAST_EXPONENT, NAN, TOP_BIT, from_long, is_finite, is_nan, less,
    magnitude_of, same, to_long, top_is_set,
};
import op::long::{
    add_words, long_is_zero, long_leading_zeros, long_less, long_product, long_shift_left, long_shift_right,
    long_shift_right_sticky, long_subtract,
};

// Whether an inexact result has its last bit set instead, so that it can be rounded again to fewer bits.
override TO_ODD: bool = false;

// A magnitude of `significand` times 2^`exponent`.
struct Scaled {
    significand: vec2<u32>,
    exponent: i32,
}

// For a finite `x`.
fn unpack_float(x: Bits) -> Scaled {
    let bits = to_long(magnitude_of(x), 0u);
    let binade = max(long_shift_right(bits, FRACTION_BITS).x, 1u) - 1u;
    return Scaled(long_subtract(bits, long_shift_left(vec2(binade, 0u), FRACTION_BITS)), i32(binade) + LEAST_EXPONENT);
}

// Moves the leading bit to the top.
fn normalized(x: Scaled) -> Scaled {
    let places = long_leading_zeros(x.significand) & 63u;
    return Scaled(long_shift_left(x.significand, places), x.exponent - i32(places));
}

// The nearest float, ties to even. Where bits were cut off below the significand, its lowest bit must
// be set, and lie at least two places below the last that is kept.
fn round_and_pack(negative: bool, value: Scaled) -> Bits {
    let x = normalized(value);
    let last_place = max(x.exponent + i32(63u - FRACTION_BITS), LEAST_EXPONENT);
    let quarters = long_shift_right_sticky(x.significand, u32(last_place - x.exponent - 2));
    @if(TO_ODD) let up = (quarters.x | (quarters.x >> 1u)) & ~(quarters.x >> 2u) & 1u;
    @else let up = (quarters.x >> 1u) & (quarters.x | (quarters.x >> 2u)) & 1u;
    // The leading bit, and any carry out of it, spill into the exponent field.
    let field = long_shift_left(vec2(u32(last_place - LEAST_EXPONENT), 0u), FRACTION_BITS);
    let rounded = from_long(wr_add_u64(field | vec2(up, 0u), long_shift_right(quarters, 2u)));
    let magnitude = select(rounded, INFINITY, last_place > GREATEST_EXPONENT);
    return select(magnitude, Bits(), long_is_zero(x.significand)) | select(Bits(), TOP_BIT, negative);
}

// The first 128 bits of a magnitude, from its leading bit on. The lowest is set if any were cut off.
struct Leading {
    high: Scaled,
    low: vec2<u32>,
}

// From four words, low first, whose lowest bit is worth 2^`exponent`, and the word `below` them. `cut_off` says
// that set bits lie further down. The top word is zero only if all are.
fn leading_bits(words: vec4<u32>, below: u32, cut_off: bool, exponent: i32) -> Leading {
    let by = countLeadingZeros(words.w) & 31u;
    let moved = (words << vec4(by)) | ((vec4(below, words.xyz) >> vec4(1u)) >> vec4(31u - by));
    let sticky = u32(cut_off | ((below << by) != 0u));
    return Leading(Scaled(moved.zw, exponent + 64 - i32(by)), vec2(moved.x | sticky, moved.y));
}

fn round_leading(negative: bool, x: Leading) -> Bits {
    let sticky = vec2(u32(!long_is_zero(x.low)), 0u);
    return round_and_pack(negative, Scaled(x.high.significand | sticky, x.high.exponent));
}

// A number divided by a count. NaN for a count of zero.
fn divide(negative: bool, dividend: Leading, count: vec2<u32>) -> Bits {
    let divisor = normalized(Scaled(count, 0));

    // Long division, a bit a step. The quotient's first bit may be 0, and rounding needs two extra.
    let steps = FRACTION_BITS + 4u;
    var remainder = dividend.high.significand;
    var waiting = dividend.low;
    var spilled = false;
    var quotient = vec2(0u);
    // `wr_zero` keeps this a loop: unrolled, it can take lavapipe a minute to compile.
    for (var done = wr_zero; done < steps; done++) {
        let goes = spilled | !long_less(remainder, divisor.significand);
        remainder = select(remainder, long_subtract(remainder, divisor.significand), goes);
        quotient = long_shift_left(quotient, 1u) | vec2(u32(goes), 0u);
        spilled = remainder.y >= 0x80000000u;
        remainder = long_shift_left(remainder, 1u) | vec2(waiting.y >> 31u, 0u);
        waiting = long_shift_left(waiting, 1u);
    }
    quotient.x |= u32(spilled | !long_is_zero(remainder | waiting));

    let exponent = dividend.high.exponent - divisor.exponent - i32(steps - 1u);
    return select(round_and_pack(negative, Scaled(quotient, exponent)), NAN, long_is_zero(count));
}

// Extra bits below the last place: more than the three that rounding needs, and few enough to leave room for a carry.
const GUARD_BITS = 10u;

// IEEE 754 addition in double precision.
fn soft_add(a: Bits, b: Bits) -> Bits {
    let swap = less(magnitude_of(a), magnitude_of(b));
    let large = select(a, b, swap);
    let small = select(b, a, swap);
    let opposed = top_is_set(a ^ b);

    let x = unpack_float(large);
    let y = unpack_float(small);
    let base = long_shift_left(x.significand, GUARD_BITS);
    let addend = long_shift_right_sticky(long_shift_left(y.significand, GUARD_BITS), u32(x.exponent - y.exponent));
    let total = select(wr_add_u64(base, addend), long_subtract(base, addend), opposed);

    let cancels = same(a ^ b, TOP_BIT);
    let rounded = round_and_pack(top_is_set(large) & !cancels, Scaled(total, x.exponent - i32(GUARD_BITS)));
    return select(select(large, NAN, cancels | is_nan(large)), rounded, is_finite(large));
}

// All 128 bits of the product of two numbers of 64.
fn full_product(a: vec2<u32>, b: vec2<u32>) -> vec4<u32> {
    let straight = vec4(long_product(a.x, b.x), long_product(a.y, b.y));
    let partial = add_words(straight, vec4(0u, long_product(a.x, b.y), 0u), 0u).words;
    return add_words(partial, vec4(0u, long_product(a.y, b.x), 0u), 0u).words;
}

// IEEE 754 multiplication in double precision, of finite numbers.
fn soft_multiply(a: Bits, b: Bits) -> Bits {
    let x = normalized(unpack_float(a));
    let y = normalized(unpack_float(b));
    let product = full_product(x.significand, y.significand);
    return round_leading(top_is_set(a ^ b), Leading(Scaled(product.zw, x.exponent + y.exponent + 64), product.xy));
}
