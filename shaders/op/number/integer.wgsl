// Provides: the order, sign and truth of an integer's bits. float.wgsl does the same for a float.
// Needs: `SIGNED`, and bits32.wgsl or bits64.wgsl.

fn is_negative(x: Bits) -> bool {
    return SIGNED & top_is_set(x);
}

fn is_nan(x: Bits) -> bool {
    return false;
}

fn negated_if(x: Bits, negate: bool) -> Bits {
    return select(x, wrapping_add(~x, LOWEST_BIT), negate);
}

// As an unsigned number.
fn magnitude_of(x: Bits) -> Bits {
    return negated_if(x, is_negative(x));
}

fn is_zero(x: Bits) -> bool {
    return same(x, Bits());
}

// Unsigned keys that sort as the values do.
fn to_key(x: Bits) -> Bits {
    return x ^ select(Bits(), TOP_BIT, SIGNED);
}

fn from_key(key: Bits) -> Bits {
    return to_key(key);
}

// The key of the least value. Its complement is that of the greatest.
fn least_key() -> Bits {
    return Bits();
}

// Gives all NaNs the same bits.
fn canonical(x: Bits) -> Bits {
    return x;
}
