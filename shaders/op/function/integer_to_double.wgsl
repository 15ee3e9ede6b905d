// The nearest double to an integer. Only the addition can round.
// Needs: integer.wgsl.

fn map(x: Bits) -> f64 {
    let halves = to_long(x, select(0u, 0xffffffffu, is_negative(x)));
    let high = select(f64(halves.y), f64(i32(halves.y)), SIGNED);
    return wr_pin_f64(high * 4294967296.0 + f64(halves.x));
}
