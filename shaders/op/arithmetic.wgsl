// Sums and products, and the maps before them.

import op::bits::{Bits, is_finite, is_zero};
import op::value::{Value, one, plus, rounding_error, times, to_bits};

fn sum_identity() -> Value {
    return Value();
}

fn sum_combine(left: Value, right: Value) -> Value {
    return plus(left, right);
}

// The product of integers. That of floats is in product.wgsl.
fn product_identity() -> Value {
    return one();
}

fn product_combine(left: Value, right: Value) -> Value {
    return times(left, right);
}

// An element times itself.
fn square(x: Value) -> Value {
    return times(x, x);
}

// The product of a pair.
fn multiply(pair: array<Value, 2>) -> Value {
    return times(pair[0], pair[1]);
}

// The tree sum, with a second float that gathers what each of its additions lost.
struct TwoFloats {
    sum: Value,
    lost: Value,
}

fn compensated_identity() -> TwoFloats {
    return TwoFloats();
}

fn compensated_lift(x: Value) -> TwoFloats {
    return TwoFloats(x, Value());
}

fn compensated_combine(left: TwoFloats, right: TwoFloats) -> TwoFloats {
    let sum = plus(left.sum, right.sum);
    return TwoFloats(sum, plus(plus(left.lost, right.lost), rounding_error(left.sum, right.sum, sum)));
}

fn compensated_finish(acc: TwoFloats) -> Bits {
    let sum = to_bits(acc.sum);
    let lost = to_bits(acc.lost);
    return select(sum, to_bits(plus(acc.sum, acc.lost)), is_finite(sum) & is_finite(lost) & !is_zero(lost));
}
