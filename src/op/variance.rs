//! Variance and standard deviation in one pass.

use super::bound::{BoxedBound, growth};
use super::compose::Stage;
use super::number::{RealOf, sealed::Arithmetic};
use super::source::{Source, shader};
use super::{Allowance, Bound, Number, Operator, Position, Twin, Wgsl, Word};
use crate::numeric::Real;

/// The variance: the squared deviations from the mean, summed, over the count less `ddof`.
///
/// It is `f32` for `f16`, `bf16` and `f32`. Other types give `f64`, and need a device that has it.
/// A non-finite element gives NaN. A count of `ddof` or less divides by zero, which gives NaN or infinity.
///
/// ```
/// use wgpu_reduce::{op::{StdDev, Variance}, reference::reduce};
///
/// assert_eq!(reduce(Variance::new(1), &[1.0f32, 5.0]), 8.0); // of a sample
/// assert_eq!(reduce(StdDev::new(0), &[1.0f32, 5.0]), 2.0); // of a population
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Variance {
    ddof: u32,
}

/// The square root of the [`Variance`].
#[derive(Clone, Copy, Debug, Default)]
pub struct StdDev {
    ddof: u32,
}

/// A count, a mean, and the sum of squared deviations from it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments<F> {
    count: u64,
    mean: F,
    squares: F,
}

impl<F: Real> Moments<F> {
    fn of(value: f64) -> Self {
        Self { count: 1, mean: F::nearest(value), squares: F::default() }
    }

    fn joined(self, right: Self) -> Self {
        let float = |count: u64| F::nearest(count as f64);
        let count = self.count + right.count;
        let gap = right.mean - self.mean;
        let shift = gap * (float(right.count) / float(count.max(1)));
        let between = shift * (gap * float(self.count));
        Self { count, mean: self.mean + shift, squares: (self.squares + right.squares) + between }
    }

    fn spread(self, ddof: u32, take_root: bool) -> F {
        if !self.mean.into().is_finite() {
            return F::nearest(f64::NAN);
        }
        let variance = self.squares / F::nearest(self.count.saturating_sub(ddof.into()) as f64);
        if take_root { F::nearest(variance.into().sqrt()) } else { variance }
    }
}

fn moments<W: Word>(name: &str, ddof: u32, take_root: bool) -> Wgsl {
    let source = Source::arithmetic::<W::Real>().constant("DDOF", format_args!("{ddof}u"));
    let moments = source.constant("TAKE_ROOT", take_root).with(shader!("moments")).operator::<W::Real>(name);
    if W::FLOAT {
        return moments;
    }
    let convert = Source::bits::<W>().with(shader!("function/integer_to_double")).function::<W>("to-double");
    Stage::new::<f64, f64>(moments).after_map::<W>(convert).wgsl
}

macro_rules! spread {
    ($op:ident, $name:literal, take_root: $take_root:literal) => {
        impl $op {
            /// Divides by the count less `ddof`: 0 for a population, which is the default, or 1 for a sample.
            pub const fn new(ddof: u32) -> Self {
                Self { ddof }
            }
        }

        impl<T: Number> Operator<T> for $op {
            type Output = <T::Wide as Word>::Real;

            fn wgsl(&self) -> Wgsl {
                moments::<T::Wide>($name, self.ddof, $take_root)
            }
        }

        impl<T: Number> Twin<T> for $op {
            type Acc = Moments<RealOf<T>>;

            fn identity(&self) -> Self::Acc {
                Moments::default()
            }

            fn lift(&self, value: T, _: Position) -> Self::Acc {
                Moments::of(value.widen().to_f64())
            }

            fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc {
                left.joined(right)
            }

            fn finish(&self, acc: Self::Acc, _: Position) -> Self::Output {
                acc.spread(self.ddof, $take_root)
            }

            fn bound(&self) -> BoxedBound<'_, T> {
                let (least, greatest, moments) = (f64::INFINITY, f64::NEG_INFINITY, Moments::default());
                Some(Box::new(SpreadBound { ddof: self.ddof, take_root: $take_root, least, greatest, moments }))
            }
        }
    };
}
spread!(Variance, "variance", take_root: false);
spread!(StdDev, "std-dev", take_root: true);

struct SpreadBound {
    ddof: u32,
    take_root: bool,
    least: f64,
    greatest: f64,
    moments: Moments<f64>,
}

impl<T: Number> Bound<T> for SpreadBound {
    fn push(&mut self, value: T, _: Position) {
        let value = value.widen().to_f64();
        (self.least, self.greatest) = (self.least.min(value), self.greatest.max(value));
        self.moments = self.moments.joined(Moments::of(value));
    }

    /// The squares are Σ w·gap² over the merges, whose weights w add up to at most n·log₂(n)/2 in any tree.
    /// An error of `drift` in every gap therefore moves their root by at most `drift` times the root of that.
    fn allow(&self, depth: u64, allowances: &mut Vec<Allowance>) {
        let (epsilon, least_normal) = (RealOf::<T>::EPSILON, RealOf::<T>::LEAST_NORMAL);
        let Moments { count, squares, .. } = self.moments;
        let (n, depth) = (count as f64, depth.min(count.saturating_sub(1)) as f64);
        let (size, range) = (self.least.abs().max(self.greatest.abs()), self.greatest - self.least);

        let per_level = epsilon * (size + 8.0 * range) + 4.0 * least_normal;
        let drift = 2.0 * (depth * per_level).min(range + least_normal);
        let moved = drift * (n * n.log2() / 2.0).sqrt();
        let rounding = growth::<RealOf<T>>(2.0 * depth + 16.0) * (squares.sqrt() + moved).powi(2);
        let flushed = 4.0 * n * least_normal * (1.0 + n * range);
        // Both the device and the reference round.
        let in_squares = 2.0 * (moved * (2.0 * squares.sqrt() + moved) + rounding + flushed);

        let in_variance = in_squares / (n - f64::from(self.ddof)) + least_normal;
        let deviation = self.moments.spread(self.ddof, true);
        let in_root = in_variance.sqrt().min(in_variance / deviation) + 8.0 * epsilon * deviation;
        allowances.push(Allowance::FromReference(if self.take_root { in_root } else { in_variance }));
    }
}
