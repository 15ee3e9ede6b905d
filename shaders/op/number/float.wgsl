// Provides: what integer.wgsl does, for a float's bits and with no float instruction.
// Needs: bits32.wgsl and binary32.wgsl, or bits64.wgsl and binary64.wgsl.

fn magnitude_of(x: Bits) -> Bits {
    return x & ~TOP_BIT;
}

fn is_nan(x: Bits) -> bool {
    return less(INFINITY, magnitude_of(x));
}

fn is_finite(x: Bits) -> bool {
    return less(magnitude_of(x), INFINITY);
}

fn is_zero(x: Bits) -> bool {
    return same(magnitude_of(x), Bits());
}

// -0 sorts below 0, and NaNs outside the infinities.
fn to_key(x: Bits) -> Bits {
    return x ^ (top_mask(x) | TOP_BIT);
}

fn from_key(key: Bits) -> Bits {
    return key ^ (top_mask(~key) | TOP_BIT);
}

fn least_key() -> Bits {
    return to_key(INFINITY | TOP_BIT);
}

fn canonical(x: Bits) -> Bits {
    return select(x, NAN, is_nan(x));
}
