// Provides: what bits32.wgsl does, for a 64-bit number held low word first.
// Needs: words.wgsl.

alias Bits = vec2<u32>;

const WORDS = 2;
const TOP_BIT = vec2(0u, 0x80000000u);
const LOWEST_BIT = vec2(1u, 0u);

fn top_mask(x: Bits) -> Bits {
    return vec2(u32(i32(x.y) >> 31u));
}

fn top_is_set(x: Bits) -> bool {
    return x.y >= 0x80000000u;
}

fn same(a: Bits, b: Bits) -> bool {
    return all(a == b);
}

fn less(a: Bits, b: Bits) -> bool {
    return long_less(a, b);
}

fn lesser(a: Bits, b: Bits) -> Bits {
    return select(b, a, less(a, b));
}

fn greater(a: Bits, b: Bits) -> Bits {
    return select(a, b, less(a, b));
}

fn wrapping_add(a: Bits, b: Bits) -> Bits {
    return wr_add_u64(a, b);
}

fn wrapping_multiply(a: Bits, b: Bits) -> Bits {
    return long_product(a.x, b.x) + vec2(0u, a.x * b.y + a.y * b.x);
}

fn product_overflows(a: Bits, b: Bits) -> bool {
    // Unless both high words are set, one of the two cross terms is zero.
    let middle = long_product(a.y | b.y, select(a.x, b.x, a.y != 0u));
    return (min(a.y, b.y) != 0u) | (middle.y != 0u) | (long_product(a.x, b.x).y > ~middle.x);
}

fn to_long(x: Bits, fill: u32) -> vec2<u32> {
    return x;
}

fn from_long(x: vec2<u32>) -> Bits {
    return x;
}
