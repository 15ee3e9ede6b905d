// Bitwise operators, truth and the count.

import helpers::wr_add_u64;
import op::bits::{Bits, is_zero};

fn and_identity() -> Bits {
    return ~Bits();
}

fn and_combine(left: Bits, right: Bits) -> Bits {
    return left & right;
}

fn or_identity() -> Bits {
    return Bits();
}

fn or_combine(left: Bits, right: Bits) -> Bits {
    return left | right;
}

fn xor_identity() -> Bits {
    return Bits();
}

fn xor_combine(left: Bits, right: Bits) -> Bits {
    return left ^ right;
}

override EVERY: bool;

// 1 if any element is non-zero, or if every one is, and otherwise 0.
fn truth_identity() -> u32 {
    return u32(EVERY);
}

fn truth_lift(x: Bits) -> u32 {
    return u32(!is_zero(x));
}

fn truth_combine(left: u32, right: u32) -> u32 {
    return select(left | right, left & right, EVERY);
}

override ELEMENT_WORDS: u32;

// The number of elements, in 64 bits.
fn count_identity() -> vec2<u32> {
    return vec2(0u);
}

fn count_lift(x: array<u32, ELEMENT_WORDS>) -> vec2<u32> {
    return vec2(1u, 0u);
}

fn count_combine(left: vec2<u32>, right: vec2<u32>) -> vec2<u32> {
    return wr_add_u64(left, right);
}
