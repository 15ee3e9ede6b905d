// The tree sum as it would be if floats had no greatest exponent, and the mean that follows from it.
//
// A sum is held twice: as it is, and shrunk by 2^64. Huge ones are added shrunk, which rounds alike, so no addition
// of finite numbers overflows.

import helpers::WrPosition;
import op::bits::{
    Bits, FRACTION_BITS, INFINITY, LONG, TOP_BIT, canonical, from_long, is_finite, is_zero, magnitude_of, same,
    top_is_set, top_word, wrapping_add,
};
import op::round::{Leading, divide, normalized, unpack_float};
import op::value::{EMULATED, TOP_WORD_OF_ONE, Value, plus, rounding_error, times, to_bits, top_word_of};

struct Sum {
    // Meaningless once the sum is too large for a float.
    plain: Value,
    shrunk: Value,
}

// As values of a float's top word: a factor of 2, the factor of 2^64, and the least shrunk sum that could overflow when
// added at full size.
const BINADE = 1u << (FRACTION_BITS % 32u);
const SHRINKING = 64u * BINADE;
const HUGE = 2u * TOP_WORD_OF_ONE - SHRINKING;

fn size_of(x: Value) -> u32 {
    return top_word_of(x) & 0x7fffffffu;
}

fn in_top_word(word: u32) -> Bits {
    return from_long(select(vec2(word, 0u), vec2(0u, word), LONG));
}

// For an `x` that is not subnormal.
fn grown_bits(x: Bits) -> Bits {
    let fits = top_word(magnitude_of(x)) < HUGE + BINADE;
    let grown = select(INFINITY | (x & TOP_BIT), x + in_top_word(SHRINKING), fits);
    return select(x, grown, is_finite(x) & !is_zero(x));
}

fn grown(x: Value) -> Value {
    @if(EMULATED) return grown_bits(x);
    @else return x * 0x1p64;
}

// What becomes subnormal may as well be zero, since it is only ever added to what is huge.
fn shrunk(x: Value) -> Value {
    @if(EMULATED) {
        let smaller = select(Bits(), x - in_top_word(SHRINKING), size_of(x) >= SHRINKING + BINADE);
        return select(x, smaller, is_finite(x));
    }
    @else return times(x, Value(0x1p-64));
}

// Infinities and NaN count as huge.
fn either_is_huge(left: Sum, right: Sum) -> bool {
    return max(size_of(left.shrunk), size_of(right.shrunk)) >= HUGE;
}

fn term_of(sum: Sum, is_huge: bool) -> Value {
    return select(sum.plain, sum.shrunk, is_huge);
}

fn from_term(term: Value, is_huge: bool) -> Sum {
    return Sum(select(term, grown(term), is_huge), select(shrunk(term), term, is_huge));
}

fn sum_identity() -> Sum {
    return Sum();
}

fn sum_lift(x: Value) -> Sum {
    return Sum(x, shrunk(x));
}

fn sum_combine(left: Sum, right: Sum) -> Sum {
    let is_huge = either_is_huge(left, right);
    return from_term(plus(term_of(left, is_huge), term_of(right, is_huge)), is_huge);
}

// The same, with a float that gathers what each addition lost.
struct Compensated {
    sum: Sum,
    lost: Value,
}

fn compensated_identity() -> Compensated {
    return Compensated();
}

fn compensated_lift(x: Value) -> Compensated {
    return Compensated(sum_lift(x), Value());
}

fn compensated_combine(left: Compensated, right: Compensated) -> Compensated {
    let is_huge = either_is_huge(left.sum, right.sum);
    let a = term_of(left.sum, is_huge);
    let b = term_of(right.sum, is_huge);
    let term = plus(a, b);
    var lost = rounding_error(a, b, term);
    if is_huge {
        // A small term is lost whole, and its shrunk form may have underflowed.
        let lesser = select(right.sum.plain, left.sum.plain, size_of(a) < size_of(b));
        lost = select(grown(lost), lesser, min(size_of(a), size_of(b)) < TOP_WORD_OF_ONE);
    }
    return Compensated(from_term(term, is_huge), plus(plus(left.lost, right.lost), lost));
}

fn compensated_finish(acc: Compensated) -> Sum {
    let lost = to_bits(acc.lost);
    if is_finite(to_bits(acc.sum.shrunk)) & is_finite(lost) & !is_zero(lost) {
        return sum_combine(acc.sum, sum_lift(acc.lost));
    }
    return acc.sum;
}

// The last two take the words of a `Sum`.

fn is_shrunk(sum: array<Bits, 2>) -> bool {
    return top_word(magnitude_of(sum[1])) >= HUGE;
}

fn total(sum: array<Bits, 2>) -> Bits {
    return select(sum[0], grown_bits(sum[1]), is_shrunk(sum));
}

fn mean(sum: array<Bits, 2>, at: WrPosition) -> Bits {
    let term = select(sum[0], sum[1], is_shrunk(sum));
    var magnitude = normalized(unpack_float(term));
    magnitude.exponent += select(0, 64, is_shrunk(sum));
    let mean = divide(top_is_set(term), Leading(magnitude, vec2(0u)), at.count);
    // Only the sum's roundings can carry a mean past the greatest float.
    let fitting = select(mean, wrapping_add(mean, ~Bits()), same(magnitude_of(mean), INFINITY));
    return select(canonical(term), fitting, is_finite(term));
}
