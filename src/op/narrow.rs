//! Results in 16 bits.

use super::bound::{BoxedBound, bound_of};
use super::compose::Stage;
use super::source::Source;
use super::{Operator, Position, Twin, Wgsl, Word};
use crate::numeric::single_to_odd;
use crate::{Element, Item, bf16, f16};
use bytemuck::Pod;

/// An operator whose result, a float or an array of them, is stored as [`f16`](struct@f16). It accumulates as it
/// otherwise would, and is rounded once, to nearest even. Under [`Exact`](super::Exact) that is the true value.
///
/// ```
/// use wgpu_reduce::{f16, op::{Sum, ToF16}, reference::reduce};
///
/// assert_eq!(reduce(ToF16(Sum), &[f16::ONE; 3000]), f16::from_f32(3000.0));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct ToF16<O>(pub O);

/// As [`ToF16`], for [`bf16`].
#[derive(Clone, Copy, Debug, Default)]
pub struct ToBf16<O>(pub O);

/// `f32`, `f64`, or an array of either.
pub trait Floats: Element + Pod {
    type Component: Word;
    type Narrowed<H: Element + Pod>: Element + Pod;

    fn narrowed<H: Element + Pod>(self, round: fn(f32) -> H) -> Self::Narrowed<H>;
}

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl Floats for $float {
            type Component = $float;
            type Narrowed<H: Element + Pod> = H;

            fn narrowed<H: Element + Pod>(self, round: fn(f32) -> H) -> H {
                round(single_to_odd(self.into()))
            }
        }

        impl<const N: usize> Floats for [$float; N] {
            type Component = $float;
            type Narrowed<H: Element + Pod> = [H; N];

            fn narrowed<H: Element + Pod>(self, round: fn(f32) -> H) -> [H; N] {
                self.map(|component| component.narrowed(round))
            }
        }
    )*};
}
floats!(f32, f64);

impl Stage {
    /// Rounds its result, which is an `F`, to `H`.
    pub fn narrowed<F: Floats, H: Element + Pod>(self) -> Self {
        let (is_bf16, lanes) = (H::scalars() == bf16::scalars(), F::scalars().len() as u32);
        let source = Source::of::<F::Component>("op::results::narrowed").with("LANES", lanes).with("TO_BF16", is_bf16);
        self.rounding_to_odd().then::<F::Narrowed<H>>(source.named(if is_bf16 { "to-bf16" } else { "to-f16" }))
    }
}

macro_rules! narrowing {
    ($op:ident, $half:ident) => {
        impl<T: Item, O: Operator<T, Output: Floats>> Operator<T> for $op<O> {
            type Output = <O::Output as Floats>::Narrowed<$half>;

            fn wgsl(&self) -> Wgsl {
                Stage::of::<T, _>(&self.0).narrowed::<O::Output, $half>().wgsl
            }
        }

        impl<T: Item, O: Twin<T, Output: Floats>> Twin<T> for $op<O> {
            super::traits::same_accumulator!(0);

            fn lift(&self, value: T, at: Position) -> O::Acc {
                self.0.lift(value, at)
            }

            fn finish(&self, acc: O::Acc, at: Position) -> Self::Output {
                self.0.finish_to_odd(acc, at).narrowed($half::from_f32)
            }

            fn bound(&self) -> BoxedBound<'_, T> {
                bound_of(&self.0)
            }

            fn accumulate_at_once(&self, values: &[T]) -> Option<O::Acc> {
                self.0.accumulate_at_once(values)
            }
        }
    };
}
narrowing!(ToF16, f16);
narrowing!(ToBf16, bf16);
