// The bin of a value in a histogram. The planner turns each bin's lower edge into the key of the least value that
// reaches it, so the binary search compares integers and is exact. For even edges, a float estimate narrows the search.

import op::bits::{Bits, FLOAT, LONG, from_long, is_negative, is_zero, less, magnitude_of, to_key};
import params::params;
import sizes::NONE;
import source::table;

fn threshold(bin: u32) -> Bits {
    @if(LONG) return vec2(table[2u * bin], table[2u * bin + 1u]);
    @else return table[bin];
}

// `x` as an f32, within a few ulps or within 2^-125. It must lie in the range of f32.
fn roughly(x: Bits) -> f32 {
    @if(FLOAT && !LONG) return bitcast<f32>(x);
    @elif(FLOAT) {
        const EXPONENT_GAP = (1023u - 127u) << 20u;
        let high = magnitude_of(x).y;
        let magnitude = select(0u, ((high - EXPONENT_GAP) << 3u) | (x.x >> 29u), high > EXPONENT_GAP);
        return bitcast<f32>(magnitude | (x.y & 0x80000000u));
    }
    @else {
        @if(LONG) let magnitude = f32(magnitude_of(x).y) * 4294967296.0 + f32(magnitude_of(x).x);
        @else let magnitude = f32(magnitude_of(x));
        return select(magnitude, -magnitude, is_negative(x));
    }
}

// The planner sets a margin of 0 where it has shown that every guess is right, as it can for integers.
const MAY_BE_SURE = !FLOAT;

fn guesses_are_sure() -> bool {
    return params.edges.scale != 0u && params.edges.margin == 0u;
}

// NONE for a value outside the edges. The keys of NaNs lie beyond those of the infinities.
fn bin_of_value(x: Bits, searches: bool) -> u32 {
    let key = to_key(select(x, Bits(), is_zero(x)));
    let least = from_long(vec2(params.edges.least_low, params.edges.least_high));
    let greatest = from_long(vec2(params.edges.greatest_low, params.edges.greatest_high));
    let is_inside = !less(key, least) & !less(greatest, key);

    // The guess is off by at most `margin` bins, so for most values both ends agree and the table is not read.
    let guesses = params.edges.scale != 0u;
    let value = roughly(select(Bits(), x, is_inside & guesses));
    let guess = (value - bitcast<f32>(params.edges.low)) * bitcast<f32>(params.edges.scale);
    let margin = bitcast<f32>(params.edges.margin);
    let ends = vec2<u32>(vec2<i32>(clamp(guess + vec2(-margin, margin), vec2(0.0), vec2(f32(params.edges.last)))));
    var low = ends.x;
    for (var high = select(low, select(params.edges.last, ends.y, guesses), is_inside); searches & (low < high); ) {
        let middle = (low + high + 1u) / 2u;
        let is_above = less(key, threshold(middle));
        low = select(middle, low, is_above);
        high = select(high, middle - 1u, is_above);
    }
    return select(NONE, low, is_inside);
}
