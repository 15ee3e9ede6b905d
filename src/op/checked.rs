//! Integer sums and products that report overflow.

use super::bound::{BoxedBound, same_bits};
use super::compose::Stage;
use super::number::sealed::Arithmetic;
use super::packing::{from_words, to_words};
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

/// The states of a product in `shaders/op/checked.wgsl`.
const FITS: u32 = 0;
const TOO_LARGE: u32 = 1;
const HAS_ZERO: u32 = 2;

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
        let source = Source::of::<T::Wide>("op::checked::product");
        source.operator::<T::Wide>("checked-product").exact()
    }
}

impl<T: Integer> Twin<T> for CheckedProduct {
    /// The wrapped product; the true one, saturated; and whether an odd number of factors are negative.
    type Acc = (T::Wide, i128, bool);

    fn identity(&self) -> Self::Acc {
        (T::Wide::ONE, 1, false)
    }

    fn lift(&self, value: T, _: Position) -> Self::Acc {
        (value.widen(), value.widen().to_i128(), value.widen() < T::Wide::ZERO)
    }

    fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc {
        (left.0.times(right.0), left.1.saturating_mul(right.1), left.2 != right.2)
    }

    fn finish(&self, (wrapped, saturated, _): Self::Acc, _: Position) -> Self::Output {
        Checked::new(wrapped, wrapped.to_i128() != saturated)
    }

    fn acc_to_words(&self, &(wrapped, saturated, is_negative): &Self::Acc) -> Option<Vec<u32>> {
        let magnitude = if is_negative { T::Wide::from_i128(-wrapped.to_i128()) } else { wrapped };
        let state = match saturated.unsigned_abs() {
            0 => HAS_ZERO,
            whole if whole >> (32 * T::Wide::WORDS) == 0 => FITS,
            _ => TOO_LARGE,
        };
        Some([to_words(magnitude), vec![is_negative.into(), state]].concat())
    }

    fn acc_from_words(&self, words: &[u32]) -> Option<Self::Acc> {
        let (magnitude, &[negative, state]) = words.split_last_chunk()?;
        let magnitude = from_words::<<T::Wide as Word>::Magnitude>(magnitude)?.to_i128();
        let sign = if negative == 0 { 1 } else { -1 };
        let saturated = sign * if state == TOO_LARGE { i128::MAX } else { magnitude };
        Some((T::Wide::from_i128(sign * magnitude), saturated, negative != 0))
    }

    fn bound(&self) -> BoxedBound<'_, T> {
        same_bits::<T, Self::Output>()
    }
}
