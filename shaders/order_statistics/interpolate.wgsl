// Linear interpolation for quantiles: `low + share * high - share * low`, in software floats of 256 bits. That is
// enough for the caller's one rounding to be that of the true value.
//
// The terms have at most 117 bits. So an addition loses bits only of a term that is far below the other, and sets its
// lowest bit in their place, as a sticky bit.

import op::long::{add_words, long_less};
import op::round::{Scaled, full_product, normalized};

struct Number {
    is_negative: bool,
    magnitude: Scaled,
}

// Eight words, low first.
struct Digits {
    low: vec4<u32>,
    high: vec4<u32>,
}

// `digits` times 2^`exponent`. Its leading bit is the second from the top, which leaves room for a carry.
struct Term {
    is_negative: bool,
    digits: Digits,
    exponent: i32,
}

// The exponent of zero, which is below every other.
const NO_EXPONENT = -100000;

fn either(otherwise: Digits, chosen: Digits, choose: bool) -> Digits {
    return Digits(select(otherwise.low, chosen.low, choose), select(otherwise.high, chosen.high, choose));
}

fn either_term(otherwise: Term, chosen: Term, choose: bool) -> Term {
    if choose {
        return chosen;
    }
    return otherwise;
}

fn is_nothing(words: vec4<u32>) -> bool {
    return all(words == vec4(0u));
}

// Shifts by any amount, and sets the lowest bit if anything was lost. Each `&&` here would cost SwiftShader seconds.
fn shifted_down(digits: Digits, places: u32) -> Digits {
    let by = min(places, 255u);
    var lost = ((by & 128u) != 0u) & !is_nothing(digits.low);
    var x = either(digits, Digits(digits.high, vec4(0u)), (by & 128u) != 0u);
    lost |= ((by & 64u) != 0u) & ((x.low.x | x.low.y) != 0u);
    x = either(x, Digits(vec4(x.low.zw, x.high.xy), vec4(x.high.zw, 0u, 0u)), (by & 64u) != 0u);
    lost |= ((by & 32u) != 0u) & (x.low.x != 0u);
    x = either(x, Digits(vec4(x.low.yzw, x.high.x), vec4(x.high.yzw, 0u)), (by & 32u) != 0u);
    // WGSL shifts modulo 32, so the bits that change words move in two steps.
    let down = vec4(by & 31u);
    let up = vec4(~by & 31u);
    lost |= ((x.low.x << 1u) << up.x) != 0u;
    let low = (x.low >> down) | ((vec4(x.low.yzw, x.high.x) << vec4(1u)) << up);
    return Digits(low | vec4(u32(lost), 0u, 0u, 0u), (x.high >> down) | ((vec4(x.high.yzw, 0u) << vec4(1u)) << up));
}

// Normalises `digits` times 2^`exponent`.
fn term(is_negative: bool, digits: Digits, exponent: i32) -> Term {
    let by_four = is_nothing(digits.high);
    var x = either(digits, Digits(vec4(0u), digits.low), by_four);
    let by_two = (x.high.z | x.high.w) == 0u;
    x = either(x, Digits(vec4(0u, 0u, x.low.xy), vec4(x.low.zw, x.high.xy)), by_two);
    let by_one = x.high.w == 0u;
    x = either(x, Digits(vec4(0u, x.low.xyz), vec4(x.low.w, x.high.xyz)), by_one);
    let up = vec4(countLeadingZeros(x.high.w) & 31u);
    let down = vec4(31u) - up;
    let raised = Digits(
        (x.low << up) | ((vec4(0u, x.low.xyz) >> vec4(1u)) >> down),
        (x.high << up) | ((vec4(x.low.w, x.high.xyz) >> vec4(1u)) >> down),
    );
    let places = i32(128u * u32(by_four) + 64u * u32(by_two) + 32u * u32(by_one) + up.x) - 1;
    return Term(is_negative, shifted_down(raised, 1u), select(exponent - places, NO_EXPONENT, x.high.w == 0u));
}

fn added(a: Digits, b: Digits, carry: u32) -> Digits {
    let low = add_words(a.low, b.low, carry);
    return Digits(low.words, add_words(a.high, b.high, low.carry).words);
}

fn negated_if(x: Digits, negate: bool) -> Digits {
    return added(either(x, Digits(~x.low, ~x.high), negate), Digits(), u32(negate));
}

fn plus(a: Term, b: Term) -> Term {
    let large = either_term(a, b, a.exponent < b.exponent);
    let small = either_term(b, a, a.exponent < b.exponent);
    let is_opposed = a.is_negative != b.is_negative;
    let addend = negated_if(shifted_down(small.digits, u32(large.exponent - small.exponent)), is_opposed);
    let sum = added(large.digits, addend, 0u);
    let turns_sign = is_opposed & (sum.high.w >= 0x80000000u);
    return term(large.is_negative != turns_sign, negated_if(sum, turns_sign), large.exponent);
}

fn times(is_negative: bool, a: Scaled, b: Scaled) -> Term {
    return term(is_negative, Digits(full_product(a.significand, b.significand), vec4(0u)), a.exponent + b.exponent);
}

fn is_smaller(a: Scaled, b: Scaled) -> bool {
    let x = normalized(a);
    let y = normalized(b);
    return select((x.exponent < y.exponent), long_less(x.significand, y.significand), x.exponent == y.exponent);
}

// For a share from 0 up to 1. The result has 63 bits, of which the lowest is set if any were cut off.
fn interpolate(low: Number, high: Number, share: Scaled) -> Number {
    let start = times(low.is_negative, low.magnitude, Scaled(vec2(1u, 0u), 0));
    let gained = times(high.is_negative, high.magnitude, share);
    let given_up = times(!low.is_negative, low.magnitude, share);
    // The two terms that may cancel go first, so that no lost bit can come to matter.
    let is_high_larger = is_smaller(low.magnitude, high.magnitude);
    let first = plus(gained, either_term(given_up, start, is_high_larger));
    // If those lay far apart, the smaller one alone says on which side of the larger the result is.
    let last = either_term(given_up, Term(false, Digits(), NO_EXPONENT), first.digits.low.x != 0u);
    let sum = plus(first, either_term(start, last, is_high_larger));
    let is_cut = !is_nothing(sum.digits.low) || (sum.digits.high.x | sum.digits.high.y) != 0u;
    return Number(sum.is_negative, Scaled(sum.digits.high.zw | vec2(u32(is_cut), 0u), sum.exponent + 192));
}
