//! What an operator is: WGSL for the GPU, a twin for the CPU, and a bound on its error.

use super::wgsl::Wgsl;
use crate::Element;

/// A way to combine elements of type `T` on the GPU. See [`Wgsl`] for what its source defines.
///
/// Implement [`Twin`] as well to check its results on the CPU.
///
/// ```
/// use wgpu_reduce::op::{Operator, Position, Twin, Wgsl};
/// use wgpu_reduce::{Tolerance, blocking::Gpu};
///
/// /// The last element that is not 0. It does not commute.
/// struct Latest;
///
/// impl Operator<u32> for Latest {
///     type Output = u32;
///
///     fn wgsl(&self) -> Wgsl {
///         Wgsl::new("latest-non-zero", "
///             fn identity() -> u32 { return 0u; }
///             fn combine(left: u32, right: u32) -> u32 { return select(left, right, right != 0u); }")
///     }
/// }
///
/// impl Twin<u32> for Latest {
///     type Acc = u32;
///
///     fn identity(&self) -> u32 { 0 }
///     fn lift(&self, value: u32, _: Position) -> u32 { value }
///     fn combine(&self, left: u32, right: u32) -> u32 { if right != 0 { right } else { left } }
///     fn finish(&self, acc: u32, _: Position) -> u32 { acc }
/// }
///
/// let (latest, verdict) = Gpu::open()?.reduce_checked(Latest, &[4, 0, 7, 0], Tolerance::Bits)?;
/// assert!(latest == 7 && verdict.passed());
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
pub trait Operator<T> {
    /// The result. It is laid out as the WGSL type that `finish` returns.
    type Output: Element + bytemuck::Pod;

    /// The operator's source and properties.
    fn wgsl(&self) -> Wgsl;
}

/// An operator's Rust twin: the same four functions, for the CPU [`reference`](crate::reference).
pub trait Twin<T>: Operator<T> {
    /// What is combined. It need not be laid out as the WGSL accumulator is. A built-in's is opaque: pass it
    /// on, but do not rely on its type.
    type Acc: Clone + Send;

    /// The accumulator of no elements.
    fn identity(&self) -> Self::Acc;

    /// The accumulator of one element.
    fn lift(&self, value: T, at: Position) -> Self::Acc;

    /// The accumulator of `left`'s elements followed by `right`'s.
    fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc;

    /// The result that an accumulator stands for.
    fn finish(&self, acc: Self::Acc, at: Position) -> Self::Output;

    /// A fresh a-priori bound on the result's rounding error, for [`Tolerance::Bound`](crate::Tolerance::Bound).
    /// An [`exact`](Wgsl::exact) operator needs none.
    fn bound(&self) -> Option<Box<dyn Bound<T> + '_>> {
        None
    }

    /// The scalars of the WGSL accumulator that `acc` stands for, in order and with no padding. With
    /// [`acc_from_words`](Self::acc_from_words), it lets a [`reference::ReduceStream`](crate::reference::ReduceStream)
    /// write and read states.
    fn acc_to_words(&self, _acc: &Self::Acc) -> Option<Vec<u32>> {
        None
    }

    /// The inverse of [`acc_to_words`](Self::acc_to_words). It is given just as many words as that gives.
    fn acc_from_words(&self, _words: &[u32]) -> Option<Self::Acc> {
        None
    }

    /// As `finish`, for a result that is then rounded to fewer bits. An exact sum rounds to odd here, so that the two
    /// roundings give what one would.
    #[doc(hidden)]
    fn finish_to_odd(&self, acc: Self::Acc, at: Position) -> Self::Output {
        self.finish(acc, at)
    }

    /// The accumulator of many elements, if there is a quicker way to it than the carry tree.
    #[doc(hidden)]
    fn accumulate_at_once(&self, _values: &[T]) -> Option<Self::Acc> {
        None
    }
}

impl<T, O: Operator<T> + ?Sized> Operator<T> for &O {
    type Output = O::Output;

    fn wgsl(&self) -> Wgsl {
        (**self).wgsl()
    }
}

impl<T, O: Twin<T> + ?Sized> Twin<T> for &O {
    type Acc = O::Acc;

    fn identity(&self) -> O::Acc {
        (**self).identity()
    }

    fn lift(&self, value: T, at: Position) -> O::Acc {
        (**self).lift(value, at)
    }

    fn combine(&self, left: O::Acc, right: O::Acc) -> O::Acc {
        (**self).combine(left, right)
    }

    fn finish(&self, acc: O::Acc, at: Position) -> O::Output {
        (**self).finish(acc, at)
    }

    fn bound(&self) -> Option<Box<dyn Bound<T> + '_>> {
        (**self).bound()
    }

    fn acc_to_words(&self, acc: &O::Acc) -> Option<Vec<u32>> {
        (**self).acc_to_words(acc)
    }

    fn acc_from_words(&self, words: &[u32]) -> Option<O::Acc> {
        (**self).acc_from_words(words)
    }

    fn finish_to_odd(&self, acc: O::Acc, at: Position) -> O::Output {
        (**self).finish_to_odd(acc, at)
    }

    fn accumulate_at_once(&self, values: &[T]) -> Option<O::Acc> {
        (**self).accumulate_at_once(values)
    }
}

/// The items of a twin that has the accumulator of the operator `O` in its field `$op`.
macro_rules! same_accumulator {
    ($op:tt) => {
        type Acc = O::Acc;

        fn identity(&self) -> O::Acc {
            self.$op.identity()
        }

        fn combine(&self, left: O::Acc, right: O::Acc) -> O::Acc {
            self.$op.combine(left, right)
        }

        fn acc_to_words(&self, acc: &O::Acc) -> Option<Vec<u32>> {
            self.$op.acc_to_words(acc)
        }

        fn acc_from_words(&self, words: &[u32]) -> Option<O::Acc> {
            self.$op.acc_from_words(words)
        }
    };
}
pub(crate) use same_accumulator;

/// Where an element or a result stands. In WGSL it is `WrPosition`, with each `u64` as a `vec2<u32>`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// For `lift` and predicates: the element's index within its line or segment, or in the whole
    /// input or stream. A scan's initial value has `u64::MAX`. For `finish`: 0.
    pub index: u64,
    /// The number of the line or segment, or 0 for a whole input.
    pub segment: u32,
    /// For a texture's element: its x, y and sample within the mip level. Otherwise 0.
    pub texel: [u32; 3],
    /// For `finish`: how many elements the accumulator holds, an initial value included. Otherwise 0.
    pub count: u64,
}

impl Position {
    /// The position of element `index` of line or segment `segment`.
    pub const fn new(index: u64, segment: u32) -> Self {
        Self { index, segment, texel: [0; 3], count: 0 }
    }

    #[inline]
    pub(crate) fn advanced(self, elements: u64) -> Self {
        Self { index: self.index.wrapping_add(elements), ..self }
    }

    /// What `finish` receives for `count` elements of this segment.
    #[inline]
    pub(crate) fn finishing(self, count: u64) -> Self {
        Self { count, ..Self::new(0, self.segment) }
    }
}

/// Follows an operator's input, to say how far rounding may move its result on any conforming device.
///
/// ```
/// use wgpu_reduce::op::{Allowance, Bound, Operator, Position, Twin, Wgsl};
/// use wgpu_reduce::{Tolerance, reference::{Grouping, check}};
///
/// /// The sum of magnitudes.
/// struct Norm;
/// /// Each addition may be off by an ulp of the total.
/// struct NormBound(f64);
///
/// impl Bound<f32> for NormBound {
///     fn push(&mut self, value: f32, _: Position) {
///         self.0 += f64::from(value.abs());
///     }
///
///     fn allow(&self, depth: u64, allowances: &mut Vec<Allowance>) {
///         let error = depth as f64 * f64::from(f32::EPSILON) * self.0;
///         allowances.push(Allowance::FromValue { value: self.0, error });
///     }
/// }
///
/// impl Twin<f32> for Norm {
///     fn bound(&self) -> Option<Box<dyn Bound<f32> + '_>> {
///         Some(Box::new(NormBound(0.0)))
///     }
///     // ...
/// #   type Acc = f32;
/// #   fn identity(&self) -> f32 { 0.0 }
/// #   fn lift(&self, value: f32, _: Position) -> f32 { value.abs() }
/// #   fn combine(&self, left: f32, right: f32) -> f32 { left + right }
/// #   fn finish(&self, acc: f32, _: Position) -> f32 { acc }
/// }
/// # impl Operator<f32> for Norm {
/// #     type Output = f32;
/// #     fn wgsl(&self) -> Wgsl {
/// #         Wgsl::new("norm", "
/// #             fn identity() -> f32 { return 0.0; }
/// #             fn lift(x: f32) -> f32 { return abs(x); }
/// #             fn combine(a: f32, b: f32) -> f32 { return wr_pin(a + b); }")
/// #     }
/// # }
///
/// let verdict = |got: f32| check(Norm, &[3.0, -4.0], &got, Tolerance::Bound, Grouping::Tree);
/// assert!(verdict(7f32.next_up())?.passed() && !verdict(7.001)?.passed());
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
pub trait Bound<T>: Send {
    /// Takes the next element.
    fn push(&mut self, value: T, at: Position);

    /// Appends an allowance for each of the result's [`scalars`](Element::scalars), given that at most
    /// `depth` combines lie between any element and the result.
    fn allow(&self, depth: u64, allowances: &mut Vec<Allowance>);
}

/// Where one scalar of a result may lie.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Allowance {
    /// It has the reference's bits.
    Bits,
    /// It is at most this far from the reference's value.
    FromReference(f64),
    /// It is near a better value than the reference's, such as the exact sum.
    FromValue {
        /// That value.
        value: f64,
        /// The greatest distance from it.
        error: f64,
    },
}
