// The least and greatest values, and where they are.

import helpers::WrPosition;
import op::bits::{
    Bits, canonical, from_key, greater, is_nan, is_zero, least_key, less, lesser, magnitude_of, same, to_key,
};
import op::long::long_less;

override GREATEST: bool;

// The least value, or the greatest. The accumulator is an unsigned key, with NaN at the winning end.
fn extreme_identity() -> Bits {
    return select(~least_key(), least_key(), GREATEST);
}

fn extreme_lift(x: Bits) -> Bits {
    return select(to_key(x), select(Bits(), ~Bits(), GREATEST), is_nan(x));
}

fn extreme_combine(left: Bits, right: Bits) -> Bits {
    return select(lesser(left, right), greater(left, right), GREATEST);
}

fn extreme_finish(key: Bits) -> Bits {
    return canonical(from_key(key));
}

// The first index of the least value, of the greatest, or of a NaN. Ties go by index, not by side, so
// the order of combining does not matter.
struct Candidate {
    // The lowest wins.
    rank: Bits,
    index: vec2<u32>,
}

fn place_identity() -> Candidate {
    return Candidate(~Bits(), vec2(0xffffffffu));
}

fn place_lift(x: Bits, at: WrPosition) -> Candidate {
    // 0 and -0 tie.
    let key = to_key(select(x, Bits(), is_zero(x)));
    return Candidate(select(select(key, ~key, GREATEST), Bits(), is_nan(x)), at.index);
}

fn place_combine(left: Candidate, right: Candidate) -> Candidate {
    let right_wins = select(less(right.rank, left.rank), long_less(right.index, left.index), same(left.rank, right.rank));
    return Candidate(lesser(left.rank, right.rank), select(left.index, right.index, right_wins));
}

fn place_finish(best: Candidate) -> vec2<u32> {
    return best.index;
}

// The greatest magnitude. As unsigned bits, a float's magnitudes sort in order, with NaN on top.
fn magnitude_identity() -> Bits {
    return Bits();
}

fn magnitude_lift(x: Bits) -> Bits {
    return magnitude_of(x);
}

fn magnitude_combine(left: Bits, right: Bits) -> Bits {
    return greater(left, right);
}

fn magnitude_finish(magnitude: Bits) -> Bits {
    return canonical(magnitude);
}
