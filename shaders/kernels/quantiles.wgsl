// The quantiles of each line, from the keys of their targets. The arithmetic is that of doubles, done in integers, so
// it gives the same bits on every device.

import accumulator::scratch_word;
import op::bits::{Bits, INFINITY, NAN, TOP_BIT, is_finite, is_zero, less, same, top_is_set};
import op::long::{long_shift_right_sticky, long_subtract};
import op::round::{Scaled, normalized, round_and_pack, soft_add, soft_multiply, unpack_float};
import params::params;
import ranks::key::{LONG_KEYS, element_of};
import ranks::place::{HALF, LINEAR, place_of};
import ranks::state::{NANS, NUMBERS, found_key, state_of};
import sink::output;
import sizes::{NONE, WORKGROUP};
public import entry::main;
public import params::RankParams as Params;

const ONE = vec2(0u, 0x3ff00000u);
// What doubles a normal number.
const BINADE = vec2(0u, 1u << 20u);
const SINGLE_INFINITY = 0x7f800000u;
const SINGLE_NAN = 0x7fc00000u;

fn is_float() -> bool {
    return params.order.infinity != NONE;
}

@if(LONG_KEYS)
fn to_double(x: vec2<u32>) -> Bits {
    let is_negative = params.order.sign != 0u && top_is_set(x);
    return select(round_and_pack(is_negative, Scaled(select(x, long_subtract(Bits(), x), is_negative), 0)), x, is_float());
}

@else
fn to_double(x: vec2<u32>) -> Bits {
    let is_negative = (x.x & params.order.sign) != 0u;
    var magnitude = Scaled(vec2(select(x.x, 0u - x.x, is_negative), 0u), 0);
    if is_float() {
        let bits = x.x & 0x7fffffffu;
        let binade = max(bits >> 23u, 1u) - 1u;
        magnitude = Scaled(vec2(bits - (binade << 23u), 0u), select(i32(binade) - 149, 1024, bits == SINGLE_INFINITY));
    }
    return round_and_pack(is_negative, magnitude);
}

// The nearest f32, for a number that lies between two.
fn to_single(x: Bits) -> u32 {
    let value = normalized(unpack_float(x));
    let last_place = max(value.exponent + 40, -149);
    let quarters = long_shift_right_sticky(value.significand, u32(last_place - value.exponent - 2)).x;
    let up = (quarters >> 1u) & (quarters | (quarters >> 2u)) & 1u;
    let magnitude = select(SINGLE_INFINITY, (u32(last_place + 149) << 23u) + (quarters >> 2u) + up, is_finite(x));
    return select(magnitude | (x.y & TOP_BIT.y), 0u, magnitude == 0u || is_zero(x));
}

// NumPy's formula, from whichever end is nearer.
fn interpolate(low: Bits, high: Bits, share: Bits) -> Bits {
    // Only huge numbers are too far apart, and halving those is exact.
    let halved = select(BINADE, Bits(), is_finite(soft_add(high, low ^ TOP_BIT)));
    let a = low - halved;
    let b = high - halved;
    let from_low = less(share, HALF);
    let part = soft_multiply(soft_add(b, a ^ TOP_BIT), select(soft_add(share, ONE ^ TOP_BIT), share, from_low));
    let near = soft_add(select(b, a, from_low), part);
    let between = select(near + halved, Bits(), is_zero(near));
    return select(select(between, high, !is_finite(high)), low, !is_finite(low) || same(low, high));
}

fn write_quantiles(group: u32, rank: u32, lanes: u32) {
    let line = group * WORKGROUP + rank;
    if line >= params.lines {
        return;
    }
    let numbers = scratch_word(state_of(line) + NUMBERS);
    let has_none = numbers == 0u || (params.skips_nan == 0u && scratch_word(state_of(line) + NANS) > 0u);
    let is_linear = params.method == LINEAR;
    let is_long = LONG_KEYS || (is_linear && !is_float());
    for (var quantile = 0u; quantile < (params.targets >> u32(is_linear)); quantile++) {
        var result = element_of(found_key(line, quantile << u32(is_linear)));
        var is_nan = has_none;
        if is_linear {
            let low = to_double(result);
            let high = to_double(element_of(found_key(line, 2u * quantile + 1u)));
            is_nan |= same(low, INFINITY | TOP_BIT) & same(high, INFINITY);
            result = interpolate(low, high, place_of(quantile, numbers).fraction);
            result = select(vec2(to_single(result), 0u), result, is_long);
        }
        let none = select(Bits(), select(vec2(SINGLE_NAN, 0u), NAN, is_long), is_linear || is_float());
        result = select(result, none, is_nan);
        let number = params.best.first + quantile * params.best.along + line;
        let word = params.best.values_start + number * params.best.values_step;
        output[word] = result.x;
        if is_long {
            output[word + 1u] = result.y;
        }
    }
}
