// Provides: a float's bits taken apart, and put together again with one rounding, in integers alone.
// Needs: float.wgsl.

// A magnitude of `significand` times 2^`exponent`.
struct Scaled {
    significand: vec2<u32>,
    exponent: i32,
}

// For a finite `x`.
fn unpack_float(x: Bits) -> Scaled {
    let bits = to_long(magnitude_of(x), 0u);
    let binade = max(long_shift_right(bits, FRACTION_BITS).x, 1u) - 1u;
    return Scaled(long_subtract(bits, long_shift_left(vec2(binade, 0u), FRACTION_BITS)), i32(binade) + LEAST_EXPONENT);
}

// Moves the leading bit to the top.
fn normalized(x: Scaled) -> Scaled {
    let places = long_leading_zeros(x.significand) & 63u;
    return Scaled(long_shift_left(x.significand, places), x.exponent - i32(places));
}

// The nearest float, ties to even. Where bits were cut off below the significand, its lowest bit must
// be set, and lie at least two places below the last that is kept.
fn round_and_pack(negative: bool, value: Scaled) -> Bits {
    let x = normalized(value);
    let last_place = max(x.exponent + i32(63u - FRACTION_BITS), LEAST_EXPONENT);
    let quarters = long_shift_right_sticky(x.significand, u32(last_place - x.exponent - 2));
    let up = (quarters.x >> 1u) & (quarters.x | (quarters.x >> 2u)) & 1u;
    // The leading bit, and any carry out of it, spill into the exponent field.
    let field = long_shift_left(vec2(u32(last_place - LEAST_EXPONENT), 0u), FRACTION_BITS);
    let rounded = from_long(wr_add_u64(field | vec2(up, 0u), long_shift_right(quarters, 2u)));
    let magnitude = select(rounded, INFINITY, last_place > GREATEST_EXPONENT);
    return select(magnitude, Bits(), long_is_zero(x.significand)) | select(Bits(), TOP_BIT, negative);
}

// The first 128 bits of a magnitude, from its leading bit on. The lowest is set if any were cut off.
struct Leading {
    high: Scaled,
    low: vec2<u32>,
}

// From four words, low first, whose lowest bit is worth 2^`exponent`, and the word `below` them. `cut_off` says
// that set bits lie further down. The top word is zero only if all are.
fn leading_bits(words: vec4<u32>, below: u32, cut_off: bool, exponent: i32) -> Leading {
    let by = countLeadingZeros(words.w) & 31u;
    let moved = (words << vec4(by)) | ((vec4(below, words.xyz) >> vec4(1u)) >> vec4(31u - by));
    let sticky = u32(cut_off | ((below << by) != 0u));
    return Leading(Scaled(moved.zw, exponent + 64 - i32(by)), vec2(moved.x | sticky, moved.y));
}

fn round_leading(negative: bool, x: Leading) -> Bits {
    let sticky = vec2(u32(!long_is_zero(x.low)), 0u);
    return round_and_pack(negative, Scaled(x.high.significand | sticky, x.high.exponent));
}
