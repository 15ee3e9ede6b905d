// Provides: `exponential` from `LEAST_POWER` to 0, and `logarithm` from 1 up.
// Needs: single.wgsl.

const LEAST_POWER = -87.0;

fn exponential(x: Value) -> Value {
    return wr_pin(exp(x));
}

fn logarithm(x: Value) -> Value {
    return wr_pin(log(x));
}
