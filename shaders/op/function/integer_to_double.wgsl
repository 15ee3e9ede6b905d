// An integer as the nearest double, and the rest. Only the first addition can round.
// Needs: integer.wgsl.

fn map(x: Bits) -> vec2<f64> {
    let halves = to_long(x, select(0u, 0xffffffffu, is_negative(x)));
    let high = wr_pin_f64(select(f64(halves.y), f64(i32(halves.y)), SIGNED) * 4294967296.0);
    let nearest = wr_pin_f64(high + f64(halves.x));
    return vec2(nearest, wr_pin_f64(f64(halves.x) - wr_pin_f64(nearest - high)));
}
