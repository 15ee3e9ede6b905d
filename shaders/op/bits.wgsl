// A number of one or two words as `Bits`, low word first: its order, sign and kind, with no float instruction.

import helpers::wr_add_u64;
import op::long::{long_less, long_product};

override WORDS: u32;
override FLOAT: bool;
override SIGNED: bool;

const LONG = WORDS == 2u;

@if(LONG) alias Bits = vec2<u32>;
@else alias Bits = u32;

@if(LONG) const TOP_BIT = vec2(0u, 0x80000000u);
@else const TOP_BIT = 0x80000000u;
@if(LONG) const LOWEST_BIT = vec2(1u, 0u);
@else const LOWEST_BIT = 1u;

// IEEE 754 single or double precision. The exponents are those of the least subnormal, and of the greatest finite
// value's last place.
const FRACTION_BITS = select(23u, 52u, LONG);
const LEAST_EXPONENT = select(-149i, -1074i, LONG);
const GREATEST_EXPONENT = select(104i, 971i, LONG);
@if(LONG) const INFINITY = vec2(0u, 0x7ff00000u);
@else const INFINITY = 0x7f800000u;
@if(LONG) const NAN = vec2(0u, 0x7ff80000u);
@else const NAN = 0x7fc00000u;

fn top_word(x: Bits) -> u32 {
    @if(LONG) return x.y;
    @else return x;
}

// All ones if the top bit is set, and otherwise zero.
fn top_mask(x: Bits) -> Bits {
    return Bits(u32(i32(top_word(x)) >> 31u));
}

fn top_is_set(x: Bits) -> bool {
    return top_word(x) >= 0x80000000u;
}

fn same(a: Bits, b: Bits) -> bool {
    @if(LONG) return all(a == b);
    @else return a == b;
}

// This and the next five treat `Bits` as unsigned integers.
fn less(a: Bits, b: Bits) -> bool {
    @if(LONG) return long_less(a, b);
    @else return a < b;
}

fn lesser(a: Bits, b: Bits) -> Bits {
    @if(LONG) return select(b, a, less(a, b));
    @else return min(a, b);
}

fn greater(a: Bits, b: Bits) -> Bits {
    @if(LONG) return select(a, b, less(a, b));
    @else return max(a, b);
}

fn wrapping_add(a: Bits, b: Bits) -> Bits {
    @if(LONG) return wr_add_u64(a, b);
    @else return a + b;
}

fn wrapping_multiply(a: Bits, b: Bits) -> Bits {
    @if(LONG) return long_product(a.x, b.x) + vec2(0u, a.x * b.y + a.y * b.x);
    @else return a * b;
}

fn product_overflows(a: Bits, b: Bits) -> bool {
    @if(!LONG) return long_product(a, b).y != 0u;
    @else {
        // Unless both high words are set, one of the two cross terms is zero.
        let middle = long_product(a.y | b.y, select(a.x, b.x, a.y != 0u));
        return (min(a.y, b.y) != 0u) | (middle.y != 0u) | (long_product(a.x, b.x).y > ~middle.x);
    }
}

// Extends with `fill`, which is zero or all ones.
fn to_long(x: Bits, fill: u32) -> vec2<u32> {
    @if(LONG) return x;
    @else return vec2(x, fill);
}

fn from_long(x: vec2<u32>) -> Bits {
    @if(LONG) return x;
    @else return x.x;
}

// This and the next two are for integers.
fn is_negative(x: Bits) -> bool {
    return SIGNED & top_is_set(x);
}

// The word that sign-extends it.
fn fill_of(x: Bits) -> u32 {
    return select(0u, 0xffffffffu, is_negative(x));
}

fn negated_if(x: Bits, negate: bool) -> Bits {
    return select(x, wrapping_add(~x, LOWEST_BIT), negate);
}

// The absolute value. An integer's is unsigned, so the least one's fits.
fn magnitude_of(x: Bits) -> Bits {
    @if(FLOAT) return x & ~TOP_BIT;
    @else return negated_if(x, is_negative(x));
}

fn is_nan(x: Bits) -> bool {
    @if(FLOAT) return less(INFINITY, magnitude_of(x));
    @else return false;
}

fn is_finite(x: Bits) -> bool {
    return less(magnitude_of(x), INFINITY);
}

fn is_zero(x: Bits) -> bool {
    @if(FLOAT) return same(magnitude_of(x), Bits());
    @else return same(x, Bits());
}

// Unsigned keys that sort as the values do. -0 sorts below 0, and NaNs outside the infinities.
fn to_key(x: Bits) -> Bits {
    @if(FLOAT) return x ^ (top_mask(x) | TOP_BIT);
    @else return x ^ select(Bits(), TOP_BIT, SIGNED);
}

fn from_key(key: Bits) -> Bits {
    @if(FLOAT) return key ^ (top_mask(~key) | TOP_BIT);
    @else return to_key(key);
}

// The key of the least value. Its complement is that of the greatest.
fn least_key() -> Bits {
    @if(FLOAT) return to_key(INFINITY | TOP_BIT);
    @else return Bits();
}

// Gives all NaNs the same bits.
fn canonical(x: Bits) -> Bits {
    @if(FLOAT) return select(x, NAN, is_nan(x));
    @else return x;
}
