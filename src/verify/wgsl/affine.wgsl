// Composes float maps `y -> scale * y + shift` as a user's operator would, with every rounding pinned.

fn identity() -> vec2<f32> {
    return vec2(1.0, 0.0);
}

fn combine(left: vec2<f32>, right: vec2<f32>) -> vec2<f32> {
    return vec2(wr_pin(left.x * right.x), wr_pin(wr_pin(left.y * right.x) + right.y));
}
