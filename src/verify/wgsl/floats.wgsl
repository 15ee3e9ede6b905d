// Tries the device's float arithmetic on operands that the compiler cannot see.
// Its input is one element, and the experiments are its `finish`.

struct Operands {
    subnormal: f32,
    nan: f32,
    // 1, and the distance from there to the next float.
    one: f32,
    ulp: f32,
    // Each is there twice, so that pinned and loose arithmetic have no term in common.
    large: array<f32, 2>,
    root: array<f32, 2>,
    square: f32,
}

fn identity() -> Operands {
    return Operands();
}

fn combine(left: Operands, right: Operands) -> Operands {
    return left;
}

fn finish(x: Operands) -> array<f32, 12> {
    let half = wr_pin(0.5 * x.ulp);
    return array(
        wr_pin(x.subnormal + wr_pin(x.subnormal)),
        wr_pin(x.nan + x.one),
        f32(x.nan != x.nan),
        max(x.nan, x.one),
        // Two ties and two sums that are none: only rounding to nearest even gets all four right.
        wr_pin(x.one + half),
        wr_pin(wr_pin(x.one + x.ulp) + half),
        wr_pin(x.one + wr_pin(0.75 * x.ulp)),
        wr_pin(-x.one - wr_pin(0.25 * x.ulp)),
        // As written, these four are all 0.
        (x.large[0] + x.one) - x.large[0],
        x.root[0] * x.root[0] - x.square,
        wr_pin(x.large[1] + x.one) - x.large[1],
        wr_pin(x.root[1] * x.root[1]) - x.square,
    );
}
