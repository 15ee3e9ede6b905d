//! Sums and products in the elements' wide type.

use super::bound::{BoxedBound, Mapped, SumBound, growth, same_bits};
use super::compose::Stage;
use super::number::{Partial, RealOf, sealed::Arithmetic};
use super::packing::{end_to_end, take};
use super::source::Source;
use super::wgsl::{Growth, NarrowTotal};
use super::{
    Allowance, Atomic, Bound, Checked, Number, Operator, Position, Revision, Twin, Wgsl, Word, checked, lanes,
};
use crate::numeric::Real;
use std::array;

/// The sum, in the elements' [wide type](Number::Wide). Floats follow the carry tree, and so does each result of
/// their scan, which therefore never falls unless an element is negative. Empty input gives 0.
///
/// Integers of 32 and 64 bits wrap. A total of narrower ones is right or an error: see [`Wrapping`](super::Wrapping).
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum;

/// The product, in the elements' [wide type](Number::Wide). Empty input gives 1.
///
/// Floats overflow or underflow only if the whole product does. Integers are as in a [`Sum`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Product;

/// The [`Sum`] of each element's square.
#[derive(Clone, Copy, Debug, Default)]
pub struct SumOfSquares;

/// The [`Sum`] of the products of two zipped inputs. Each product is rounded before it is added.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dot;

/// Implements `Operator` and `Twin` for a total whose accumulator is `T`'s [`Partial`] of that name.
macro_rules! total {
    ($op:ident($input:ty): $partial:ident { wgsl: $wgsl:expr, lift: $lift:expr, float_bound: $bound:expr, }) => {
        impl<T: Number> Operator<$input> for $op {
            type Output = T::Wide;

            fn wgsl(&self) -> Wgsl {
                $wgsl
            }
        }

        impl<T: Number> Twin<$input> for $op {
            type Acc = T::$partial;

            fn identity(&self) -> Self::Acc {
                Partial::identity()
            }

            fn lift(&self, value: $input, _: Position) -> Self::Acc {
                let lift: fn($input) -> T::Wide = $lift;
                Partial::of(lift(value))
            }

            fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc {
                left.joined(right)
            }

            fn finish(&self, acc: Self::Acc, _: Position) -> T::Wide {
                acc.result()
            }

            fn acc_to_words(&self, acc: &Self::Acc) -> Option<Vec<u32>> {
                Some(acc.words())
            }

            fn acc_from_words(&self, words: &[u32]) -> Option<Self::Acc> {
                Partial::from_words(words)
            }

            fn bound(&self) -> BoxedBound<'_, $input> {
                if T::Wide::FLOAT { Some(Box::new($bound)) } else { same_bits::<$input, T::Wide>() }
            }
        }
    };
}

total! {
    Sum(T): Terms {
        wgsl: Wgsl { is_running: T::Wide::FLOAT, ..sum_after::<T>(Growth::Sum, |sum| sum) },
        lift: T::widen,
        float_bound: SumBound::new(false),
    }
}

total! {
    Product(T): Factors {
        wgsl: product::<T>(),
        lift: T::widen,
        float_bound: ProductBound::default(),
    }
}

total! {
    SumOfSquares(T): Terms {
        wgsl: sum_after::<T>(Growth::SumOfProducts, |sum| {
            sum.after_map::<T>(Source::of::<T::Wide>("op::arithmetic::square").function::<T::Wide>("square"))
        }),
        lift: |x| x.widen().times(x.widen()),
        float_bound: Mapped { bound: Box::new(DotBound(SumBound::new(false))), map: |x: T, _| Some((x, x)) },
    }
}

total! {
    Dot((T, T)): Terms {
        wgsl: sum_after::<T>(Growth::SumOfProducts, |sum| {
            sum.after_map::<(T, T)>(Source::of::<T::Wide>("op::arithmetic::multiply").function::<T::Wide>("multiply"))
        }),
        lift: |(a, b)| a.widen().times(b.widen()),
        float_bound: DotBound(SumBound::new(false)),
    }
}

/// The sum of the terms that `map` makes of `T`s.
fn sum_after<T: Number>(growth: Growth, map: impl Fn(Stage) -> Stage) -> Wgsl {
    unwrapping::<T>(map(sum::<T::Wide>()).wgsl, growth, || {
        let checked = checked::long_sum::<T::Wide>().then::<Checked<T::Wide>>(checked::narrow::<T::Wide>());
        map(fitting::<T::Wide>(checked, Revision::FittingSum { is_signed: T::Wide::SIGNED }))
    })
}

fn product<T: Number>() -> Wgsl {
    if T::Wide::FLOAT {
        let product = Source::of::<T::Wide>("op::product").operator::<T::Wide>("product");
        return Wgsl { revision: Some(Revision::ScaledProduct { is_double: T::Wide::WORDS == 2 }), ..product };
    }
    let product = Source::of::<T::Wide>("op::arithmetic::product").operator::<T::Wide>("product").exact();
    unwrapping::<T>(product, Growth::Product, || {
        fitting::<T::Wide>(checked::product::<T::Wide>(), Revision::FittingProduct { is_signed: T::Wide::SIGNED })
    })
}

/// `plain`, with its `watched` form beside it if `T` is a narrow integer.
fn unwrapping<T: Number>(plain: Wgsl, growth: Growth, watched: impl FnOnce() -> Stage) -> Wgsl {
    let is_narrow = !T::Wide::FLOAT && size_of::<T>() < 4;
    let narrow_total = is_narrow.then(|| NarrowTotal { element: T::scalars()[0], growth, watched: watched().wgsl });
    Wgsl { narrow_total: narrow_total.map(Box::new), ..plain }
}

/// Gives the value of a checked total, or raises an alarm.
fn fitting<W: Word>(checked: Stage, revision: Revision) -> Stage {
    let mut stage = checked.then::<W>(Source::of::<W>("op::checked::fitting").named("fitting"));
    stage.wgsl.revision = Some(revision);
    stage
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
    type Acc = [T::Terms; N];

    fn identity(&self) -> Self::Acc {
        [Partial::identity(); N]
    }

    fn lift(&self, value: ([T; N], [T; N]), at: Position) -> Self::Acc {
        transpose(value).map(|pair| self.lift(pair, at))
    }

    fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc {
        lanes::combine::<(T, T), _, N>(self, left, right)
    }

    fn finish(&self, acc: Self::Acc, _: Position) -> Self::Output {
        acc.map(Partial::result)
    }

    fn acc_to_words(&self, acc: &Self::Acc) -> Option<Vec<u32>> {
        end_to_end(acc.map(|lane| Some(lane.words())))
    }

    fn acc_from_words(&self, mut words: &[u32]) -> Option<Self::Acc> {
        (0..N).map(|_| take::<(T, T), _>(self, &mut words)).collect::<Option<Vec<_>>>()?.try_into().ok()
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
    /// The base-2 logarithm of the product's magnitude.
    whole: f64,
}

impl<T: Number> Bound<T> for ProductBound {
    fn push(&mut self, value: T, _: Position) {
        self.count += 1;
        self.whole += value.widen().to_f64().abs().log2();
    }

    fn allow(&self, _: u64, allowances: &mut Vec<Allowance>) {
        // Both the device and the reference round.
        let rounding = 2.0 * growth::<RealOf<T>>(self.count as f64);
        // `max` drops the NaN of an unbounded growth times nothing.
        allowances.push(Allowance::FromReference((rounding * self.whole.exp2()).max(0.0) + RealOf::<T>::LEAST_NORMAL));
    }
}
