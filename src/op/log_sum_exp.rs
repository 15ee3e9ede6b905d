//! The logarithm of a sum of exponentials.

use super::bound::{BoxedBound, growth};
use super::number::sealed::Arithmetic;
use super::packing::{from_words, to_words};
use super::source::Source;
use super::{Allowance, Bound, Float, Operator, Position, Twin, Wgsl};
use crate::numeric::Real;

/// ln Σ eˣ over floats, with no overflow on the way. NaN propagates. Empty input, or all −infinity,
/// gives −infinity.
#[derive(Clone, Copy, Debug, Default)]
pub struct LogSumExp;

impl<T: Float> Operator<T> for LogSumExp {
    type Output = T::Wide;

    fn wgsl(&self) -> Wgsl {
        Source::of::<T::Wide>("op::log_sum_exp").approximate().operator::<T::Wide>("log-sum-exp")
    }
}

impl<T: Float> Twin<T> for LogSumExp {
    /// The greatest element, and the sum of exponentials relative to its own.
    type Acc = (T::Wide, T::Wide);

    fn identity(&self) -> Self::Acc {
        (T::Wide::LEAST, T::Wide::ZERO)
    }

    fn lift(&self, value: T, _: Position) -> Self::Acc {
        (value.widen(), T::Wide::ONE)
    }

    fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc {
        let (high, low) = if right.0.is_not_a_number() || right.0 > left.0 { (right, left) } else { (left, right) };
        let gap = (low.0 - high.0).to_f64();
        let factor = if gap.is_finite() { gap.exp() } else { 0.0 };
        (high.0, high.1 + low.1 * T::Wide::nearest(factor))
    }

    fn finish(&self, (peak, weight): Self::Acc, _: Position) -> T::Wide {
        if peak.to_f64().is_finite() { peak + T::Wide::nearest(weight.to_f64().ln()) } else { peak }
    }

    fn acc_to_words(&self, &(peak, weight): &Self::Acc) -> Option<Vec<u32>> {
        Some(to_words([if peak.is_not_a_number() { T::Wide::nearest(f64::NAN) } else { peak }, weight]))
    }

    fn acc_from_words(&self, words: &[u32]) -> Option<Self::Acc> {
        from_words::<[T::Wide; 2]>(words).map(Into::into)
    }

    fn bound(&self) -> BoxedBound<'_, T> {
        Some(Box::new(LogSumExpBound { count: 0, peak: f64::NEG_INFINITY }))
    }
}

struct LogSumExpBound {
    count: u64,
    peak: f64,
}

impl<T: Float> Bound<T> for LogSumExpBound {
    fn push(&mut self, value: T, _: Position) {
        self.count += 1;
        self.peak = self.peak.max(value.widen().to_f64());
    }

    /// WGSL's `exp(x)` may be off by 3 + 2|x| ulps. An element's gaps add up to its distance from the peak,
    /// whose mean, weighted by the exponentials, is at most ln n.
    fn allow(&self, depth: u64, allowances: &mut Vec<Allowance>) {
        let (depth, log_count) = (depth.min(self.count) as f64, (self.count as f64).ln());
        let weight = growth::<T::Wide>(5.0 * depth + 3.0 * log_count);
        let finishing = T::Wide::EPSILON * (4.0 + 4.0 * log_count + self.peak.abs());
        // Both the device and the reference round.
        allowances.push(Allowance::FromReference(2.0 * (weight + finishing)));
    }
}
