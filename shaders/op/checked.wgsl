// Integer sums and products that say whether they fit.

import helpers::wr_has_wrapped;
import op::bits::{
    Bits, LOWEST_BIT, WORDS, fill_of, from_long, is_negative, is_zero, magnitude_of, negated_if, product_overflows,
    to_long, wrapping_multiply,
};
import op::long::add_words;

// The layout of Rust's `Checked`: a value's words, then an overflow flag.
alias CheckedWords = array<u32, WORDS + 1>;

fn checked(value: Bits, overflowed: bool) -> CheckedWords {
    let halves = to_long(value, 0u);
    var words: CheckedWords;
    words[0] = halves.x;
    words[1] = halves.y;
    words[WORDS] = u32(overflowed);
    return words;
}

// A checked number of one word as a plain one. If it does not fit, the host layer gives an error.
fn fitting(number: CheckedWords) -> u32 {
    wr_has_wrapped = wr_has_wrapped | (number[WORDS] != 0u);
    return number[0];
}

// The sum of integers in 128 bits, which no input can overflow.
fn long_sum_identity() -> vec4<u32> {
    return vec4(0u);
}

fn long_sum_lift(x: Bits) -> vec4<u32> {
    let fill = fill_of(x);
    return vec4(to_long(x, fill), fill, fill);
}

fn long_sum_combine(left: vec4<u32>, right: vec4<u32>) -> vec4<u32> {
    return add_words(left, right, 0u).words;
}

// A 128-bit sum cut down to `Bits`, and whether that changed it.
fn narrow(sum: vec4<u32>) -> CheckedWords {
    let value = from_long(sum.xy);
    let fill = fill_of(value);
    return checked(value, any(sum != vec4(to_long(value, fill), fill, fill)));
}

// The product of integers, and whether it fits. Without a zero a magnitude never shrinks, so whether
// it outgrew `Bits` does not depend on the grouping.

// Each state overrides those before it.
const FITS = 0u;
const TOO_LARGE = 1u;
const HAS_ZERO = 2u;

struct Factors {
    magnitude: Bits,
    negative: u32,
    state: u32,
}

fn product_identity() -> Factors {
    return Factors(LOWEST_BIT, 0u, FITS);
}

fn product_lift(x: Bits) -> Factors {
    return Factors(magnitude_of(x), u32(is_negative(x)), select(FITS, HAS_ZERO, is_zero(x)));
}

fn product_combine(left: Factors, right: Factors) -> Factors {
    let here = select(FITS, TOO_LARGE, product_overflows(left.magnitude, right.magnitude));
    let magnitude = wrapping_multiply(left.magnitude, right.magnitude);
    return Factors(magnitude, left.negative ^ right.negative, max(here, max(left.state, right.state)));
}

fn product_finish(acc: Factors) -> CheckedWords {
    let value = negated_if(acc.magnitude, acc.negative == 1u);
    let wrong_sign = is_negative(value) != (acc.negative == 1u);
    return checked(value, (acc.state == TOO_LARGE) | ((acc.state == FITS) & wrong_sign));
}
