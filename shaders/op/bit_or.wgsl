// The bitwise or.
// Needs: `Bits`.

fn identity() -> Bits {
    return Bits();
}

fn combine(left: Bits, right: Bits) -> Bits {
    return left | right;
}
