// The public helpers for operators that use f64.
// Needs: a device with f64, and one of the files that define `wr_f64_from_bits` and `wr_f64_to_bits`.

// As `wr_pin`.
fn wr_pin_f64(x: f64) -> f64 {
    return wr_f64_from_bits(wr_f64_to_bits(x) ^ vec2(wr_zero));
}
