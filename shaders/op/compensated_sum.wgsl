// The tree sum, with a second float that gathers what each of its additions lost.
// Needs: float.wgsl, and single.wgsl or double.wgsl.

struct TwoFloats {
    sum: Value,
    lost: Value,
}

fn identity() -> TwoFloats {
    return TwoFloats();
}

fn lift(x: Value) -> TwoFloats {
    return TwoFloats(x, Value());
}

// Knuth's TwoSum. Only the pins in `plus` and `minus` keep a compiler from simplifying `lost` to 0.
fn combine(left: TwoFloats, right: TwoFloats) -> TwoFloats {
    let sum = plus(left.sum, right.sum);
    let right_share = minus(sum, left.sum);
    let lost = plus(minus(left.sum, minus(sum, right_share)), minus(right.sum, right_share));
    return TwoFloats(sum, plus(plus(left.lost, right.lost), lost));
}

fn finish(acc: TwoFloats) -> Bits {
    let sum = to_bits(acc.sum);
    let lost = to_bits(acc.lost);
    return select(sum, to_bits(plus(acc.sum, acc.lost)), is_finite(sum) & is_finite(lost) & !is_zero(lost));
}
