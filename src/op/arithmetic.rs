//! Sums and products in the elements' wide type.

use super::bound::{BoxedBound, SumBound, same_bits};
use super::number::sealed::Arithmetic;
use super::source::{Source, shader};
use super::{Atomic, Number, Operator, Position, Twin, Wgsl, Word};

/// The sum, in the elements' [wide type](Number::Wide). Integers wrap; floats follow the carry tree.
/// Empty input gives 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum;

pub(super) fn sum_wgsl<W: Word>() -> Wgsl {
    let sum = Source::arithmetic::<W>().with(shader!("sum")).operator::<W>("sum");
    match (W::FLOAT, W::WORDS) {
        (false, words) => sum.exact().atomics(&[Atomic::Add, Atomic::Carry][..words as usize]),
        (true, 1) => sum.atomics([Atomic::FloatAdd]),
        (true, _) => {
            let emulated = Source::bits::<W>().with(shader!("number/round")).with(shader!("number/soft_add"));
            sum.without_f64(emulated.with(shader!("sum")).operator::<W>("sum"))
        }
    }
}

impl<T: Number> Operator<T> for Sum {
    type Output = T::Wide;

    fn wgsl(&self) -> Wgsl {
        sum_wgsl::<T::Wide>()
    }
}

impl<T: Number> Twin<T> for Sum {
    type Acc = T::Wide;

    fn identity(&self) -> T::Wide {
        T::Wide::ZERO
    }

    fn lift(&self, value: T, _: Position) -> T::Wide {
        value.widen()
    }

    fn combine(&self, left: T::Wide, right: T::Wide) -> T::Wide {
        left.plus(right)
    }

    fn finish(&self, sum: T::Wide, _: Position) -> T::Wide {
        sum
    }

    fn bound(&self) -> BoxedBound<'_, T> {
        if T::Wide::FLOAT { Some(Box::new(SumBound::new(false))) } else { same_bits::<T, T::Wide>() }
    }
}
