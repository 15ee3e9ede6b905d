//! The twins' accumulators of sums and products.

use super::number::{Partial, Word, sealed::Arithmetic};
use super::packing::{from_words, to_words};
use super::wrap_watch::fitting;
use crate::numeric::{Real, times_power_of_two};
use std::marker::PhantomData;

macro_rules! plain {
    ($name:ident, $identity:ident, $join:ident) => {
        /// In the result's own arithmetic.
        #[derive(Clone, Copy, Debug)]
        pub struct $name<W>(W);

        impl<W: Word> Partial<W> for $name<W> {
            fn identity() -> Self {
                Self(W::$identity)
            }

            fn of(value: W) -> Self {
                Self(value)
            }

            fn joined(self, right: Self) -> Self {
                Self(self.0.$join(right.0))
            }

            fn result(self) -> W {
                self.0
            }

            fn words(self) -> Vec<u32> {
                to_words(self.0)
            }

            fn from_words(words: &[u32]) -> Option<Self> {
                from_words(words).map(Self)
            }
        }
    };
}
plain!(PlainSum, ZERO, plus);
plain!(PlainProduct, ONE, times);

/// The true sum of narrow integers.
#[derive(Clone, Copy, Debug)]
pub struct FittingSum<W>(i128, PhantomData<W>);

impl<W: Word> Partial<W> for FittingSum<W> {
    fn identity() -> Self {
        Self::of(W::ZERO)
    }

    fn of(term: W) -> Self {
        Self(term.to_i128(), PhantomData)
    }

    fn joined(self, right: Self) -> Self {
        Self(self.0.wrapping_add(right.0), PhantomData)
    }

    fn result(self) -> W {
        fitting(self.0)
    }

    fn words(self) -> Vec<u32> {
        to_words(self.0)
    }

    fn from_words(words: &[u32]) -> Option<Self> {
        from_words(words).map(|sum| Self(sum, PhantomData))
    }
}

/// A product of integers that knows whether it fits.
#[derive(Clone, Copy, Debug)]
pub struct FittingProduct<W> {
    pub(super) wrapped: W,
    /// The true product, as far as this type holds it.
    pub(super) saturated: i128,
    /// Whether an odd number of factors are negative.
    is_negative: bool,
}

/// The states of a product in `shaders/op/checked.wgsl`.
const FITS: u32 = 0;
const TOO_LARGE: u32 = 1;
const HAS_ZERO: u32 = 2;

impl<W: Word> Partial<W> for FittingProduct<W> {
    fn identity() -> Self {
        Self::of(W::ONE)
    }

    fn of(factor: W) -> Self {
        Self { wrapped: factor, saturated: factor.to_i128(), is_negative: factor < W::ZERO }
    }

    fn joined(self, right: Self) -> Self {
        Self {
            wrapped: self.wrapped.times(right.wrapped),
            saturated: self.saturated.saturating_mul(right.saturated),
            is_negative: self.is_negative != right.is_negative,
        }
    }

    fn result(self) -> W {
        fitting(self.saturated)
    }

    fn words(self) -> Vec<u32> {
        let magnitude = if self.is_negative { W::from_i128(-self.wrapped.to_i128()) } else { self.wrapped };
        let state = match self.saturated.unsigned_abs() {
            0 => HAS_ZERO,
            whole if whole >> (32 * W::WORDS) == 0 => FITS,
            _ => TOO_LARGE,
        };
        [to_words(magnitude), vec![self.is_negative.into(), state]].concat()
    }

    fn from_words(words: &[u32]) -> Option<Self> {
        let (magnitude, &[negative, state]) = words.split_last_chunk()?;
        let magnitude = from_words::<W::Magnitude>(magnitude)?.to_i128();
        let sign = if negative == 0 { 1 } else { -1 };
        let saturated = sign * if state == TOO_LARGE { i128::MAX } else { magnitude };
        Some(Self { wrapped: W::from_i128(sign * magnitude), saturated, is_negative: negative != 0 })
    }
}

/// A product of floats, as `shaders/op/product.wgsl` describes it.
#[derive(Clone, Copy, Debug)]
pub struct ScaledProduct<F> {
    significand: F,
    exponent: i64,
}

impl<F: Real + Word> Partial<F> for ScaledProduct<F> {
    fn identity() -> Self {
        Self { significand: F::ONE, exponent: 0 }
    }

    fn of(factor: F) -> Self {
        let (bits, one) = (factor.encode(), F::ONE.encode());
        let (normal, raised) = match bits & F::INFINITY_BITS {
            0 => {
                ((F::decode(bits & !F::SIGN_BIT | one) - F::ONE).encode(), F::LEAST_EXPONENT + F::FRACTION_BITS as i32)
            }
            _ => (bits & !F::SIGN_BIT, 0),
        };
        let is_ordinary = normal != 0 && normal < F::INFINITY_BITS;
        let significand = F::decode(normal & !F::INFINITY_BITS | one | bits & F::SIGN_BIT);
        Self {
            significand: if is_ordinary { significand } else { factor },
            exponent: (normal >> F::FRACTION_BITS) as i64 - (one >> F::FRACTION_BITS) as i64 + i64::from(raised),
        }
    }

    fn joined(self, right: Self) -> Self {
        let product = self.significand * right.significand;
        // The top bit of its exponent field says that it has reached 2.
        let carries = product.encode() & (F::SIGN_BIT >> 1) != 0;
        Self {
            significand: product * F::nearest(if carries { 0.5 } else { 1.0 }),
            exponent: self.exponent.wrapping_add(right.exponent).wrapping_add(carries.into()),
        }
    }

    fn result(self) -> F {
        times_power_of_two(self.significand, self.exponent.clamp(-4096, 4096) as i32)
    }

    fn words(self) -> Vec<u32> {
        [to_words(self.significand), to_words(self.exponent)].concat()
    }

    fn from_words(words: &[u32]) -> Option<Self> {
        let (significand, exponent) = words.split_last_chunk::<2>()?;
        Some(Self { significand: from_words(significand)?, exponent: from_words(exponent)? })
    }
}
