// The first index of the least value, of the greatest, or of a NaN. Ties go by index, not by side, so
// the order of combining does not matter.
// Needs: `GREATEST`, and integer.wgsl or float.wgsl.

struct Candidate {
    // The lowest wins.
    rank: Bits,
    index: vec2<u32>,
}

fn identity() -> Candidate {
    return Candidate(~Bits(), vec2(0xffffffffu));
}

fn lift(x: Bits, at: WrPosition) -> Candidate {
    // 0 and -0 tie.
    let key = to_key(select(x, Bits(), is_zero(x)));
    return Candidate(select(select(key, ~key, GREATEST), Bits(), is_nan(x)), at.index);
}

fn combine(left: Candidate, right: Candidate) -> Candidate {
    let right_wins = select(less(right.rank, left.rank), long_less(right.index, left.index), same(left.rank, right.rank));
    return Candidate(lesser(left.rank, right.rank), select(left.index, right.index, right_wins));
}

fn finish(best: Candidate) -> vec2<u32> {
    return best.index;
}
