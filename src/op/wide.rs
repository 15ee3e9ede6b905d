//! Integers taken in a width that the caller names.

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

/// An operator over 8- or 16-bit integers that are taken as `u32` or `i32`, and so wrap as those do.
///
/// Without it a [`Sum`](super::Sum), [`Product`](super::Product), [`SumOfSquares`](super::SumOfSquares) or
/// [`Dot`](super::Dot) of narrow integers never wraps. A host call gives an error if a total does not fit 32 bits. A plan
/// has no way to tell, so `bind` refuses an input that is long enough for that. This is for totals that are known to fit.
///
/// ```
/// use wgpu_reduce::{blocking::Gpu, op::{Sum, Wrapping}};
///
/// let gpu = Gpu::open()?;
/// let (sizes, starts) = (gpu.upload(&vec![3u16; 100_000])?, gpu.allocate(100_000)?);
/// assert!(gpu.context().scan::<u16, _>(Sum).compile_lazily()?.bind(&sizes, &starts).is_err());
/// gpu.run(&gpu.context().scan::<u16, _>(Wrapping(Sum)).compile_lazily()?.bind(&sizes, &starts)?)?;
/// assert_eq!(gpu.read(&starts)?.last(), Some(&300_000));
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Wrapping<O>(pub O);

/// An item made of integers of one type.
pub trait Integers: Item {
    type Component: Integer;
    type Widened: Item;
    /// With each in its wide type.
    type Words: Item;
    const COMPONENTS: u32;

    fn widened(self) -> Self::Widened;
    fn words(self) -> Self::Words;
}

impl<T: Integer> Integers for T {
    type Component = T;
    type Widened = T::Long;
    type Words = T::Wide;
    const COMPONENTS: u32 = 1;

    fn widened(self) -> T::Long {
        self.into()
    }

    fn words(self) -> T::Wide {
        self.widen()
    }
}

impl<T: Integer + bytemuck::Pod, const N: usize> Integers for [T; N] {
    type Component = T;
    type Widened = [T::Long; N];
    type Words = [T::Wide; N];
    const COMPONENTS: u32 = N as u32;

    fn widened(self) -> [T::Long; N] {
        self.map(Into::into)
    }

    fn words(self) -> [T::Wide; N] {
        self.map(T::widen)
    }
}

impl<T: Integers<Widened: crate::Element, Words: crate::Element> + crate::Element> Integers for (T, T) {
    type Component = T::Component;
    type Widened = (T::Widened, T::Widened);
    type Words = (T::Words, T::Words);
    const COMPONENTS: u32 = 2 * T::COMPONENTS;

    fn widened(self) -> Self::Widened {
        (self.0.widened(), self.1.widened())
    }

    fn words(self) -> Self::Words {
        (self.0.words(), self.1.words())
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

impl<T: Integers, O: Operator<T::Words>> Operator<T> for Wrapping<O> {
    type Output = O::Output;

    fn wgsl(&self) -> Wgsl {
        self.0.wgsl()
    }
}

macro_rules! converting_twin {
    ($op:ident, $converted:ident, $convert:ident) => {
        impl<T: Integers, O: Twin<T::$converted>> Twin<T> for $op<O> {
            same_accumulator!(0);

            fn lift(&self, value: T, at: Position) -> O::Acc {
                self.0.lift(value.$convert(), at)
            }

            fn finish(&self, acc: O::Acc, at: Position) -> O::Output {
                self.0.finish(acc, at)
            }

            fn bound(&self) -> BoxedBound<'_, T> {
                Some(Box::new(Mapped { bound: bound_of(&self.0)?, map: |value: T, _| Some(value.$convert()) }))
            }
        }
    };
}
converting_twin!(Wide, Widened, widened);
converting_twin!(Wrapping, Words, words);
