// Which place in a line's sorted order, from 0, each target seeks. For a top-k it is k - 1. Quantile q of n numbers
// lies at q * (n - 1), and the method chooses among the elements on either side. NumPy rounds that product to f64, so
// this does too, in software, since a device may have no f64. `Bits` is an f64's bits here.

import op::bits::{Bits, is_zero, less, same};
import op::long::{long_shift_left, long_shift_right, long_subtract};
import op::round::{Scaled, round_and_pack, soft_multiply, unpack_float};
import params::params;
import sizes::beyond;

override FINDS_TOP: bool;

// Each q, as an f64.
@group(0) @binding(9) var<storage, read> fractions: array<u32>;

// Values of `params.method`; 1 is lower. LINEAR has two targets for each quantile: the even one seeks the element
// below, and the odd one the element above.
const LINEAR = 0u;
const HIGHER = 2u;
const NEAREST = 3u;

fn targets_each() -> u32 {
    return 1u + u32(params.method == LINEAR);
}

// 0.5 as an f64.
const HALF = vec2(0u, 0x3fe00000u);

struct Place {
    whole: u32,
    fraction: Bits,
}

// q * (numbers - 1), split exactly into its integer part and its fraction.
fn place_of(quantile: u32, numbers: u32) -> Place {
    let word = 2u * (params.first_quantile + quantile);
    let last = round_and_pack(false, Scaled(vec2(beyond(numbers, 1u), 0u), 0));
    let place = unpack_float(soft_multiply(vec2(fractions[word], fractions[word + 1u]), last));
    // The product is `significand * 2^exponent`, so its lowest `-exponent` bits are the fraction.
    let below_point = min(u32(-place.exponent), 63u);
    let whole = long_shift_right(place.significand, below_point);
    let rest = long_subtract(place.significand, long_shift_left(whole, below_point));
    return Place(whole.x, round_and_pack(false, Scaled(rest, place.exponent)));
}

// The place that target number `aim` seeks, in a line of `numbers` elements.
@if(FINDS_TOP)
fn wanted_place(aim: u32, numbers: u32) -> u32 {
    return beyond(min(params.k, numbers), 1u);
}

@else
fn wanted_place(aim: u32, numbers: u32) -> u32 {
    let is_linear = params.method == LINEAR;
    let place = place_of(aim >> u32(is_linear), numbers);
    let goes_higher = ((params.method == HIGHER) | (is_linear & (aim % 2u == 1u))) & !is_zero(place.fraction);
    // Halfway between two places, the even one is nearest, as in NumPy.
    let is_nearer = less(HALF, place.fraction) | (same(HALF, place.fraction) & (place.whole % 2u == 1u));
    return place.whole + u32(goes_higher | ((params.method == NEAREST) & is_nearer));
}
