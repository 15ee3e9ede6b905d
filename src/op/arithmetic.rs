//! Sums and products in the elements' wide type.

use super::bound::{BoxedBound, Mapped, SumBound, growth};
use super::compose::Stage;
use super::fold::fold;
use super::number::{RealOf, sealed::Arithmetic};
use super::source::Source;
use super::{Allowance, Atomic, Bound, Number, Operator, Position, Twin, Wgsl, Word, lanes, packing};
use crate::numeric::Real;
use std::array;

/// The sum, in the elements' [wide type](Number::Wide). Integers wrap; floats follow the carry tree.
/// Empty input gives 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum;

/// The product, in the elements' [wide type](Number::Wide). Integers wrap. Empty input gives 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Product;

/// The [`Sum`] of each element's square.
#[derive(Clone, Copy, Debug, Default)]
pub struct SumOfSquares;

/// The [`Sum`] of the products of two zipped inputs. Each product is rounded before it is added.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dot;

fold! {
    impl<T: Number> Sum(T) -> T::Wide {
        wgsl: sum::<T::Wide>().wgsl,
        identity: T::Wide::ZERO,
        lift: T::widen,
        combine: T::Wide::plus,
        float_bound: SumBound::new(false),
    }
}

fold! {
    impl<T: Number> Product(T) -> T::Wide {
        wgsl: {
            let product = Source::of::<T::Wide>("op::arithmetic::product").operator::<T::Wide>("product");
            if T::Wide::FLOAT { product } else { product.exact() }
        },
        identity: T::Wide::ONE,
        lift: T::widen,
        combine: T::Wide::times,
        float_bound: ProductBound::default(),
    }
}

fold! {
    impl<T: Number> SumOfSquares(T) -> T::Wide {
        wgsl: {
            let square = Source::of::<T::Wide>("op::arithmetic::square").function::<T::Wide>("square");
            sum::<T::Wide>().after_map::<T>(square).wgsl
        },
        identity: T::Wide::ZERO,
        lift: |x| x.widen().times(x.widen()),
        combine: T::Wide::plus,
        float_bound: Mapped { bound: Box::new(DotBound(SumBound::new(false))), map: |x: T, _| Some((x, x)) },
    }
}

fold! {
    impl<T: Number> Dot((T, T)) -> T::Wide {
        wgsl: {
            let multiply = Source::of::<T::Wide>("op::arithmetic::multiply");
            sum::<T::Wide>().after_map::<(T, T)>(multiply.function::<T::Wide>("multiply")).wgsl
        },
        identity: T::Wide::ZERO,
        lift: |(a, b)| a.widen().times(b.widen()),
        combine: T::Wide::plus,
        float_bound: DotBound(SumBound::new(false)),
    }
}

pub(super) fn sum<W: Word>() -> Stage {
    let sum = Source::of::<W>("op::arithmetic::sum").operator::<W>("sum");
    Stage::new::<W, W>(match (W::FLOAT, W::WORDS) {
        (false, words) => sum.exact().atomics(Atomic::sum(words)),
        (true, 1) => sum.atomics([Atomic::FloatAdd]),
        (true, _) => {
            let emulated = Source::of::<W>("op::arithmetic::sum").with("EMULATED", true);
            sum.without_f64(emulated.operator::<W>("sum"))
        }
    })
}

fn transpose<T: Copy, const N: usize>((a, b): ([T; N], [T; N])) -> [(T, T); N] {
    array::from_fn(|lane| (a[lane], b[lane]))
}

impl<T: Number + bytemuck::Pod, const N: usize> Operator<([T; N], [T; N])> for Dot {
    type Output = [T::Wide; N];

    fn wgsl(&self) -> Wgsl {
        let source = Source::of::<T::Wide>("op::elements::transposed").with("LANES", N as u32);
        let transpose = source.named("transpose");
        Stage::of::<(T, T), _>(self).lanes(N as u32).after_map::<([T; N], [T; N])>(transpose).wgsl
    }
}

impl<T: Number + bytemuck::Pod, const N: usize> Twin<([T; N], [T; N])> for Dot {
    type Acc = [T::Wide; N];

    fn identity(&self) -> Self::Acc {
        [T::Wide::ZERO; N]
    }

    fn lift(&self, value: ([T; N], [T; N]), at: Position) -> Self::Acc {
        transpose(value).map(|pair| self.lift(pair, at))
    }

    fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc {
        lanes::combine::<(T, T), _, N>(self, left, right)
    }

    fn finish(&self, acc: Self::Acc, _: Position) -> Self::Acc {
        acc
    }

    fn acc_to_words(&self, &acc: &Self::Acc) -> Option<Vec<u32>> {
        Some(packing::to_words(acc))
    }

    fn acc_from_words(&self, words: &[u32]) -> Option<Self::Acc> {
        packing::from_words(words)
    }

    fn bound(&self) -> BoxedBound<'_, ([T; N], [T; N])> {
        Some(Box::new(Mapped { bound: lanes::bound(self)?, map: |pair, _| Some(transpose::<T, N>(pair)) }))
    }
}

fn is_subnormal<F: Real>(x: f64) -> bool {
    x != 0.0 && x.abs() < F::LEAST_NORMAL
}

struct DotBound<F: Real>(SumBound<F>);

impl<T: Number> Bound<(T, T)> for DotBound<RealOf<T>> {
    fn push(&mut self, (a, b): (T, T), _: Position) {
        let product = a.widen().times(b.widen()).to_f64();
        // A flushed factor loses the whole product, however large the other is.
        let flushed = [a, b].iter().any(|factor| is_subnormal::<RealOf<T>>(factor.widen().to_f64()));
        self.0.add(Real::nearest(product), product.abs() * if flushed { 1.0 } else { RealOf::<T>::EPSILON });
    }

    fn allow(&self, depth: u64, allowances: &mut Vec<Allowance>) {
        Bound::<T>::allow(&self.0, depth, allowances);
    }
}

/// Every one of a product's roundings reaches the result, whatever the grouping.
#[derive(Default)]
struct ProductBound {
    count: u64,
    /// Base-2 logarithms of magnitudes: of the whole product, of the least product of a run that ends
    /// at the last factor, and of the least of any run.
    whole: f64,
    least_ending_here: f64,
    least: f64,
}

impl<T: Number> Bound<T> for ProductBound {
    fn push(&mut self, value: T, _: Position) {
        let log = value.widen().to_f64().abs().log2();
        self.count += 1;
        self.whole += log;
        self.least_ending_here = self.least_ending_here.min(0.0) + log;
        self.least = self.least.min(self.least_ending_here);
    }

    fn allow(&self, _: u64, allowances: &mut Vec<Allowance>) {
        let least_normal = RealOf::<T>::LEAST_NORMAL;
        // Both the device and the reference round.
        let rounding = 2.0 * growth::<RealOf<T>>(self.count as f64);
        let flushed = if self.least <= least_normal.log2() + 1.0 { 1.0 } else { 0.0 };
        allowances.push(Allowance::FromReference((rounding + flushed) * self.whole.exp2() + least_normal));
    }
}
