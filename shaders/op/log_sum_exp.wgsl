// The logarithm of the sum of exponentials, held as `peak + log(weight)` so that nothing overflows.
// Needs: float.wgsl, and exp_single.wgsl or exp_double.wgsl.

struct Weighted {
    peak: Bits,
    // Meaningless where the peak is not finite.
    weight: Value,
}

fn identity() -> Weighted {
    return Weighted(INFINITY | TOP_BIT, Value());
}

fn lift(x: Bits) -> Weighted {
    // The canonical NaN has the greatest key.
    return Weighted(canonical(x), one());
}

fn combine(left: Weighted, right: Weighted) -> Weighted {
    let swap = less(to_key(left.peak), to_key(right.peak));
    let high = select(left.peak, right.peak, swap);
    let low = select(right.peak, left.peak, swap);
    let gap = minus(from_bits(low), from_bits(high));
    let counts = is_finite(high) & is_finite(low) & is_finite(to_bits(gap)) & (gap > LEAST_POWER);
    let factor = select(Value(), exponential(select(Value(), gap, counts)), counts);
    let lower_weight = times(select(right.weight, left.weight, swap), factor);
    return Weighted(high, plus(select(left.weight, right.weight, swap), lower_weight));
}

fn finish(acc: Weighted) -> Bits {
    return select(acc.peak, to_bits(plus(from_bits(acc.peak), logarithm(acc.weight))), is_finite(acc.peak));
}
