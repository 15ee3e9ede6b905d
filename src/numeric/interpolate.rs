//! Linear interpolation with one rounding.

use super::{Real, round, split};

/// A finite number: `significand × 2^exponent`.
#[derive(Clone, Copy, Debug)]
pub struct Binary {
    significand: i128,
    exponent: i32,
}

impl Binary {
    /// Of at most 64 bits.
    pub fn of_integer(integer: i128) -> Self {
        Self { significand: integer, exponent: 0 }
    }

    pub fn of_float(float: f64) -> Self {
        let (magnitude, shift) = split(float);
        let significand = i128::from(magnitude) * if float < 0.0 { -1 } else { 1 };
        Self { significand, exponent: if magnitude == 0 { 0 } else { f64::LEAST_EXPONENT + shift as i32 } }
    }

    fn times(self, other: Self) -> Self {
        Self { significand: self.significand * other.significand, exponent: self.exponent + other.exponent }
    }
}

/// The value nearest to `low + share × (high - low)`.
pub fn interpolate<F: Real>(low: Binary, high: Binary, share: f64) -> F {
    let terms = [low, high.times(Binary::of_float(share)), low.times(Binary::of_float(-share))];
    let least = terms.iter().map(|term| term.exponent).fold(0, i32::min);
    let mut digits = sum_in_digits(&terms, least, 1);
    let is_negative = digits.last() != Some(&0);
    if is_negative {
        digits = sum_in_digits(&terms, least, -1);
    }
    let lowest_kept = digits.iter().rposition(|&digit| digit != 0).unwrap_or(0).saturating_sub(3);
    let leading = digits[lowest_kept..][..4].iter().rfold(0, |high, &digit| high << 32 | digit as u128);
    let is_cut = digits[..lowest_kept].iter().any(|&digit| digit != 0);
    round(is_negative, leading | u128::from(is_cut), least + 32 * lowest_kept as i32)
}

/// `sign` times the sum, in base 2³² from the digit worth `2^least` up. The last digit is 0 unless that is negative.
fn sum_in_digits(terms: &[Binary], least: i32, sign: i128) -> Vec<i128> {
    let span = terms.iter().map(|term| term.exponent - least).fold(0, i32::max);
    let mut digits = vec![0; span as usize / 32 + 6];
    for term in terms {
        let (place, significand) = ((term.exponent - least) as usize, sign * term.significand);
        digits[place / 32] += (significand & i128::from(u64::MAX)) << (place % 32);
        digits[place / 32 + 2] += (significand >> 64) << (place % 32);
    }
    let mut carry = 0;
    for digit in &mut digits {
        (*digit, carry) = ((*digit + carry) & 0xffff_ffff, (*digit + carry) >> 32);
    }
    digits
}
