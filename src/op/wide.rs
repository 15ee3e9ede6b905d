//! Integers widened to 64 bits.

use super::bound::{BoxedBound, Mapped, bound_of};
use super::compose::Stage;
use super::number::sealed::Arithmetic;
use super::source::Source;
use super::traits::same_accumulator;
use super::{Integer, Number, Operator, Position, Twin, Wgsl, Word};
use crate::Item;

/// An operator over integers that are first widened to `u64` or `i64`, such as `Wide(Sum)` or
/// `Wide(CheckedProduct)`. It takes an [`Integer`], an array of them, or a pair of either.
///
/// ```
/// use wgpu_reduce::{op::{Sum, Wide}, reference::reduce};
///
/// assert_eq!(reduce(Wide(Sum), &[u32::MAX, 1]), 1 << 32);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Wide<O>(pub O);

/// An item made of integers of one type.
pub trait Integers: Item {
    type Component: Integer;
    type Widened: Item;
    const COMPONENTS: u32;

    fn widened(self) -> Self::Widened;
}

impl<T: Integer> Integers for T {
    type Component = T;
    type Widened = T::Long;
    const COMPONENTS: u32 = 1;

    fn widened(self) -> T::Long {
        self.into()
    }
}

impl<T: Integer + bytemuck::Pod, const N: usize> Integers for [T; N] {
    type Component = T;
    type Widened = [T::Long; N];
    const COMPONENTS: u32 = N as u32;

    fn widened(self) -> [T::Long; N] {
        self.map(Into::into)
    }
}

impl<T: Integers<Widened: crate::Element> + crate::Element> Integers for (T, T) {
    type Component = T::Component;
    type Widened = (T::Widened, T::Widened);
    const COMPONENTS: u32 = 2 * T::COMPONENTS;

    fn widened(self) -> Self::Widened {
        (self.0.widened(), self.1.widened())
    }
}

impl Stage {
    /// Widens each of the integers of a `T` to 64 bits first.
    pub fn widening<T: Integers>(self) -> Self {
        fn widen<W: Word>(components: u32) -> Wgsl {
            Source::of::<W>("op::elements::widen").with("LANES", components).function::<W>("widen")
        }
        self.after_map::<T>(widen::<<T::Component as Number>::Wide>(T::COMPONENTS))
    }
}

impl<T: Integers, O: Operator<T::Widened>> Operator<T> for Wide<O> {
    type Output = O::Output;

    fn wgsl(&self) -> Wgsl {
        if <T::Component as Number>::Wide::WORDS == 2 {
            return self.0.wgsl();
        }
        Stage::of::<T::Widened, _>(&self.0).widening::<T>().wgsl
    }
}

impl<T: Integers, O: Twin<T::Widened>> Twin<T> for Wide<O> {
    same_accumulator!(0);

    fn lift(&self, value: T, at: Position) -> O::Acc {
        self.0.lift(value.widened(), at)
    }

    fn finish(&self, acc: O::Acc, at: Position) -> O::Output {
        self.0.finish(acc, at)
    }

    fn bound(&self) -> BoxedBound<'_, T> {
        Some(Box::new(Mapped { bound: bound_of(&self.0)?, map: |value: T, _| Some(value.widened()) }))
    }
}
