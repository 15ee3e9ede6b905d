// The product of integers, and whether it fits. Without a zero a magnitude never shrinks, so whether
// it outgrew `Bits` does not depend on the grouping.
// Needs: integer.wgsl.

// Each overrides those before it.
const FITS = 0u;
const TOO_LARGE = 1u;
const HAS_ZERO = 2u;

struct Factors {
    magnitude: Bits,
    negative: u32,
    state: u32,
}

fn identity() -> Factors {
    return Factors(LOWEST_BIT, 0u, FITS);
}

fn lift(x: Bits) -> Factors {
    return Factors(magnitude_of(x), u32(is_negative(x)), select(FITS, HAS_ZERO, is_zero(x)));
}

fn combine(left: Factors, right: Factors) -> Factors {
    let here = select(FITS, TOO_LARGE, product_overflows(left.magnitude, right.magnitude));
    let magnitude = wrapping_multiply(left.magnitude, right.magnitude);
    return Factors(magnitude, left.negative ^ right.negative, max(here, max(left.state, right.state)));
}

fn finish(acc: Factors) -> CheckedWords {
    let value = negated_if(acc.magnitude, acc.negative == 1u);
    let wrong_sign = is_negative(value) != (acc.negative == 1u);
    return checked(value, (acc.state == TOO_LARGE) | ((acc.state == FITS) & wrong_sign));
}
