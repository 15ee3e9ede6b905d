//! The exact sum of floats.

use super::{Real, quotient, quotient_by, round, round_to_odd, split};

/// What has been among the terms, as in `shaders/op/exact.wgsl`. A NaN counts as both infinities.
const SAW_POSITIVE: u32 = 1;
const SAW_NEGATIVE: u32 = 2;
const SAW_POSITIVE_INFINITY: u32 = 4;
const SAW_NEGATIVE_INFINITY: u32 = 8;
const SAW_BOTH_INFINITIES: u32 = SAW_POSITIVE_INFINITY | SAW_NEGATIVE_INFINITY;

/// A sum with no rounding: a two's-complement count of least subnormals.
#[derive(Clone, Debug, Copy)]
pub struct ExactSum<F: Real> {
    limbs: F::Limbs,
    flags: u32,
}

impl<F: Real> Default for ExactSum<F> {
    fn default() -> Self {
        Self { limbs: bytemuck::Zeroable::zeroed(), flags: 0 }
    }
}

fn sign_flag<F: Real>(term: F) -> u32 {
    if term.encode() & F::SIGN_BIT == 0 { SAW_POSITIVE } else { SAW_NEGATIVE }
}

/// `count` words of a two's-complement number, cut or extended.
fn resized(words: &[u32], count: usize) -> Vec<u32> {
    let fill = words.last().map_or(0, |&top| (top as i32 >> 31) as u32);
    words.iter().copied().chain(std::iter::repeat(fill)).take(count).collect()
}

impl<F: Real> ExactSum<F> {
    /// The `count` words of the shader's accumulator, whose last holds the flags.
    pub(crate) fn to_words(self, count: usize) -> Vec<u32> {
        [resized(bytemuck::cast_slice(self.limbs.as_ref()), count - 1), vec![self.flags]].concat()
    }

    pub(crate) fn of_words(words: &[u32]) -> Option<Self> {
        let (&flags, total) = words.split_last()?;
        let limbs = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&resized(total, size_of::<F::Limbs>() / 4)));
        Some(Self { limbs, flags })
    }

    /// Adds one term.
    pub(crate) fn add(&mut self, term: F) {
        self.flags |= sign_flag(term);
        let value: f64 = term.into();
        if !value.is_finite() {
            self.flags |= if value.is_nan() { SAW_BOTH_INFINITIES } else { sign_flag(term) * SAW_POSITIVE_INFINITY };
            return;
        }
        let (significand, shift) = split(term);
        self.add_shifted(value < 0.0, significand, shift);
    }

    /// The sum of many terms. Those of one sign and exponent are first added as integers, which needs no carry.
    /// It gives up on infinities and NaNs.
    pub(crate) fn of_finite(terms: impl Iterator<Item = F>) -> Option<Self> {
        // Neighbours often share an exponent, and with one bin each addition would wait for the last.
        const COPIES: usize = 2;
        const FULL: u64 = 1 << 62;
        let exponents = 1usize << F::EXPONENT_BITS;
        let mut bins = vec![[0u64; COPIES]; 2 * exponents];
        let (mut sum, mut in_any, mut in_all) = (Self::default(), 0, usize::MAX);
        let shift_of = |bin: usize| (bin % exponents).saturating_sub(1) as u32;
        for (place, term) in terms.enumerate() {
            let bin = (term.encode() >> F::FRACTION_BITS) as usize;
            let total = &mut bins[bin][place % COPIES];
            if *total >= FULL {
                sum.add_shifted(bin >= exponents, std::mem::take(total), shift_of(bin));
            }
            *total += split(term).0;
            (in_any, in_all) = (in_any | bin, in_all & bin);
        }
        let totals = bins.as_flattened().iter().enumerate().filter(|(_, total)| **total != 0);
        for (bin, &total) in totals.map(|(place, total)| (place / COPIES, total)) {
            if bin % exponents == exponents - 1 {
                return None;
            }
            sum.add_shifted(bin >= exponents, total, shift_of(bin));
        }
        // A bin's highest bit is its sign.
        let flags =
            u32::from(in_all & exponents == 0) * SAW_POSITIVE + u32::from(in_any & exponents != 0) * SAW_NEGATIVE;
        Some(Self { flags, ..sum })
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
        self.flags |= other.flags;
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

    /// The same, ready to be rounded again to fewer bits.
    pub(crate) fn divided_to_odd(&self, count: u64) -> F {
        let (negative, magnitude, exponent) = self.leading_bits();
        self.special().unwrap_or_else(|| quotient_by(round_to_odd, negative, magnitude, exponent, count))
    }

    /// The sum, if an infinity or a NaN is among the terms.
    fn special(&self) -> Option<F> {
        Some(F::nearest(match self.flags & SAW_BOTH_INFINITIES {
            0 => return None,
            SAW_POSITIVE_INFINITY => f64::INFINITY,
            SAW_NEGATIVE_INFINITY => f64::NEG_INFINITY,
            _ => f64::NAN,
        }))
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
        // Terms that are all negative sum to a negative number or to −0.
        (negative || self.flags == SAW_NEGATIVE, leading | u128::from(cut_off), exponent)
    }
}
