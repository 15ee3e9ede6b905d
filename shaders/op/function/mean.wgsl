// The mean, from a float sum.
// Needs: divide.wgsl.

fn then(sum: Bits, at: WrPosition) -> Bits {
    let mean = divide(top_is_set(sum), Leading(normalized(unpack_float(sum)), vec2(0u)), at.count);
    return select(canonical(sum), mean, is_finite(sum));
}
