//! An operator over only some of the elements.

use super::bound::{BoxedBound, Mapped, bound_of};
use super::compose::Stage;
use super::number::sealed::Arithmetic;
use super::packing::{end_to_end, from_words, to_words};
use super::source::Source;
use super::{Number, Operator, Position, Twin, Wgsl};
use crate::Item;

/// An operator over the elements that a WGSL predicate keeps.
///
/// They keep their indices and their places in the tree, and the operator's `finish` is given their count.
///
/// ```
/// use wgpu_reduce::{Tolerance, blocking::Gpu, op::{Filter, Mean, Wgsl}};
///
/// let positive = Wgsl::new("positive", "fn keep(x: f32) -> bool { return x > 0.0; }");
/// let mean_gain = Filter::new(positive, Mean).twin(|x: f32, _| x > 0.0);
/// let (got, verdict) = Gpu::open()?.reduce_checked(mean_gain, &[2.0, -9.0, 4.0], Tolerance::Bits)?;
/// assert!(got == 3.0 && verdict.passed());
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Filter<O, F = ()> {
    predicate: Wgsl,
    op: O,
    twin: F,
}

impl<O> Filter<O> {
    /// `predicate` defines `fn keep(x: In, at: WrPosition) -> bool`, where `at` may be left out.
    pub fn new(predicate: Wgsl, op: O) -> Self {
        Self { predicate, op, twin: () }
    }

    /// Adds the same predicate in Rust, for the CPU reference.
    pub fn twin<T, F: Fn(T, Position) -> bool + Sync>(self, twin: F) -> Filter<O, F> {
        Filter { predicate: self.predicate, op: self.op, twin }
    }
}

impl<T: Item, O: Operator<T>, F> Operator<T> for Filter<O, F> {
    type Output = O::Output;

    fn wgsl(&self) -> Wgsl {
        Stage::of::<T, _>(&self.op).filtered(self.predicate.clone()).wgsl
    }
}

/// The items of a twin whose accumulator is the count of kept elements and `O`'s accumulator of them. Unless it
/// `$filters`, it keeps all, and its WGSL has no count.
macro_rules! filter_twin {
    ($op:tt, $filters:expr, |$this:ident| $keep:expr) => {
        type Acc = (u64, O::Acc);

        fn identity(&self) -> Self::Acc {
            (0, self.$op.identity())
        }

        fn lift(&self, value: T, at: Position) -> Self::Acc {
            let $this = self;
            if $keep(value, at) { (1, self.$op.lift(value, at)) } else { (0, self.$op.identity()) }
        }

        fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc {
            match (left.0, right.0) {
                (0, _) if $filters => right,
                (_, 0) if $filters => left,
                _ => (left.0.wrapping_add(right.0), self.$op.combine(left.1, right.1)),
            }
        }

        fn finish(&self, (count, acc): Self::Acc, at: Position) -> O::Output {
            self.$op.finish(acc, if $filters { Position { count, ..at } } else { at })
        }

        fn finish_to_odd(&self, (count, acc): Self::Acc, at: Position) -> O::Output {
            self.$op.finish_to_odd(acc, if $filters { Position { count, ..at } } else { at })
        }

        fn acc_to_words(&self, (count, acc): &Self::Acc) -> Option<Vec<u32>> {
            end_to_end([Some(if $filters { to_words(*count) } else { Vec::new() }), self.$op.acc_to_words(acc)])
        }

        fn acc_from_words(&self, mut words: &[u32]) -> Option<Self::Acc> {
            let count = if $filters { from_words(words.split_off(..2)?)? } else { 0 };
            Some((count, self.$op.acc_from_words(words)?))
        }

        fn bound(&self) -> BoxedBound<'_, T> {
            let $this = self;
            let keep = $keep;
            let map = move |value, at| keep(value, at).then_some(value);
            Some(Box::new(Mapped { bound: bound_of(&self.$op)?, map }))
        }
    };
}

impl<T: Item, O: Twin<T>, F: Fn(T, Position) -> bool + Sync> Twin<T> for Filter<O, F> {
    filter_twin!(op, true, |filter| &filter.twin);
}

/// An operator over the elements that are not NaN, as NumPy's `nansum` family. Over arrays, each
/// component skips its own NaNs, and the result is an array of the operator's results. So
/// `SkipNan(MinMax)` lays each minimum beside its maximum; `(SkipNan(Min), SkipNan(Max))` has `MinMax`'s layout.
#[derive(Clone, Copy, Debug, Default)]
pub struct SkipNan<O>(pub O);

impl<T: Number, O: Operator<T>> Operator<T> for SkipNan<O> {
    type Output = O::Output;

    fn wgsl(&self) -> Wgsl {
        if !T::Wide::FLOAT {
            return self.0.wgsl();
        }
        let predicate = Source::of::<T::Wide>("op::elements::not_nan").named("not-nan");
        Stage::of::<T, _>(&self.0).filtered(predicate).wgsl
    }
}

fn is_a_number<T: Number>(value: T, _: Position) -> bool {
    !value.widen().is_not_a_number()
}

impl<T: Number, O: Twin<T>> Twin<T> for SkipNan<O> {
    filter_twin!(0, T::Wide::FLOAT, |_skip| is_a_number::<T>);
}
