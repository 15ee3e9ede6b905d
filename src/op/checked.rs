//! Integer sums and products that report overflow.

use super::bound::{BoxedBound, same_bits};
use super::compose::Stage;
use super::number::sealed::Arithmetic;
use super::source::Source;
use super::{Atomic, Checked, Integer, Operator, Position, Twin, Wgsl, Word};

/// The sum of integers in their [wide type](super::Number::Wide), and whether it fits. Only the true
/// total has to: `[MAX, 1, -1]` gives `MAX`. For 64 bits, use [`Wide`](super::Wide)`(CheckedSum)`.
///
/// ```
/// use wgpu_reduce::{op::CheckedSum, reference::reduce};
///
/// assert!(reduce(CheckedSum, &[i32::MAX, 1]).overflowed());
/// assert!(!reduce(CheckedSum, &[i32::MAX, 1, -1]).overflowed());
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct CheckedSum;

/// The product of integers in their [wide type](super::Number::Wide), and whether it fits. Only the true
/// product has to: `[MAX, MAX, 0]` gives 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct CheckedProduct;

/// The sum of `W`s in 128 bits.
pub(super) fn long_sum<W: Word>() -> Stage {
    let source = Source::of::<W>("op::checked::long_sum");
    Stage::new::<W, [u32; 4]>(source.operator::<W>("long-sum").exact().atomics(Atomic::sum(4)))
}

/// The function from a 128-bit sum to a `Checked<W>`.
pub(super) fn narrow<W: Word>() -> Wgsl {
    Source::of::<W>("op::checked::narrow").function::<W>("checked")
}

impl<T: Integer> Operator<T> for CheckedSum {
    type Output = Checked<T::Wide>;

    fn wgsl(&self) -> Wgsl {
        long_sum::<T::Wide>().then::<Self::Output>(narrow::<T::Wide>()).wgsl
    }
}

impl<T: Integer> Twin<T> for CheckedSum {
    type Acc = i128;

    fn identity(&self) -> i128 {
        0
    }

    fn lift(&self, value: T, _: Position) -> i128 {
        value.widen().to_i128()
    }

    fn combine(&self, left: i128, right: i128) -> i128 {
        left.wrapping_add(right)
    }

    fn finish(&self, sum: i128, _: Position) -> Self::Output {
        Checked::narrowing(sum)
    }

    fn bound(&self) -> BoxedBound<'_, T> {
        same_bits::<T, Self::Output>()
    }
}

impl<T: Integer> Operator<T> for CheckedProduct {
    type Output = Checked<T::Wide>;

    fn wgsl(&self) -> Wgsl {
        let source = Source::of::<T::Wide>("op::checked::product");
        source.operator::<T::Wide>("checked-product").exact()
    }
}

impl<T: Integer> Twin<T> for CheckedProduct {
    /// The wrapped product, and the true one, saturated.
    type Acc = (T::Wide, i128);

    fn identity(&self) -> Self::Acc {
        (T::Wide::ONE, 1)
    }

    fn lift(&self, value: T, _: Position) -> Self::Acc {
        (value.widen(), value.widen().to_i128())
    }

    fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc {
        (left.0.times(right.0), left.1.saturating_mul(right.1))
    }

    fn finish(&self, (wrapped, saturated): Self::Acc, _: Position) -> Self::Output {
        Checked::new(wrapped, wrapped.to_i128() != saturated)
    }

    fn bound(&self) -> BoxedBound<'_, T> {
        same_bits::<T, Self::Output>()
    }
}
