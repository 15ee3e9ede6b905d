//! The mean, and the summaries that share its sum.

use super::accuracy::{running_twin, scaled_total};
use super::bound::{Both, BoxedBound, SumBound, same_bits};
use super::compose::Stage;
use super::moments::Moments;
use super::number::{Method, RealOf, RunningSum};
use super::packing::{end_to_end, take};
use super::scaled::ScaledTwoFloats;
use super::source::Source;
use super::*;
use crate::numeric::{ExactSum, Real};

/// The sum over the count, with a correctly rounded division. Empty input gives NaN.
///
/// It is `f32` for `f16`, `bf16` and `f32`, and `f64` for other types, on every device. Integers are
/// summed exactly, so theirs is the true mean rounded once. Floats are summed as by [`ScaledSum`], so the mean of
/// finite ones is finite.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mean;

/// The count, sum, least and greatest element in one pass, as [`Totals`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary;

/// A [`Summary`] with the [`Mean`] and the [`StdDev`], in one pass, as [`Statistics`].
///
/// Its sum of floats is a [`ScaledSum`]. [`Compensated`] and [`Exact`] apply to that and to the mean.
///
/// ```
/// let stats = wgpu_reduce::reference::reduce(wgpu_reduce::op::Stats::new(0), &[1.0f32, 5.0]);
/// assert_eq!((stats.count(), stats.mean(), stats.std_dev()), (2, 3.0, 2.0));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    deviation: StdDev,
}

impl Stats {
    /// With the `ddof` of [`StdDev::new`]. The default is 0.
    pub const fn new(ddof: u32) -> Self {
        Self { deviation: StdDev::new(ddof) }
    }
}

/// The accumulator of `T`'s sum in a summary.
type Plain<T> = <<T as Number>::Wide as Word>::Running;

fn method<T: Number, R: RunningSum<T::Wide>>() -> Method {
    R::METHOD
}

/// The function that takes one of `results` numbers.
fn pick<W: Word>(name: &str, picked: u32, results: u32) -> Wgsl {
    Source::of::<W>("op::results::pick").with("RESULTS", results).with("PICKED", picked).named(name)
}

/// The function from a running sum to its `W::Total`.
fn total_function<W: Word>(method: Method) -> Wgsl {
    match method {
        Method::Integer if W::SIGNED => checked::narrow::<i64>(),
        Method::Integer => checked::narrow::<u64>(),
        Method::Tree | Method::Compensated => pick::<W>("total", 0, 1),
        Method::Scaled | Method::ScaledCompensated => scaled_total::<W>(),
        Method::Exact => pick::<W>("total", 0, 2),
    }
}

/// The function from a running sum to the mean.
fn mean_function<W: Word>(method: Method) -> Wgsl {
    if method == Method::Exact {
        return pick::<W>("mean", 1, 2);
    }
    let source = Source::of::<W::Real>(if W::FLOAT { "op::scaled::mean" } else { "op::results::integer_mean" });
    source.named("mean").loop_steps(W::Real::FRACTION_BITS + 4)
}

fn summary<W: Word>(method: Method) -> Wgsl {
    let totals = method.stage::<W>().then::<W::Total>(total_function::<W>(method)).and(Stage::of::<W, _>(&MinMax));
    let after_count = size_of::<Totals<W>>() / 4 - 2;
    let counted = Source::new("op::results::summary").with("RESULT_WORDS", after_count as u32);
    totals.then::<Totals<W>>(counted.named("summary")).wgsl
}

fn stats<W: Word>(method: Method, deviation: StdDev) -> Wgsl {
    let sum = method.stage_for_mean::<W>();
    let giving = |output| Role::Function { entry: "then", input: sum.output.clone(), output };
    let arrange = Source::new("op::results::stats").with("EXTENT_WORDS", 2 * W::WORDS);
    let arrange = arrange
        .named("stats")
        .part("total", giving(RustType::of::<W::Total>()), total_function::<W>(method))
        .part("average", giving(RustType::of::<W::Real>()), mean_function::<W>(method));
    let gathered = sum.and(Stage::of::<W, _>(&MinMax)).and(Stage::of::<W, _>(&deviation));
    gathered.then::<Statistics<W>>(arrange).wgsl
}

impl<T: Number> Operator<T> for Summary {
    type Output = Totals<T::Wide>;

    fn wgsl(&self) -> Wgsl {
        summary::<T::Wide>(method::<T, Plain<T>>())
    }
}

impl<T: Number> Twin<T> for Summary {
    type Acc = (Plain<T>, (T::Wide, T::Wide));

    fn identity(&self) -> Self::Acc {
        (Default::default(), Twin::<T>::identity(&MinMax))
    }

    fn lift(&self, value: T, at: Position) -> Self::Acc {
        (RunningSum::of(value.widen()), MinMax.lift(value, at))
    }

    fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc {
        (left.0.joined(right.0), Twin::<T>::combine(&MinMax, left.1, right.1))
    }

    fn finish(&self, (sum, (min, max)): Self::Acc, at: Position) -> Self::Output {
        Totals::new(at.count, sum.total(), min, max)
    }

    fn acc_to_words(&self, (sum, extent): &Self::Acc) -> Option<Vec<u32>> {
        end_to_end([Some(sum.words()), Twin::<T>::acc_to_words(&MinMax, extent)])
    }

    fn acc_from_words(&self, mut words: &[u32]) -> Option<Self::Acc> {
        <Plain<T>>::take(&mut words).zip(take::<T, _>(&MinMax, &mut words))
    }

    fn bound(&self) -> BoxedBound<'_, T> {
        match method::<T, Plain<T>>().bound() {
            Some(sum) => Some(Box::new(SumFields { sum, summary: true, mean: false })),
            None => same_bits::<T, Self::Output>(),
        }
    }
}

/// Implements the mean and the statistics at one accuracy. `$stats` reaches the `Stats` inside.
macro_rules! at_accuracy {
    ($kind:ident, $running:ty, $mean_op:ty, $stats_op:ty, |$this:ident| $stats:expr) => {
        impl<T: $kind> Operator<T> for $mean_op {
            type Output = <T::Wide as Word>::Real;

            fn wgsl(&self) -> Wgsl {
                let method = method::<T, $running>();
                method.stage_for_mean::<T::Wide>().then::<RealOf<T>>(mean_function::<T::Wide>(method)).wgsl
            }
        }

        impl<T: $kind> Twin<T> for $mean_op {
            running_twin!($running);

            fn finish(&self, sum: Self::Acc, at: Position) -> Self::Output {
                sum.mean(at.count)
            }

            fn finish_to_odd(&self, sum: Self::Acc, at: Position) -> Self::Output {
                sum.mean_to_odd(at.count)
            }

            fn bound(&self) -> BoxedBound<'_, T> {
                match method::<T, $running>().bound() {
                    Some(sum) => Some(Box::new(SumFields { sum, summary: false, mean: true })),
                    None => same_bits::<T, Self::Output>(),
                }
            }
        }

        impl<T: $kind> Operator<T> for $stats_op {
            type Output = Statistics<T::Wide>;

            fn wgsl(&self) -> Wgsl {
                let $this = self;
                stats::<T::Wide>(method::<T, $running>(), $stats.deviation)
            }
        }

        impl<T: $kind> Twin<T> for $stats_op {
            type Acc = ($running, (T::Wide, T::Wide), Moments<RealOf<T>>);

            fn identity(&self) -> Self::Acc {
                (Default::default(), Twin::<T>::identity(&MinMax), Moments::default())
            }

            fn lift(&self, value: T, at: Position) -> Self::Acc {
                let $this = self;
                (RunningSum::of(value.widen()), MinMax.lift(value, at), $stats.deviation.lift(value, at))
            }

            fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc {
                let $this = self;
                let moments = Twin::<T>::combine(&$stats.deviation, left.2, right.2);
                (left.0.joined(right.0), Twin::<T>::combine(&MinMax, left.1, right.1), moments)
            }

            fn finish(&self, (sum, (min, max), moments): Self::Acc, at: Position) -> Self::Output {
                let $this = self;
                let deviation = Twin::<T>::finish(&$stats.deviation, moments, at);
                Statistics::new(at.count, sum.total(), min, max, sum.mean(at.count), deviation)
            }

            fn acc_to_words(&self, (sum, extent, moments): &Self::Acc) -> Option<Vec<u32>> {
                end_to_end([
                    Some(sum.words()),
                    Twin::<T>::acc_to_words(&MinMax, extent),
                    Some(moments.words().collect()),
                ])
            }

            fn acc_from_words(&self, mut words: &[u32]) -> Option<Self::Acc> {
                Some((<$running>::take(&mut words)?, take::<T, _>(&MinMax, &mut words)?, Moments::from_words(words)?))
            }

            fn bound(&self) -> BoxedBound<'_, T> {
                let $this = self;
                let leading: Box<dyn Bound<T>> = match method::<T, $running>().bound() {
                    Some(sum) => Box::new(SumFields { sum, summary: true, mean: true }),
                    None => same_bits::<T, Results2<Totals<T::Wide>, RealOf<T>>>()?,
                };
                Some(Box::new(Both(leading, $stats.deviation.bound()?)))
            }
        }
    };
}
at_accuracy!(Number, <T::Wide as Word>::Averaging, Mean, Stats, |stats| stats);
at_accuracy!(Float, ScaledTwoFloats<T::Wide>, Compensated<Mean>, Compensated<Stats>, |stats| stats.0);
at_accuracy!(Float, ExactSum<T::Wide>, Exact<Mean>, Exact<Stats>, |stats| stats.0);

/// The bound of a float's [`Totals`], of its mean, or of one and then the other.
struct SumFields<F: Real> {
    sum: SumBound<F>,
    summary: bool,
    mean: bool,
}

impl<T: Number> Bound<T> for SumFields<RealOf<T>> {
    fn push(&mut self, value: T, at: Position) {
        self.sum.push(value, at);
    }

    fn allow(&self, depth: u64, allowances: &mut Vec<Allowance>) {
        if self.summary {
            let (value, error) = self.sum.interval(depth, 1);
            allowances.extend([
                Allowance::Bits,
                Allowance::FromValue { value, error },
                Allowance::Bits,
                Allowance::Bits,
            ]);
        }
        if self.mean {
            let (value, error) = self.sum.interval(depth, self.sum.count());
            let division =
                RealOf::<T>::EPSILON * value.abs() + RealOf::<T>::EPSILON * (error + RealOf::<T>::LEAST_NORMAL);
            allowances.push(Allowance::FromValue { value, error: error + division });
        }
    }
}
