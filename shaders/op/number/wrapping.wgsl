// Provides: `Value` for an integer, with wrapping arithmetic, which is the same for both signs.
// Needs: bits32.wgsl or bits64.wgsl.

alias Value = Bits;

fn one() -> Value {
    return LOWEST_BIT;
}

fn plus(a: Value, b: Value) -> Value {
    return wrapping_add(a, b);
}

fn times(a: Value, b: Value) -> Value {
    return wrapping_multiply(a, b);
}
