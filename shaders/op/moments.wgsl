// The variance or its square root, by Chan, Golub and LeVeque's merge of (count, mean, squared deviations).
// Needs: `DDOF`, `TAKE_ROOT`, float.wgsl, and single.wgsl or double.wgsl.

struct Moments {
    count: vec2<u32>,
    mean: Value,
    squares: Value,
}

fn identity() -> Moments {
    return Moments();
}

fn lift(x: Value) -> Moments {
    return Moments(vec2(1u, 0u), x, Value());
}

fn combine(left: Moments, right: Moments) -> Moments {
    let count = wr_add_u64(left.count, right.count);
    // Equal halves, the usual case, owe nothing to the accuracy of the device's division.
    let uneven = from_count(right.count) / max(from_count(count), one());
    let right_share = select(uneven, Value(0.5), all(left.count == right.count));
    let gap = minus(right.mean, left.mean);
    let shift = times(gap, right_share);
    let between = times(shift, times(gap, from_count(left.count)));
    return Moments(count, plus(left.mean, shift), plus(plus(left.squares, right.squares), between));
}

fn finish(acc: Moments) -> Bits {
    let squares = select(NAN, canonical(to_bits(acc.squares)), is_finite(to_bits(acc.mean)));
    let ddof = vec2<u32>(DDOF, 0u);
    if !long_less(ddof, acc.count) {
        return select(INFINITY, NAN, is_zero(squares) | is_nan(squares));
    }
    var spread = acc.squares / from_count(long_subtract(acc.count, ddof));
    if TAKE_ROOT {
        spread = sqrt(spread);
    }
    return select(squares, to_bits(spread), is_finite(squares) & !is_zero(squares));
}
