//! Operators: the traits that define one, and the built-ins.
//!
//! A built-in takes any [`Number`] that suits it, and arrays of them component by component. [`Map`],
//! [`Filter`] and [`Then`] put a WGSL function around any operator, and a tuple of two to four operators
//! is an operator that reads the input once. For an operator of your own, see [`Custom`] and [`Operator`].
//!
//! Every result is `Pod` and packed: its 32-bit words lie end to end with no padding, and a 64-bit number has
//! its low word first.
//!
//! ```
//! use wgpu_reduce::op::{ArgMax, Mean, MinMax, SkipNan};
//! use wgpu_reduce::reference::reduce;
//!
//! let bounds = reduce(MinMax, &[[1.0f32, 5.0], [2.0, 3.0]]);
//! assert_eq!((bounds.min(), bounds.max()), ([1.0, 3.0], [2.0, 5.0]));
//! assert_eq!(reduce(SkipNan((Mean, ArgMax)), &[1.0, f32::NAN, 5.0]).split(), (3.0, 2));
//! ```

mod accuracy;
mod adapters;
mod arithmetic;
mod bound;
mod checked;
mod compose;
mod custom;
mod filter;
mod fold;
mod lanes;
mod log_sum_exp;
mod logic;
mod moments;
mod number;
mod order;
mod results;
mod revision;
mod source;
mod statistics;
mod tuple;
mod variance;
mod wgsl;
mod wide;

pub use accuracy::{Compensated, Exact};
pub use adapters::{Map, Then};
pub use arithmetic::{Dot, Product, Sum, SumOfSquares};
pub(crate) use bound::bound_of;
pub use bound::{Allowance, Bound};
pub use checked::{CheckedProduct, CheckedSum};
pub use custom::Custom;
pub use filter::{Filter, SkipNan};
pub use log_sum_exp::LogSumExp;
pub use logic::{All, Any, BitAnd, BitOr, BitXor, Count};
pub use number::{Float, Integer, Number, Word};
pub use order::{ArgMax, ArgMin, Max, MaxMagnitude, Min, MinMax};
pub use results::{Checked, Extent, Statistics, Totals};
pub(crate) use revision::Revision;
pub use statistics::{Mean, Stats, Summary};
pub use tuple::{Results2, Results3, Results4};
pub use variance::{StdDev, Variance};
pub use wgsl::Wgsl;
pub(crate) use wgsl::{Atomic, Role};
pub use wide::Wide;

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
}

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
