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
        let mut carry = (i128::from(significand) << (shift % 64)) * if value < 0.0 { -1 } else { 1 };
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
