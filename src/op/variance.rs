//! Variance and standard deviation in one pass.

use super::bound::{BoxedBound, growth};
use super::compose::Stage;
use super::moments::{Moments, nearest_and_rest};
use super::number::{RealOf, sealed::Arithmetic};
use super::source::Source;
use super::{Allowance, Bound, Number, Operator, Position, Revision, Twin, Wgsl, Word};
use crate::numeric::Real;

/// The variance: the squared deviations from the mean, summed, over the count less `ddof`.
///
/// It is `f32` for `f16`, `bf16` and `f32`. Other types give `f64`, and need a device that has it.
/// A non-finite element gives NaN. A count of `ddof` or less divides by zero, which gives NaN or infinity.
/// Its accuracy does not depend on how far the data lies from zero.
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

/// The square root of the [`Variance`]. It is returned wherever it fits the type, even if the variance does not.
#[derive(Clone, Copy, Debug, Default)]
pub struct StdDev {
    ddof: u32,
}

fn moments<W: Word>(name: &str, ddof: u32, take_root: bool) -> Wgsl {
    let source = Source::of::<W::Real>("op::moments").with("DDOF", ddof).with("TAKE_ROOT", take_root);
    let source = source.with("TERMS", if W::FLOAT { 1 } else { 2 }).approximate();
    let revision = Revision::Moments { is_double: W::Real::WORDS == 2 };
    let moments = Wgsl { revision: Some(revision), ..source.operator::<W::Real>(name) };
    if W::FLOAT {
        return moments;
    }
    let convert = Source::of::<W>("op::moments::to_double").function::<W>("to-double");
    Stage::new::<[f64; 2], f64>(moments).after_map::<W>(convert).wgsl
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
                Moments::of(value.widen())
            }

            fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc {
                left.joined(right)
            }

            fn finish(&self, acc: Self::Acc, _: Position) -> Self::Output {
                acc.spread(self.ddof, $take_root)
            }

            fn acc_to_words(&self, acc: &Self::Acc) -> Option<Vec<u32>> {
                Some(acc.words().collect())
            }

            fn acc_from_words(&self, words: &[u32]) -> Option<Self::Acc> {
                Moments::from_words(words)
            }

            fn bound(&self) -> BoxedBound<'_, T> {
                let (least, greatest, moments) = (f64::INFINITY, f64::NEG_INFINITY, Moments::default());
                Some(Box::new(SpreadBound {
                    ddof: self.ddof,
                    take_root: $take_root,
                    least,
                    greatest,
                    rest: 0.0,
                    moments,
                }))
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
    /// The furthest that an element lies from a float.
    rest: f64,
    moments: Moments<f64>,
}

impl<T: Number> Bound<T> for SpreadBound {
    fn push(&mut self, value: T, _: Position) {
        let (nearest, rest) = nearest_and_rest(value.widen());
        (self.least, self.greatest) = (self.least.min(nearest), self.greatest.max(nearest));
        self.rest = self.rest.max(rest.abs());
        self.moments = self.moments.joined(Moments::of(value.widen()));
    }

    /// The squares are Σ w·gap² over the merges. If every subtree's mean is off by at most r times its own standard
    /// deviation, each level adds at most r² of the squares to Σ w·(the gap's error)², so their root moves by r·√d.
    /// A merge puts 12 roundings of its shift into the mean, and 5 of an offset. On the way up the shifts come to
    /// at most √d standard deviations, and the offsets to d, since no element is nearer to the mean than the pivot.
    fn allow(&self, depth: u64, allowances: &mut Vec<Allowance>) {
        let (epsilon, least_normal) = (RealOf::<T>::EPSILON, RealOf::<T>::LEAST_NORMAL);
        let count = self.moments.count();
        let (n, depth) = (count as f64, depth.min(count.saturating_sub(1)) as f64);
        let of_offsets = 5.0 * depth * depth.sqrt();
        let deviation = self.moments.spread(self.ddof, true);
        // `max` drops the NaN of an unbounded growth times nothing.
        let rounding = (growth::<RealOf<T>>(of_offsets + 15.0 * depth + 20.0) * deviation).max(0.0);

        // An element can be nearer if it is no float, or if the device does not round to nearest.
        let (size, range) = (self.least.abs().max(self.greatest.abs()), self.greatest - self.least);
        let offset = (epsilon * size).min(range + self.rest);
        let absolute = (of_offsets * epsilon * offset + least_normal) * (n / (n - f64::from(self.ddof))).sqrt();

        // Both the device and the reference round.
        let in_root = 2.0 * (rounding + absolute);
        let in_variance = in_root * (2.0 * deviation + in_root) + least_normal;
        allowances.push(Allowance::FromReference(if self.take_root { in_root } else { in_variance }));
    }
}
