// Unsigned keys that sort as numbers do, with -0 equal to 0 and every NaN alike. The sign, the format of a
// float and the direction are parameters, so one pipeline serves them all.

import params::params;
import sizes::NONE;

// Without it, no float logic runs.
override FLOAT_KEYS: bool = true;

const TOP = 0x80000000u;

// The key, low word first, of a number whose bits begin at the top of `high`. It flips the sign bit of a signed type,
// all bits of a negative float, and all again for a descending order.
@if(!FLOAT_KEYS)
fn order_key(high: u32, low: u32) -> vec2<u32> {
    return vec2(low, high ^ params.order.sign) ^ vec2(params.order.reversal);
}

@else
fn order_key(high: u32, low: u32) -> vec2<u32> {
    let is_float = params.order.infinity != NONE;
    let magnitude = high & ~TOP;
    let is_zero = is_float & ((magnitude | low) == 0u);
    let is_negative = is_float & (high >= TOP) & !is_zero;
    let flip = select(0u, NONE, is_negative) ^ params.order.reversal;
    let key = vec2(low, select(high, 0u, is_zero) ^ select(params.order.sign, 0u, is_negative)) ^ vec2(flip);
    return select(key, vec2(params.order.nan), magnitude + u32(low != 0u) > params.order.infinity);
}

// The number behind an ascending key, with its low word first.
fn number_of(key: vec2<u32>) -> vec2<u32> {
    return select(vec2(key.x, key.y ^ params.order.sign), ~key, params.order.infinity != NONE && key.y < TOP);
}
