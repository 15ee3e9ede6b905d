// Composes maps `y -> scale * y + shift` modulo 2^32. Any grouping gives the same bits, while a lost, doubled
// or swapped element changes them. Scales are odd, so that no map forgets what came before it.

fn identity() -> vec2<u32> {
    return vec2(1u, 0u);
}

fn lift(x: u32) -> vec2<u32> {
    return vec2(x | 1u, x >> 7u);
}

fn combine(left: vec2<u32>, right: vec2<u32>) -> vec2<u32> {
    return vec2(left.x * right.x, left.y * right.x + right.y);
}
