//! The exact sum of floats.

use super::{Real, quotient, round, split};

/// A sum with no rounding: a two's-complement count of least subnormals.
#[derive(Clone, Debug, Copy)]
pub struct ExactSum<F: Real> {
    limbs: F::Limbs,
    /// The sum of the infinities and NaNs, or 0.
    non_finite: f64,
    /// Whether every term is −0, or `None` when there are none.
    all_negative_zero: Option<bool>,
}

impl<F: Real> Default for ExactSum<F> {
    fn default() -> Self {
        Self { limbs: bytemuck::Zeroable::zeroed(), non_finite: 0.0, all_negative_zero: None }
    }
}

impl<F: Real> ExactSum<F> {
    /// Adds one term.
    pub(crate) fn add(&mut self, term: F) {
        self.all_negative_zero = Some(self.all_negative_zero != Some(false) && term.encode() == F::SIGN_BIT);
        let value: f64 = term.into();
        if !value.is_finite() {
            self.non_finite += value;
            return;
        }
        let (significand, shift) = split(term);
        self.add_shifted(value < 0.0, significand, shift);
    }

    /// The sum of many terms. Those of one sign and exponent are first added as integers, which needs no carry.
    /// It gives up on infinities and NaNs, and where all are zeros.
    pub(crate) fn of_finite(terms: impl Iterator<Item = F>) -> Option<Self> {
        // Neighbours often share an exponent, and with one bin each addition would wait for the last.
        const COPIES: usize = 2;
        const FULL: u64 = 1 << 62;
        let exponents = 1usize << F::EXPONENT_BITS;
        let mut bins = vec![[0u64; COPIES]; 2 * exponents];
        let mut sum = Self { all_negative_zero: Some(false), ..Self::default() };
        let shift_of = |bin: usize| (bin % exponents).saturating_sub(1) as u32;
        for (place, term) in terms.enumerate() {
            let bin = (term.encode() >> F::FRACTION_BITS) as usize;
            let total = &mut bins[bin][place % COPIES];
            if *total >= FULL {
                sum.add_shifted(bin >= exponents, std::mem::take(total), shift_of(bin));
            }
            *total += split(term).0;
        }
        let totals = bins.as_flattened().iter().enumerate().filter(|(_, total)| **total != 0);
        let mut is_any = false;
        for (bin, &total) in totals.map(|(place, total)| (place / COPIES, total)) {
            if bin % exponents == exponents - 1 {
                return None;
            }
            sum.add_shifted(bin >= exponents, total, shift_of(bin));
            is_any = true;
        }
        is_any.then_some(sum)
    }

    /// Adds `magnitude << shift` least subnormals. The magnitude is below 2⁶³.
    fn add_shifted(&mut self, is_negative: bool, magnitude: u64, shift: u32) {
        let mut carry = (i128::from(magnitude) << (shift % 64)) * if is_negative { -1 } else { 1 };
        for limb in &mut self.limbs.as_mut()[shift as usize / 64..] {
            if carry == 0 {
                break;
            }
            carry += i128::from(*limb);
            *limb = carry as u64;
            carry >>= 64;
        }
    }

    /// Adds all of `other`'s terms.
    pub(crate) fn merge(&mut self, other: &Self) {
        let mut carry = 0;
        for (limb, &addend) in self.limbs.as_mut().iter_mut().zip(other.limbs.as_ref()) {
            carry += u128::from(*limb) + u128::from(addend);
            *limb = carry as u64;
            carry >>= 64;
        }
        self.non_finite += other.non_finite;
        self.all_negative_zero = self.all_negative_zero.into_iter().chain(other.all_negative_zero).min();
    }

    /// The nearest value, ties to even.
    pub(crate) fn rounded(&self) -> F {
        let (negative, magnitude, exponent) = self.leading_bits();
        self.special().unwrap_or_else(|| round(negative, magnitude, exponent))
    }

    /// The value nearest to the sum over `count`.
    pub(crate) fn divided(&self, count: u64) -> F {
        let (negative, magnitude, exponent) = self.leading_bits();
        self.special().unwrap_or_else(|| quotient(negative, magnitude, exponent, count))
    }

    /// The sum, if an infinity or a NaN is among the terms.
    fn special(&self) -> Option<F> {
        (self.non_finite != 0.0).then(|| F::nearest(if self.non_finite.is_nan() { f64::NAN } else { self.non_finite }))
    }

    /// The sign, the first 128 bits of the magnitude, and the exponent of the last. That is set if any were cut off.
    fn leading_bits(&self) -> (bool, u128, i32) {
        let mut magnitude = self.limbs;
        let limbs = magnitude.as_mut();
        let negative = limbs[limbs.len() - 1] >> 63 == 1;
        if negative {
            let mut carry = true;
            for limb in limbs.iter_mut() {
                (*limb, carry) = (!*limb).overflowing_add(carry.into());
            }
        }
        let low = limbs.iter().rposition(|&limb| limb != 0).unwrap_or(0).saturating_sub(1);
        let raised = limbs[low + 1].leading_zeros();
        let (&next, rest) = limbs[..low].split_last().unwrap_or((&0, &[]));
        let next = u128::from(next) << raised;
        let cut_off = next as u64 != 0 || rest.iter().any(|&limb| limb != 0);
        let leading = (u128::from(limbs[low + 1]) << 64 | u128::from(limbs[low])) << raised | next >> 64;
        let exponent = F::LEAST_EXPONENT + 64 * low as i32 - raised as i32;
        (negative || self.all_negative_zero == Some(true), leading | u128::from(cut_off), exponent)
    }
}
