//! Built-in operators over arrays, component by component.

use super::bound::{BoxedBound, bound_of};
use super::compose::Stage;
use super::*;
use std::array;

pub(super) fn combine<T, O: Twin<T>, const N: usize>(op: &O, left: [O::Acc; N], right: [O::Acc; N]) -> [O::Acc; N] {
    array::from_fn(|lane| op.combine(left[lane].clone(), right[lane].clone()))
}

pub(super) fn bound<'a, T: 'a, O: Twin<T>, const N: usize>(op: &'a O) -> BoxedBound<'a, [T; N]> {
    Some(Box::new(LaneBounds((0..N).map(|_| bound_of(op)).collect::<Option<_>>()?)))
}

struct LaneBounds<'a, T>(Vec<Box<dyn Bound<T> + 'a>>);

impl<T, const N: usize> Bound<[T; N]> for LaneBounds<'_, T> {
    fn push(&mut self, value: [T; N], at: Position) {
        self.0.iter_mut().zip(value).for_each(|(bound, component)| bound.push(component, at));
    }

    fn allow(&self, depth: u64, allowances: &mut Vec<Allowance>) {
        self.0.iter().for_each(|bound| bound.allow(depth, allowances));
    }
}

macro_rules! componentwise {
    ($($op:ty $(where $inner:ident)?),* $(,)?) => {$(
        impl<T: Number, const N: usize $(, $inner)?> Operator<[T; N]> for $op
        where
            Self: Operator<T>,
        {
            type Output = [<Self as Operator<T>>::Output; N];

            fn wgsl(&self) -> Wgsl {
                Stage::of::<T, _>(self).lanes(N).wgsl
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

            fn bound(&self) -> BoxedBound<'_, [T; N]> {
                bound(self)
            }
        }
    )*};
}
componentwise! {
    Sum, Product, CheckedSum, CheckedProduct, SumOfSquares,
    Min, Max, ArgMin, ArgMax, MaxMagnitude,
    Any, All, BitAnd, BitOr, BitXor,
    Summary, Mean, Variance, StdDev, Stats, LogSumExp,
    Compensated<O> where O, Exact<O> where O, SkipNan<O> where O,
}
