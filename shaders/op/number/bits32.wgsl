// Provides: `Bits` for a 32-bit number, with unsigned, wrapping arithmetic. See also bits64.wgsl.
// Needs: words.wgsl.

alias Bits = u32;

const WORDS = 1;
const TOP_BIT = 0x80000000u;
const LOWEST_BIT = 1u;

// All ones if the top bit is set, and otherwise zero.
fn top_mask(x: Bits) -> Bits {
    return u32(i32(x) >> 31u);
}

fn top_is_set(x: Bits) -> bool {
    return x >= TOP_BIT;
}

fn same(a: Bits, b: Bits) -> bool {
    return a == b;
}

fn less(a: Bits, b: Bits) -> bool {
    return a < b;
}

fn lesser(a: Bits, b: Bits) -> Bits {
    return min(a, b);
}

fn greater(a: Bits, b: Bits) -> Bits {
    return max(a, b);
}

fn wrapping_add(a: Bits, b: Bits) -> Bits {
    return a + b;
}

fn wrapping_multiply(a: Bits, b: Bits) -> Bits {
    return a * b;
}

fn product_overflows(a: Bits, b: Bits) -> bool {
    return long_product(a, b).y != 0u;
}

// Extends with `fill`, which is zero or all ones.
fn to_long(x: Bits, fill: u32) -> vec2<u32> {
    return vec2(x, fill);
}

fn from_long(x: vec2<u32>) -> Bits {
    return x.x;
}
