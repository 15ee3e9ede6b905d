// Turns the keys of the elements around a place back into numbers, and writes the quantile. The linear method interpolates
// between the two. All arithmetic is in integers, so the bits are the same on every device.

import op::bits::{Bits, INFINITY, NAN, TOP_BIT, is_zero, magnitude_of, same, top_is_set};
import op::long::{long_is_zero, long_shift_right_sticky, long_subtract};
import op::round::{Scaled, normalized, round_and_pack, unpack_float};
import params::params;
import order_statistics::interpolate::{Number, interpolate};
import order_statistics::key::{LONG_KEYS, element_of};
import order_statistics::place::{LINEAR, place_of};
import sink::output;
import sizes::NONE;

const SINGLE_INFINITY = 0x7f800000u;
const SINGLE_NAN = 0x7fc00000u;

fn is_float() -> bool {
    return params.order.infinity != NONE;
}

fn is_infinite(x: vec2<u32>) -> bool {
    @if(LONG_KEYS) return is_float() && same(magnitude_of(x), INFINITY);
    @else return is_float() && (x.x & 0x7fffffffu) == SINGLE_INFINITY;
}

// An element, float or integer, as an exact sign, significand and exponent.
@if(LONG_KEYS)
fn number_of(x: vec2<u32>) -> Number {
    let is_negative = params.order.sign != 0u && top_is_set(x);
    if is_float() {
        return Number(is_negative, unpack_float(x));
    }
    return Number(is_negative, Scaled(select(x, long_subtract(Bits(), x), is_negative), 0));
}

@else
fn number_of(x: vec2<u32>) -> Number {
    let is_negative = (x.x & params.order.sign) != 0u;
    if is_float() {
        let bits = x.x & 0x7fffffffu;
        let binade = max(bits >> 23u, 1u) - 1u;
        return Number(is_negative, Scaled(vec2(bits - (binade << 23u), 0u), i32(binade) - 149));
    }
    return Number(is_negative, Scaled(vec2(select(x.x, 0u - x.x, is_negative), 0u), 0));
}

// Rounds to the nearest f32, ties to even. `x` lies between two f32, so it cannot overflow. Zero comes out as +0, here
// and in `to_double`.
fn to_single(x: Number) -> u32 {
    let value = normalized(x.magnitude);
    let last_place = max(value.exponent + 40, -149);
    let quarters = long_shift_right_sticky(value.significand, u32(last_place - value.exponent - 2)).x;
    let up = (quarters >> 1u) & (quarters | (quarters >> 2u)) & 1u;
    let magnitude = (u32(last_place + 149) << 23u) + (quarters >> 2u) + up;
    let sign = select(0u, TOP_BIT.y, x.is_negative);
    return select(magnitude | sign, 0u, magnitude == 0u || long_is_zero(value.significand));
}

fn to_double(x: Number) -> Bits {
    let rounded = round_and_pack(x.is_negative, x.magnitude);
    return select(rounded, Bits(), is_zero(rounded));
}

// The line has so many `numbers` that are not NaN.
fn write_quantile(line: u32, quantile: u32, numbers: u32, has_nan: bool, low_key: vec2<u32>, high_key: vec2<u32>) {
    let is_linear = params.method == LINEAR;
    // Whether results have 64 bits. Interpolated integers give an f64.
    let is_long = LONG_KEYS || (is_linear && !is_float());
    var result = element_of(low_key);
    var is_nan = numbers == 0u || (params.skips_nan == 0u && has_nan);
    if is_linear {
        let low = result;
        let high = element_of(high_key);
        let share = unpack_float(place_of(quantile, numbers).fraction);
        let between = interpolate(number_of(low), number_of(high), share);
        result = select(vec2(to_single(between), 0u), to_double(between), is_long);
        // An infinite end wins, and opposite infinities give NaN.
        result = select(select(result, high, is_infinite(high)), low, is_infinite(low));
        is_nan |= is_infinite(low) & is_infinite(high) & !same(low, high);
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
