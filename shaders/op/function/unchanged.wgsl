// A result as it is.
// Needs: `Bits`.

fn then(x: Bits) -> Bits {
    return x;
}
