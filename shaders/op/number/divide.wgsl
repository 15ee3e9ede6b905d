// Provides: a number divided by a count and rounded once, in integers alone.
// Needs: round.wgsl.

// NaN for a count of zero.
fn divide(negative: bool, dividend: Leading, count: vec2<u32>) -> Bits {
    let divisor = normalized(Scaled(count, 0));

    // Long division, a bit a step. The quotient's first bit may be 0, and rounding needs two extra.
    let steps = FRACTION_BITS + 4u;
    var remainder = dividend.high.significand;
    var waiting = dividend.low;
    var spilled = false;
    var quotient = vec2(0u);
    // `wr_zero` keeps this a loop: unrolled, it can take lavapipe a minute to compile.
    for (var done = wr_zero; done < steps; done++) {
        let goes = spilled | !long_less(remainder, divisor.significand);
        remainder = select(remainder, long_subtract(remainder, divisor.significand), goes);
        quotient = long_shift_left(quotient, 1u) | vec2(u32(goes), 0u);
        spilled = remainder.y >= 0x80000000u;
        remainder = long_shift_left(remainder, 1u) | vec2(waiting.y >> 31u, 0u);
        waiting = long_shift_left(waiting, 1u);
    }
    quotient.x |= u32(spilled | !long_is_zero(remainder | waiting));

    let exponent = dividend.high.exponent - divisor.exponent - i32(steps - 1u);
    return select(round_and_pack(negative, Scaled(quotient, exponent)), NAN, long_is_zero(count));
}
