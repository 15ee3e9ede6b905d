//! The accumulators of float sums that do not overflow on the way, as `shaders/op/scaled.wgsl` describes them.

use super::number::{Method, RunningSum, Word};
use super::packing::{from_words, to_words};
use crate::numeric::{Real, divide, rounding_error};

/// The exponent of the factor by which a sum is shrunk.
const SHRINKING: i32 = 64;

fn is_finite<F: Real>(value: F) -> bool {
    value.into().is_finite()
}

fn grown<F: Real>(value: F) -> F {
    value * F::nearest(2f64.powi(SHRINKING))
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Scaled<F> {
    plain: F,
    /// Unlike the shader's, it is kept up only where the plain sum is not finite.
    shrunk: F,
}

impl<F: Real> Scaled<F> {
    fn of_shrunk(shrunk: F) -> Self {
        Self { plain: grown(shrunk), shrunk }
    }

    fn shrunk(self) -> F {
        if is_finite(self.plain) { self.plain * F::nearest(2f64.powi(-SHRINKING)) } else { self.shrunk }
    }
}

impl<F: Real + Word<Real = F, Total = F>> RunningSum<F> for Scaled<F> {
    const METHOD: Method = Method::Scaled;

    #[inline]
    fn of(term: F) -> Self {
        Self { plain: term, shrunk: term }
    }

    #[inline]
    fn joined(self, right: Self) -> Self {
        let plain = self.plain + right.plain;
        if is_finite(plain) { Self::of(plain) } else { Self::of_shrunk(self.shrunk() + right.shrunk()) }
    }

    fn total(&self) -> F {
        self.plain
    }

    fn mean(&self, count: u64) -> F {
        if is_finite(self.plain) || !is_finite(self.shrunk) {
            return divide(self.plain, count);
        }
        // Only the sum's roundings can carry a mean past the greatest float.
        let mean = grown(divide(self.shrunk, count));
        if is_finite(mean) { mean } else { F::decode(mean.encode() - 1) }
    }

    fn words(&self) -> Vec<u32> {
        to_words([self.plain, self.shrunk()])
    }

    fn from_words(words: &[u32]) -> Option<Self> {
        let [plain, shrunk]: [F; 2] = from_words(words)?;
        Some(if is_finite(grown(shrunk)) { Self::of(plain) } else { Self::of_shrunk(shrunk) })
    }
}

/// The same, and what its additions lost.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScaledTwoFloats<F> {
    sum: Scaled<F>,
    lost: F,
}

impl<F: Real + Word<Real = F, Total = F>> ScaledTwoFloats<F> {
    fn corrected(&self) -> Scaled<F> {
        let is_usable = is_finite(self.sum.shrunk()) && is_finite(self.lost) && self.lost != F::ZERO;
        if is_usable { self.sum.joined(Scaled::of(self.lost)) } else { self.sum }
    }
}

impl<F: Real + Word<Real = F, Total = F>> RunningSum<F> for ScaledTwoFloats<F> {
    const METHOD: Method = Method::ScaledCompensated;

    #[inline]
    fn of(term: F) -> Self {
        Self { sum: Scaled::of(term), lost: F::ZERO }
    }

    #[inline]
    fn joined(self, right: Self) -> Self {
        let mut lost = rounding_error(self.sum.plain, right.sum.plain);
        if !is_finite(lost) {
            // A small term is lost whole, and its shrunk form may have underflowed.
            let small = [self.sum, right.sum].into_iter().find(|sum| sum.shrunk().into().abs() < 1.0);
            lost = small.map_or_else(|| grown(rounding_error(self.sum.shrunk(), right.sum.shrunk())), |sum| sum.plain);
        }
        Self { sum: self.sum.joined(right.sum), lost: (self.lost + right.lost) + lost }
    }

    fn total(&self) -> F {
        self.corrected().total()
    }

    fn mean(&self, count: u64) -> F {
        self.corrected().mean(count)
    }

    fn words(&self) -> Vec<u32> {
        [self.sum.words(), to_words(self.lost)].concat()
    }

    fn from_words(mut words: &[u32]) -> Option<Self> {
        Some(Self { sum: Scaled::take(&mut words)?, lost: from_words(words)? })
    }
}
