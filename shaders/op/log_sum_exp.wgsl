// The logarithm of the sum of exponentials, held as `peak + log(weight)` so that nothing overflows.

import helpers::wr_pin;
import op::bits::{Bits, FRACTION_BITS, INFINITY, LONG, TOP_BIT, canonical, is_finite, less, to_key};
import op::value::{Value, from_bits, minus, one, plus, times, to_bits};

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

// `exponential` takes arguments from this up to 0.
@if(LONG) const LEAST_POWER = -700.0;
@else const LEAST_POWER = -87.0;

// ln 2 in two parts. The first is short enough to be multiplied exactly.
const LN2_HIGH = 0.69314718036912381649;
const LN2_LOW = 1.90821492927058770002e-10;

// One step of Horner's rule for the Taylor series.
fn taylor_step(tail: Value, r: Value, factorial_inverse: Value) -> Value {
    return plus(times(tail, r), factorial_inverse);
}

@if(!LONG)
fn exponential(x: Value) -> Value {
    return wr_pin(exp(x));
}

// Vulkan has neither function in double precision. This is 2^k times e^r, with r within ln 2 / 2 of 0.
@else
fn exponential(x: Value) -> Value {
    let k = i32(wr_pin(f32(x) * 1.442695) - 0.5);
    let r = minus(minus(x, times(Value(k), LN2_HIGH)), times(Value(k), LN2_LOW));
    var series = taylor_step(1.0 / 6227020800.0, r, 1.0 / 479001600.0);
    series = taylor_step(series, r, 1.0 / 39916800.0);
    series = taylor_step(series, r, 1.0 / 3628800.0);
    series = taylor_step(series, r, 1.0 / 362880.0);
    series = taylor_step(series, r, 1.0 / 40320.0);
    series = taylor_step(series, r, 1.0 / 5040.0);
    series = taylor_step(series, r, 1.0 / 720.0);
    series = taylor_step(series, r, 1.0 / 120.0);
    series = taylor_step(series, r, 1.0 / 24.0);
    series = taylor_step(series, r, 1.0 / 6.0);
    series = taylor_step(series, r, 0.5);
    series = taylor_step(series, r, 1.0);
    series = taylor_step(series, r, 1.0);
    return times(series, from_bits(vec2(0u, u32(k + 1023) << (FRACTION_BITS - 32u))));
}

fn newton_step(y: Value, x: Value) -> Value {
    return plus(y, minus(times(x, exponential(-y)), one()));
}

// For `x` of at least 1.
@if(!LONG)
fn logarithm(x: Value) -> Value {
    return wr_pin(log(x));
}

// Each of Newton's steps doubles the digits of the single-precision guess.
@else
fn logarithm(x: Value) -> Value {
    return newton_step(newton_step(Value(log(max(f32(x), 1.0))), x), x);
}
