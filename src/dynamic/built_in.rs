//! One built-in over one wide type, behind traits that name no type. Only this file is generic over them.

use super::values::Values;
use crate::op::{Allowance, Bound, Operator, Position, Stage, Twin, Wgsl, bound_of, same_accumulator};
use crate::reference::{Reducer, Scanner};
use crate::{Element, Item, Scalar};
use std::borrow::Cow;
use std::marker::PhantomData;

pub(super) trait BuiltIn: Send + Sync {
    fn stage(&self) -> Stage;
    fn scalars(&self) -> Vec<Scalar>;
    fn reducer(&self) -> Box<dyn Reducing>;
    fn scanner(&self, is_exclusive: bool, is_running: bool) -> Box<dyn Scanning>;
    fn bound(&self) -> Option<BoundOfValues<'_>>;
}

pub(super) trait Reducing: Send {
    fn restart(&mut self, base: Position);
    fn feed(&mut self, values: Values);
    #[cfg(feature = "rayon")]
    fn feed_threaded(&mut self, values: Values);
    fn result(&self, into: &mut Vec<u8>);
}

pub(super) trait Scanning: Send {
    fn restart(&mut self, base: Position);
    fn feed(&mut self, values: Values, into: &mut Vec<u8>);
}

/// An error bound that takes many elements at once.
pub(super) type BoundOfValues<'a> = Box<dyn for<'v> Bound<Values<'v>> + 'a>;

/// The input type of a built-in, into which [`Values`] are converted: a number, or a pair for a dot product.
pub(super) trait Readable: Item {
    fn read(values: Values<'_>) -> Cow<'_, [Self]>;
}

macro_rules! readable {
    ($($word:ty),*; $($narrow:ty as $wide:ty),*) => {
        $(readable!($word, |values| values.words(), |values| values.pairs().into());)*
        $(readable!(
            $narrow,
            |values| values.words::<$wide>().iter().map(|&word| word as $narrow).collect(),
            |values| values.pairs::<$wide>().into_iter().map(|(a, b)| (a as $narrow, b as $narrow)).collect()
        );)*
    };
    ($number:ty, |$values:ident| $read:expr, |$pairs:ident| $read_pairs:expr) => {
        impl Readable for $number {
            fn read($values: Values<'_>) -> Cow<'_, [Self]> {
                $read
            }
        }

        impl Readable for ($number, $number) {
            fn read($pairs: Values<'_>) -> Cow<'_, [Self]> {
                $read_pairs
            }
        }
    };
}
readable!(u32, i32, u64, i64, f32, f64; u16 as u32, i16 as i32);

#[derive(Clone, Copy)]
struct Typed<T, O> {
    op: O,
    /// Whether its result is then rounded to 16 bits.
    is_narrowed: bool,
    item: PhantomData<fn(T)>,
}

pub(super) fn built_in<T: Readable, O: Twin<T> + Copy + Send + Sync + 'static>(
    op: O,
    is_narrowed: bool,
) -> Box<dyn BuiltIn> {
    Box::new(Typed { op, is_narrowed, item: PhantomData })
}

impl<T, O: Operator<T>> Operator<T> for Typed<T, O> {
    type Output = O::Output;

    fn wgsl(&self) -> Wgsl {
        self.op.wgsl()
    }
}

impl<T, O: Twin<T>> Twin<T> for Typed<T, O> {
    same_accumulator!(op);

    fn lift(&self, value: T, at: Position) -> O::Acc {
        self.op.lift(value, at)
    }

    fn finish(&self, acc: O::Acc, at: Position) -> O::Output {
        if self.is_narrowed { self.op.finish_to_odd(acc, at) } else { self.op.finish(acc, at) }
    }

    fn accumulate_at_once(&self, values: &[T]) -> Option<O::Acc> {
        self.op.accumulate_at_once(values)
    }
}

impl<T: Readable, O: Twin<T> + Copy + Send + Sync + 'static> BuiltIn for Typed<T, O> {
    fn stage(&self) -> Stage {
        Stage::of::<T, O>(&self.op)
    }

    fn scalars(&self) -> Vec<Scalar> {
        O::Output::scalars()
    }

    fn reducer(&self) -> Box<dyn Reducing> {
        Box::new(Reducer::new(*self))
    }

    fn scanner(&self, is_exclusive: bool, is_running: bool) -> Box<dyn Scanning> {
        let scanner = Scanner::in_order(*self, is_running);
        Box::new(if is_exclusive { scanner.exclusive() } else { scanner })
    }

    fn bound(&self) -> Option<BoundOfValues<'_>> {
        Some(Box::new(Reading(bound_of(&self.op)?)))
    }
}

impl<T: Readable, O: Twin<T> + Send + Sync> Reducing for Reducer<T, O> {
    fn restart(&mut self, base: Position) {
        Reducer::restart(self, base);
    }

    fn feed(&mut self, values: Values) {
        Reducer::feed(self, &T::read(values));
    }

    #[cfg(feature = "rayon")]
    fn feed_threaded(&mut self, values: Values) {
        Reducer::feed_threaded(self, &T::read(values));
    }

    fn result(&self, into: &mut Vec<u8>) {
        into.extend(bytemuck::bytes_of(&Reducer::result(self)));
    }
}

impl<T: Readable, O: Twin<T> + Send> Scanning for Scanner<T, O> {
    fn restart(&mut self, base: Position) {
        Scanner::restart(self, base);
    }

    fn feed(&mut self, values: Values, into: &mut Vec<u8>) {
        into.extend_from_slice(bytemuck::cast_slice(&Scanner::feed(self, &T::read(values))));
    }
}

struct Reading<'a, T>(Box<dyn Bound<T> + 'a>);

impl<T: Readable> Bound<Values<'_>> for Reading<'_, T> {
    fn push(&mut self, values: Values, first: Position) {
        T::read(values).iter().zip(0..).for_each(|(&value, i)| self.0.push(value, first.advanced(i)));
    }

    fn allow(&self, depth: u64, allowances: &mut Vec<Allowance>) {
        self.0.allow(depth, allowances);
    }
}
