// The tree product of floats, with its exponent held apart so that nothing overflows or underflows on the way.

import helpers::wr_add_u64;
import op::bits::{
    Bits, FRACTION_BITS, INFINITY, LONG, TOP_BIT, canonical, is_finite, is_zero, magnitude_of, top_is_set, top_word,
};
import op::round::{round_and_pack, unpack_float};
import op::value::{TOP_WORD_OF_ONE, Value, from_bits, one, times, to_bits, top_word_of};

struct Product {
    // From 1 up to 2 in magnitude. Or else zero, an infinity or NaN, and the exponent means nothing.
    significand: Value,
    // A signed number of 64 bits, since a few million factors can pass 32.
    exponent_low: u32,
    exponent_high: u32,
}

const FIELD_SHIFT = FRACTION_BITS % 32u;
const BIAS = TOP_WORD_OF_ONE >> FIELD_SHIFT;
const FRACTION = ~(INFINITY | TOP_BIT);
@if(LONG) const ONE = vec2(0u, TOP_WORD_OF_ONE);
@else const ONE = TOP_WORD_OF_ONE;
// Beyond this exponent every product is infinite, and below its negative zero.
const OUT_OF_RANGE = 4096;

fn identity() -> Product {
    return Product(one(), 0u, 0u);
}

fn lift(x: Bits) -> Product {
    // A device may flush a subnormal. So give it the exponent of 1.0 and subtract 1.0, which normalises it exactly.
    let is_subnormal = top_word(x & INFINITY) == 0u;
    let normal = select(magnitude_of(x), to_bits(from_bits(magnitude_of(x) | ONE) - one()) & ~TOP_BIT, is_subnormal);
    let field = top_word(normal) >> FIELD_SHIFT;
    let exponent = i32(field) - select(i32(BIAS), 2 * i32(BIAS) - 1, is_subnormal);
    let significand = select(x, (normal & FRACTION) | ONE | (x & TOP_BIT), field - 1u < 2u * BIAS);
    return Product(from_bits(significand), u32(exponent), u32(exponent >> 31u));
}

fn exponent_of(acc: Product) -> vec2<u32> {
    return vec2(acc.exponent_low, acc.exponent_high);
}

fn combine(left: Product, right: Product) -> Product {
    let product = times(left.significand, right.significand);
    // The top bit of its exponent field says that it has reached 2.
    let carry = (top_word_of(product) >> 30u) & 1u;
    let exponent = wr_add_u64(wr_add_u64(exponent_of(left), exponent_of(right)), vec2(carry, 0u));
    return Product(product * select(one(), Value(0.5), carry == 1u), exponent.x, exponent.y);
}

fn finish(acc: Product) -> Bits {
    let low = i32(acc.exponent_low);
    let high = i32(acc.exponent_high);
    let exponent = select(select(OUT_OF_RANGE, -OUT_OF_RANGE, high < 0), low, high == (low >> 31u));
    let significand = to_bits(acc.significand);
    var magnitude = unpack_float(significand);
    magnitude.exponent += clamp(exponent, -OUT_OF_RANGE, OUT_OF_RANGE);
    let rounded = round_and_pack(top_is_set(significand), magnitude);
    return select(canonical(significand), rounded, is_finite(significand) & !is_zero(significand));
}
