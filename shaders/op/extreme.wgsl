// The least value, or the greatest. The accumulator is an unsigned key, with NaN at the winning end.
// Needs: `GREATEST`, and integer.wgsl or float.wgsl.

fn identity() -> Bits {
    return select(~least_key(), least_key(), GREATEST);
}

fn lift(x: Bits) -> Bits {
    return select(to_key(x), select(Bits(), ~Bits(), GREATEST), is_nan(x));
}

fn combine(left: Bits, right: Bits) -> Bits {
    return select(lesser(left, right), greater(left, right), GREATEST);
}

fn finish(key: Bits) -> Bits {
    return canonical(from_key(key));
}
