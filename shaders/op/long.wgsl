// Unsigned arithmetic on several words, low word first.

fn long_is_zero(x: vec2<u32>) -> bool {
    return (x.x | x.y) == 0u;
}

fn long_less(a: vec2<u32>, b: vec2<u32>) -> bool {
    return select((a.y < b.y), (a.x < b.x), a.y == b.y);
}

fn long_subtract(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return vec2(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

// 64 for zero.
fn long_leading_zeros(x: vec2<u32>) -> u32 {
    return countLeadingZeros(select(x.y, x.x, x.y == 0u)) + select(0u, 32u, x.y == 0u);
}

// For `by` under 64. WGSL shifts modulo 32, so the bits that change words move in two steps.
fn long_shift_left(x: vec2<u32>, by: u32) -> vec2<u32> {
    let moved = x << vec2(by & 31u);
    return select(vec2(moved.x, moved.y | ((x.x >> 1u) >> (~by & 31u))), vec2(0u, moved.x), by >= 32u);
}

// For `by` under 64.
fn long_shift_right(x: vec2<u32>, by: u32) -> vec2<u32> {
    let moved = x >> vec2(by & 31u);
    return select(vec2(moved.x | ((x.y << 1u) << (~by & 31u)), moved.y), vec2(moved.y, 0u), by >= 32u);
}

// Shifts by any amount, and sets the lowest bit if anything was lost.
fn long_shift_right_sticky(x: vec2<u32>, by: u32) -> vec2<u32> {
    let places = min(by, 63u);
    let kept = long_shift_right(x, places);
    return vec2(kept.x | u32(any(long_shift_left(kept, places) != x)), kept.y);
}

// All 64 bits of the product of two words.
fn long_product(a: u32, b: u32) -> vec2<u32> {
    let lower = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let upper = (a & 0xffffu) * (b >> 16u) + (lower & 0xffffu);
    return vec2(a * b, (a >> 16u) * (b >> 16u) + (lower >> 16u) + (upper >> 16u));
}

// Four words at a time, with a carry in and out.
struct Carried {
    words: vec4<u32>,
    carry: u32,
}

fn add_words(a: vec4<u32>, b: vec4<u32>, carry: u32) -> Carried {
    let sum = a + b;
    let starts = vec4<u32>(sum < a);
    let passes = vec4<u32>(sum == vec4(0xffffffffu));
    let into_y = starts.x | (passes.x & carry);
    let into_z = starts.y | (passes.y & into_y);
    let into_w = starts.z | (passes.z & into_z);
    return Carried(sum + vec4(carry, into_y, into_z, into_w), starts.w | (passes.w & into_w));
}
