// Keeps every element but NaN.
// Needs: float.wgsl.

fn keep(x: Bits) -> bool {
    return !is_nan(x);
}
