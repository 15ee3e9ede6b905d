// The greatest magnitude. As unsigned bits, a float's magnitudes sort in order, with NaN on top.
// Needs: integer.wgsl or float.wgsl.

fn identity() -> Bits {
    return Bits();
}

fn lift(x: Bits) -> Bits {
    return magnitude_of(x);
}

fn combine(left: Bits, right: Bits) -> Bits {
    return greater(left, right);
}

fn finish(magnitude: Bits) -> Bits {
    return canonical(magnitude);
}
