// The variance or its square root, by Chan, Golub and LeVeque's merge of (count, mean, squared deviations).
//
// The mean is a pivot, which is a float next to it, and an offset from that. Nearby pivots subtract exactly, so
// the gap between two means is as accurate far from zero as near it. All is held in units of a power of two
// close to the greatest magnitude, so no square overflows, and none that matters underflows.

import helpers::{wr_add_u64, wr_pin_f64};
import op::bits::{Bits, FRACTION_BITS, INFINITY, NAN, SIGNED, canonical, fill_of, is_finite, is_nan, is_zero, to_long};
import op::long::{long_less, long_subtract};
import op::round::{round_and_pack, unpack_float};
import op::value::{TOP_WORD_OF_ONE, Value, from_count, from_top_word, minus, one, plus, times, to_bits, top_word_of};

override DDOF: u32;
override TAKE_ROOT: bool;
override TERMS: u32;

struct Moments {
    count_low: u32,
    // The scale in the top byte, and the count's next 24 bits. A word more would halve the leaves of `Stats`.
    scale_and_count: u32,
    pivot: Value,
    offset: Value,
    squares: Value,
}

// A scale is the top word of the unit, and has only these bits.
const SCALE_BITS = 0x7f000000u;
// Its inverse is still a normal number.
const GREATEST_SCALE = 0x7e000000u;

fn count_of(acc: Moments) -> vec2<u32> {
    return vec2(acc.count_low, acc.scale_and_count & 0xffffffu);
}

fn scale_of(acc: Moments) -> u32 {
    return acc.scale_and_count & SCALE_BITS;
}

fn identity() -> Moments {
    return Moments();
}

// The element is a float, or an integer as the nearest float and the rest.
fn lift(x: array<Value, TERMS>) -> Moments {
    // The second mask shows a compiler that the count is constant.
    let scale = min(top_word_of(x[0]) & SCALE_BITS, GREATEST_SCALE) & SCALE_BITS;
    let inverse = from_top_word(2u * TOP_WORD_OF_ONE - scale);
    let rest = select(Value(), times(x[TERMS - 1], inverse), TERMS == 2);
    return Moments(1u, scale, times(x[0], inverse), rest, Value());
}

// The pivot, offset and squares at a scale no less than their own. A power of two rounds nothing, so these
// products go unpinned, and a leaf's zeros fold away.
fn rescaled(acc: Moments, scale: u32) -> Moments {
    let ratio = from_top_word(u32(max(i32(TOP_WORD_OF_ONE - scale + scale_of(acc)), 0)));
    return Moments(0u, scale, acc.pivot * ratio, acc.offset * ratio, acc.squares * ratio * ratio);
}

fn combine(left: Moments, right: Moments) -> Moments {
    let scale = max(left.scale_and_count, right.scale_and_count) & SCALE_BITS;
    let a = rescaled(left, scale);
    let b = rescaled(right, scale);
    let gap = plus(minus(b.pivot, a.pivot), minus(b.offset, a.offset));

    // The mean moves from the side with more elements, so by no more than the standard deviation.
    let from_right = long_less(count_of(left), count_of(right));
    let more = select(count_of(left), count_of(right), from_right);
    let fewer = select(count_of(right), count_of(left), from_right);
    let count = wr_add_u64(more, fewer);
    // Equal counts, the usual case, give exactly 0.5, however the device divides.
    let share = select(from_count(fewer) / max(from_count(count), one()), Value(0.5), all(more == fewer));
    let shift = times(gap, share);
    let squares = plus(plus(a.squares, b.squares), times(shift, times(gap, from_count(more))));

    // The pivot follows the mean, and the offset keeps what that step rounds away.
    let start = select(a.pivot, b.pivot, from_right);
    let moved = plus(select(a.offset, b.offset, from_right), select(shift, -shift, from_right));
    let pivot = plus(start, moved);
    return Moments(count.x, scale | count.y, pivot, minus(moved, minus(pivot, start)), squares);
}

fn finish(acc: Moments) -> Bits {
    let squares = select(NAN, canonical(to_bits(acc.squares)), is_finite(to_bits(acc.pivot)));
    let ddof = vec2<u32>(DDOF, 0u);
    if !long_less(ddof, count_of(acc)) {
        return select(INFINITY, NAN, is_zero(squares) | is_nan(squares));
    }
    var spread = acc.squares / from_count(long_subtract(count_of(acc), ddof));
    if TAKE_ROOT {
        spread = sqrt(spread);
    }
    // The unit is put back in integers, where overflow and subnormals are defined.
    var result = unpack_float(to_bits(spread));
    result.exponent += select(2, 1, TAKE_ROOT) * (i32(scale_of(acc) - TOP_WORD_OF_ONE) >> (FRACTION_BITS % 32u));
    return select(squares, round_and_pack(false, result), is_finite(squares) & !is_zero(squares));
}

// An integer as the nearest double, and the rest. Only the first addition can round.
fn to_double(x: Bits) -> vec2<f64> {
    let halves = to_long(x, fill_of(x));
    let high = wr_pin_f64(select(f64(halves.y), f64(i32(halves.y)), SIGNED) * 4294967296.0);
    let nearest = wr_pin_f64(high + f64(halves.x));
    return vec2(nearest, wr_pin_f64(f64(halves.x) - wr_pin_f64(nearest - high)));
}
