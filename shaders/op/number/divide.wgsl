// Provides: a float divided by a count and rounded once, in integers alone.
// Needs: round.wgsl.

fn divide(sum: Bits, count: vec2<u32>) -> Bits {
    let dividend = normalized(unpack_float(sum));
    let divisor = normalized(Scaled(count, 0));

    // Long division, a bit a step. The quotient's first bit may be 0, and rounding needs two extra.
    let steps = FRACTION_BITS + 4u;
    var remainder = dividend.significand;
    var spilled = false;
    var quotient = vec2(0u);
    // `wr_zero` keeps this a loop: unrolled, it can take lavapipe a minute to compile.
    for (var done = wr_zero; done < steps; done++) {
        let goes = spilled | !long_less(remainder, divisor.significand);
        remainder = select(remainder, long_subtract(remainder, divisor.significand), goes);
        quotient = long_shift_left(quotient, 1u) | vec2(u32(goes), 0u);
        spilled = remainder.y >= 0x80000000u;
        remainder = long_shift_left(remainder, 1u);
    }
    quotient.x |= u32(spilled | !long_is_zero(remainder));

    let exponent = dividend.exponent - divisor.exponent - i32(steps - 1u);
    let rounded = round_and_pack(top_is_set(sum), Scaled(quotient, exponent));
    return select(select(canonical(sum), rounded, is_finite(sum)), NAN, long_is_zero(count));
}
