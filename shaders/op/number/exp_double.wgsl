// Provides: what exp_single.wgsl does. Vulkan has neither function in double precision.
// Needs: double.wgsl.

const LEAST_POWER = -700.0;

// ln 2 in two parts. The first is short enough to be multiplied exactly.
const LN2_HIGH = 0.69314718036912381649;
const LN2_LOW = 1.90821492927058770002e-10;

// One step of Horner's rule for the Taylor series.
fn taylor_step(tail: Value, r: Value, factorial_inverse: Value) -> Value {
    return plus(times(tail, r), factorial_inverse);
}

// 2^k times e^r, with r within ln 2 / 2 of 0.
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

// Each of Newton's steps doubles the digits of the single-precision guess.
fn logarithm(x: Value) -> Value {
    return newton_step(newton_step(Value(log(max(f32(x), 1.0))), x), x);
}
