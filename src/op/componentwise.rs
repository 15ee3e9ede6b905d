//! Built-in operators over arrays, component by component.

use super::bound::BoxedBound;
use super::compose::Stage;
use super::lanes::{bound, combine};
use super::packing::{end_to_end, take};
use super::*;
use std::array;

macro_rules! componentwise {
    ($($op:ty $(where $inner:ident)?),* $(,)?) => {$(
        impl<T: Number, const N: usize $(, $inner)?> Operator<[T; N]> for $op
        where
            Self: Operator<T>,
        {
            type Output = [<Self as Operator<T>>::Output; N];

            fn wgsl(&self) -> Wgsl {
                Stage::of::<T, _>(self).lanes(N as u32).wgsl
            }
        }

        impl<T: Number, const N: usize $(, $inner)?> Twin<[T; N]> for $op
        where
            Self: Twin<T>,
        {
            type Acc = [<Self as Twin<T>>::Acc; N];

            fn identity(&self) -> [<Self as Twin<T>>::Acc; N] {
                array::from_fn(|_| Twin::<T>::identity(self))
            }

            fn lift(&self, value: [T; N], at: Position) -> [<Self as Twin<T>>::Acc; N] {
                value.map(|component| Twin::<T>::lift(self, component, at))
            }

            fn combine(
                &self,
                left: [<Self as Twin<T>>::Acc; N],
                right: [<Self as Twin<T>>::Acc; N],
            ) -> [<Self as Twin<T>>::Acc; N] {
                combine::<T, _, N>(self, left, right)
            }

            fn finish(&self, acc: [<Self as Twin<T>>::Acc; N], at: Position) -> [<Self as Operator<T>>::Output; N] {
                acc.map(|acc| Twin::<T>::finish(self, acc, at))
            }

            fn finish_to_odd(&self, acc: [<Self as Twin<T>>::Acc; N], at: Position) -> [<Self as Operator<T>>::Output; N] {
                acc.map(|acc| Twin::<T>::finish_to_odd(self, acc, at))
            }

            fn acc_to_words(&self, acc: &[<Self as Twin<T>>::Acc; N]) -> Option<Vec<u32>> {
                end_to_end(acc.iter().map(|acc| Twin::<T>::acc_to_words(self, acc)))
            }

            fn acc_from_words(&self, mut words: &[u32]) -> Option<[<Self as Twin<T>>::Acc; N]> {
                (0..N).map(|_| take::<T, _>(self, &mut words)).collect::<Option<Vec<_>>>()?.try_into().ok()
            }

            fn bound(&self) -> BoxedBound<'_, [T; N]> {
                bound(self)
            }
        }
    )*};
}
componentwise! {
    Sum, ScaledSum, Product, CheckedSum, CheckedProduct, SumOfSquares,
    Min, Max, ArgMin, ArgMax, MaxMagnitude,
    Any, All, BitAnd, BitOr, BitXor,
    Summary, Mean, Variance, StdDev, Stats, LogSumExp,
    Compensated<O> where O, Exact<O> where O, SkipNan<O> where O,
}
