// Between f32 and the two floats of 16 bits, in integers alone. `unpack2x16float` and its inverse may flush subnormals,
// need not keep infinities, and may round either way.

import sizes::beyond;

fn widen_f16(bits: u32) -> u32 {
    let magnitude = bits & 0x7fffu;
    let normalise = beyond(countLeadingZeros(magnitude), 21u);
    let exponent = select(112u - normalise, 224u, magnitude >= 0x7c00u);
    let wide = ((magnitude << normalise) << 13u) + (exponent << 23u);
    return select(wide, 0u, magnitude == 0u) | ((bits & 0x8000u) << 16u);
}

// Drops the low `bits` of a number below 2^31, ties to even.
fn to_nearest(value: u32, bits: u32) -> u32 {
    return (value + (1u << (bits - 1u)) - 1u + ((value >> bits) & 1u)) >> bits;
}

fn narrow_to_f16(single: u32) -> u32 {
    const LEAST_NORMAL = 113u;
    let magnitude = single & 0x7fffffffu;
    let below = beyond(LEAST_NORMAL, magnitude >> 23u);
    let value = select(magnitude - ((LEAST_NORMAL - 1u) << 23u), (magnitude & 0x7fffffu) | 0x800000u, below > 0u);
    let rounded = min(to_nearest(value, min(13u + below, 31u)), 0x7c00u) | ((single >> 16u) & 0x8000u);
    return select(rounded, 0x7e00u, magnitude > 0x7f800000u);
}

fn narrow_to_bf16(single: u32) -> u32 {
    let magnitude = single & 0x7fffffffu;
    return select(to_nearest(magnitude, 16u) | ((single >> 16u) & 0x8000u), 0x7fc0u, magnitude > 0x7f800000u);
}

// An f64 as an f32 whose last bit is set if any were lost. That rounds to 16 bits just as the f64 would.
fn single_to_odd(double: vec2<u32>) -> u32 {
    const LEAST_NORMAL = 897u;
    let exponent = (double.y >> 20u) & 0x7ffu;
    let fraction = ((double.y & 0xfffffu) << 3u) | (double.x >> 29u) | u32((double.x << 3u) != 0u);
    let below = min(beyond(LEAST_NORMAL, exponent), 31u);
    let significand = fraction | 0x800000u;
    let kept = (significand >> below) | u32(((significand >> below) << below) != significand);
    let finite = kept + (beyond(exponent, LEAST_NORMAL) << 23u);
    let special = 0x7f800000u | select(0u, fraction, exponent == 0x7ffu);
    return select(finite, special, exponent >= LEAST_NORMAL + 254u) | (double.y & 0x80000000u);
}
