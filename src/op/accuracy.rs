//! The three accuracies of a sum, which the mean and the statistics share.

use super::bound::{BoxedBound, SumBound, same_bits};
use super::compose::{EXACT_SUM, Stage};
use super::number::{Method, RunningSum};
use super::packing::{from_words, to_words};
use super::scaled::{Scaled, ScaledTwoFloats};
use super::source::Source;
use super::{Atomic, Checked, Float, Operator, Position, Revision, Sum, Twin, Wgsl, Word, arithmetic, checked};
use crate::numeric::{ExactSum, Real, divide, quotient, rounding_error};

/// The [`Sum`] of floats with no overflow on the way: it is infinite only if the whole sum does not fit, or an element is
/// infinite. Where `Sum` does not overflow, it has the same bits. A [`Mean`](super::Mean) adds in this way.
///
/// ```
/// use wgpu_reduce::{op::{ScaledSum, Sum}, reference::reduce};
///
/// let values = [3e38f32, 3e38, -3e38];
/// assert_eq!((reduce(Sum, &values), reduce(ScaledSum, &values)), (f32::INFINITY, 3e38));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct ScaledSum;

/// [`Sum`], [`ScaledSum`], [`Mean`](super::Mean) or [`Stats`](super::Stats) of floats, with a further float that gathers
/// the additions' rounding errors. Where the sum without it is not finite, that is the sum.
///
/// ```
/// use wgpu_reduce::{op::{Compensated, Sum}, reference::reduce};
///
/// let values = [1e8f32, 1.0, -1e8, 1.0];
/// assert_eq!((reduce(Sum, &values), reduce(Compensated(Sum), &values)), (0.0, 2.0));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Compensated<O>(pub O);

/// [`Sum`], [`Mean`](super::Mean) or [`Stats`](super::Stats) of floats, with the true sum rounded once, to
/// nearest even. So is the true mean, even where the sum does not fit.
///
/// The sum uses no float instruction, so it has the same bits on every device and in any order.
/// Subnormals count, nothing overflows on the way, and NaN, infinities and −0 follow IEEE 754.
#[derive(Clone, Copy, Debug, Default)]
pub struct Exact<O>(pub O);

impl Method {
    /// The operator. It gives a `W`, for integers their 128-bit sum, and for a scaled sum both of its forms.
    pub(super) fn stage<W: Word>(self) -> Stage {
        Stage::new::<W, W>(match self {
            Self::Integer => return checked::long_sum::<W>(),
            Self::Tree => return arithmetic::sum::<W>(),
            Self::Compensated => Source::of::<W>("op::arithmetic::compensated").operator::<W>("compensated-sum"),
            Self::Scaled | Self::ScaledCompensated => return scaled_sum::<W>(self == Self::ScaledCompensated),
            Self::Exact => exact_sum::<W>(false),
        })
    }

    /// The operator that a mean follows: the same, but an exact one gives the sum and the mean.
    pub(super) fn stage_for_mean<W: Word>(self) -> Stage {
        if self != Self::Exact {
            return self.stage::<W>();
        }
        // A step for each bit of the quotient and each group of the accumulator.
        Stage::new::<W, [W; 2]>(exact_sum::<W>(true).loop_steps(W::Real::FRACTION_BITS + 4 + exact_groups::<W>()))
    }

    /// `None` if there is no freedom to round.
    pub(super) fn bound<F: Real>(self) -> Option<SumBound<F>> {
        match self {
            Self::Tree | Self::Scaled => Some(SumBound::new(false)),
            Self::Compensated | Self::ScaledCompensated => Some(SumBound::new(true)),
            Self::Integer | Self::Exact => None,
        }
    }
}

/// Stored states know it by the name of the sum that can overflow.
fn scaled_sum<W: Word>(is_compensated: bool) -> Stage {
    let revision = Some(Revision::ScaledSum { is_double: W::WORDS == 2, is_compensated });
    let named = |source: Source, name| Wgsl { revision, ..source.operator::<W>(name) };
    let source = || Source::of::<W>("op::scaled::sum");
    Stage::new::<W, [W; 2]>(match (is_compensated, W::WORDS) {
        (true, _) => named(Source::of::<W>("op::scaled::compensated"), "compensated-sum"),
        (false, 1) => named(source(), "sum"),
        (false, _) => named(source(), "sum").without_f64(named(source().with("EMULATED", true), "sum")),
    })
}

/// The function from a scaled sum's two forms to its value.
pub(super) fn scaled_total<W: Word>() -> Wgsl {
    Source::of::<W>("op::scaled::total").named("scaled")
}

/// The groups of four words in the accumulator of an exact sum.
fn exact_groups<W: Word>() -> u32 {
    if W::WORDS == 1 { 3 } else { 18 }
}

fn exact_sum<W: Word>(with_mean: bool) -> Wgsl {
    let atomics = [Atomic::sum(4 * exact_groups::<W>() - 1), vec![Atomic::Or]].concat();
    Source::of::<W>(EXACT_SUM).with("WITH_MEAN", with_mean).operator::<W>("exact-sum").exact().atomics(atomics)
}

macro_rules! integer_sums {
    ($($integer:ty),*) => {$(
        impl RunningSum<$integer> for i128 {
            const METHOD: Method = Method::Integer;

            fn of(term: $integer) -> Self {
                term.into()
            }

            fn joined(self, right: Self) -> Self {
                self.wrapping_add(right)
            }

            fn total(&self) -> <$integer as Word>::Total {
                Checked::narrowing(*self)
            }

            fn mean(&self, count: u64) -> f64 {
                quotient(*self < 0, self.unsigned_abs(), 0, count)
            }

            fn words(&self) -> Vec<u32> {
                to_words(*self)
            }

            fn from_words(words: &[u32]) -> Option<Self> {
                from_words(words)
            }
        }
    )*};
}
integer_sums!(u32, i32, u64, i64);

impl<F: Real + Word<Real = F, Total = F>> RunningSum<F> for F {
    const METHOD: Method = Method::Tree;

    fn of(term: F) -> F {
        term
    }

    fn joined(self, right: F) -> F {
        self + right
    }

    fn total(&self) -> F {
        *self
    }

    fn mean(&self, count: u64) -> F {
        divide(*self, count)
    }

    fn words(&self) -> Vec<u32> {
        to_words(*self)
    }

    fn from_words(words: &[u32]) -> Option<Self> {
        from_words(words)
    }
}

/// A tree sum, and what its additions lost.
#[derive(Clone, Copy, Debug, Default)]
pub struct TwoFloats<F> {
    sum: F,
    lost: F,
}

impl<F: Real + Word<Real = F, Total = F>> RunningSum<F> for TwoFloats<F> {
    const METHOD: Method = Method::Compensated;

    fn of(term: F) -> Self {
        Self { sum: term, lost: F::ZERO }
    }

    fn joined(self, right: Self) -> Self {
        Self { sum: self.sum + right.sum, lost: (self.lost + right.lost) + rounding_error(self.sum, right.sum) }
    }

    fn total(&self) -> F {
        let usable = self.sum.to_f64().is_finite() && self.lost.to_f64().is_finite() && self.lost != F::ZERO;
        if usable { self.sum + self.lost } else { self.sum }
    }

    fn mean(&self, count: u64) -> F {
        divide(self.total(), count)
    }

    fn words(&self) -> Vec<u32> {
        to_words([self.sum, self.lost])
    }

    fn from_words(words: &[u32]) -> Option<Self> {
        from_words(words).map(|[sum, lost]: [F; 2]| Self { sum, lost })
    }
}

impl<F: Real + Word<Real = F, Total = F>> RunningSum<F> for ExactSum<F> {
    const METHOD: Method = Method::Exact;

    fn of(term: F) -> Self {
        let mut sum = Self::default();
        sum.add(term);
        sum
    }

    fn joined(mut self, right: Self) -> Self {
        self.merge(&right);
        self
    }

    fn total(&self) -> F {
        self.rounded()
    }

    fn mean(&self, count: u64) -> F {
        self.divided(count)
    }

    fn mean_to_odd(&self, count: u64) -> F {
        self.divided_to_odd(count)
    }

    fn words(&self) -> Vec<u32> {
        self.to_words(4 * exact_groups::<F>() as usize)
    }

    fn from_words(words: &[u32]) -> Option<Self> {
        Self::of_words(words)
    }

    fn of_all(terms: impl Iterator<Item = F>) -> Option<Self> {
        Self::of_finite(terms)
    }
}

/// The items of a twin whose accumulator is the [`RunningSum`] `$running`.
macro_rules! running_twin {
    ($running:ty) => {
        type Acc = $running;

        fn identity(&self) -> Self::Acc {
            Default::default()
        }

        fn lift(&self, value: T, _: Position) -> Self::Acc {
            RunningSum::of(value.widen())
        }

        fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc {
            left.joined(right)
        }

        fn acc_to_words(&self, acc: &Self::Acc) -> Option<Vec<u32>> {
            Some(RunningSum::<T::Wide>::words(acc))
        }

        fn acc_from_words(&self, words: &[u32]) -> Option<Self::Acc> {
            RunningSum::<T::Wide>::from_words(words)
        }

        fn accumulate_at_once(&self, values: &[T]) -> Option<Self::Acc> {
            RunningSum::of_all(values.iter().map(|value| value.widen()))
        }
    };
}
pub(super) use running_twin;

macro_rules! accurate_sum {
    ($op:ty, $running:ident) => {
        impl<T: Float> Operator<T> for $op {
            type Output = T::Wide;

            fn wgsl(&self) -> Wgsl {
                let method = <$running<T::Wide>>::METHOD;
                let sum = method.stage::<T::Wide>();
                let wgsl = match method {
                    Method::Scaled | Method::ScaledCompensated => sum.then::<T::Wide>(scaled_total::<T::Wide>()).wgsl,
                    _ => sum.wgsl,
                };
                Wgsl { is_running: method == Method::Scaled, ..wgsl }
            }
        }

        impl<T: Float> Twin<T> for $op {
            running_twin!($running<T::Wide>);

            fn finish(&self, acc: Self::Acc, _: Position) -> T::Wide {
                acc.total()
            }

            fn finish_to_odd(&self, acc: Self::Acc, _: Position) -> T::Wide {
                if <$running<T::Wide>>::METHOD == Method::Exact { acc.mean_to_odd(1) } else { acc.total() }
            }

            fn bound(&self) -> BoxedBound<'_, T> {
                match <$running<T::Wide>>::METHOD.bound::<T::Wide>() {
                    Some(bound) => Some(Box::new(bound)),
                    None => same_bits::<T, T::Wide>(),
                }
            }
        }
    };
}
accurate_sum!(ScaledSum, Scaled);
accurate_sum!(Compensated<Sum>, TwoFloats);
accurate_sum!(Compensated<ScaledSum>, ScaledTwoFloats);
accurate_sum!(Exact<Sum>, ExactSum);
