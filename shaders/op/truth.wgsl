// 1 if any element is non-zero, or if every one is, and otherwise 0.
// Needs: `EVERY`, and integer.wgsl or float.wgsl.

fn identity() -> u32 {
    return u32(EVERY);
}

fn lift(x: Bits) -> u32 {
    return u32(!is_zero(x));
}

fn combine(left: u32, right: u32) -> u32 {
    return select(left | right, left & right, EVERY);
}
