// The number of elements, in 64 bits.
// Needs: `WORDS`, the size of an element.

fn identity() -> vec2<u32> {
    return vec2(0u);
}

fn lift(x: array<u32, WORDS>) -> vec2<u32> {
    return vec2(1u, 0u);
}

fn combine(left: vec2<u32>, right: vec2<u32>) -> vec2<u32> {
    return wr_add_u64(left, right);
}
