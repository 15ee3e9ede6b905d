//! Integer sums and products that report overflow.

use super::bound::{BoxedBound, same_bits};
use super::compose::Stage;
use super::number::{Partial, sealed::Arithmetic};
use super::packing::{from_words, to_words};
use super::partial::FittingProduct;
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

pub(super) fn product<W: Word>() -> Stage {
    Stage::new::<W, Checked<W>>(Source::of::<W>("op::checked::product").operator::<W>("checked-product").exact())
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

    fn acc_to_words(&self, &sum: &i128) -> Option<Vec<u32>> {
        Some(to_words(sum))
    }

    fn acc_from_words(&self, words: &[u32]) -> Option<i128> {
        from_words(words)
    }

    fn bound(&self) -> BoxedBound<'_, T> {
        same_bits::<T, Self::Output>()
    }
}

impl<T: Integer> Operator<T> for CheckedProduct {
    type Output = Checked<T::Wide>;

    fn wgsl(&self) -> Wgsl {
        product::<T::Wide>().wgsl
    }
}

impl<T: Integer> Twin<T> for CheckedProduct {
    type Acc = FittingProduct<T::Wide>;

    fn identity(&self) -> Self::Acc {
        Partial::identity()
    }

    fn lift(&self, value: T, _: Position) -> Self::Acc {
        Partial::of(value.widen())
    }

    fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc {
        left.joined(right)
    }

    fn finish(&self, acc: Self::Acc, _: Position) -> Self::Output {
        Checked::new(acc.wrapped, acc.wrapped.to_i128() != acc.saturated)
    }

    fn acc_to_words(&self, acc: &Self::Acc) -> Option<Vec<u32>> {
        Some(acc.words())
    }

    fn acc_from_words(&self, words: &[u32]) -> Option<Self::Acc> {
        Partial::from_words(words)
    }

    fn bound(&self) -> BoxedBound<'_, T> {
        same_bits::<T, Self::Output>()
    }
}
