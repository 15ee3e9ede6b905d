// What built-in operators do with their elements first.

import op::bits::{Bits, fill_of, is_nan, to_long};

override LANES: u32;

// Keeps every element but NaN.
fn not_nan(x: Bits) -> bool {
    return !is_nan(x);
}

// Integers in 64 bits.
fn widen(x: array<Bits, LANES>) -> array<vec2<u32>, LANES> {
    var wide: array<vec2<u32>, LANES>;
    @unroll for (var lane = 0u; lane < LANES; lane++) {
        wide[lane] = to_long(x[lane], fill_of(x[lane]));
    }
    return wide;
}

// A pair of vectors as a vector of pairs.
fn transposed(pair: array<array<Bits, LANES>, 2>) -> array<array<Bits, 2>, LANES> {
    var pairs: array<array<Bits, 2>, LANES>;
    @unroll for (var lane = 0u; lane < LANES; lane++) {
        pairs[lane] = array(pair[0][lane], pair[1][lane]);
    }
    return pairs;
}
