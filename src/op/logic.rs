//! Truth, bits and counting.

use super::fold::fold;
use super::number::sealed::Arithmetic;
use super::source::Source;
use super::{Atomic, Integer, Number, RustType, Wgsl, Word};
use crate::Item;

/// 1 if any element is non-zero, and otherwise 0, as a `u32`. NaN is non-zero. Empty input gives 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Any;

/// 1 if every element is non-zero, and otherwise 0, as a `u32`. NaN is non-zero. Empty input gives 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct All;

/// The bitwise and, in the [wide type](Number::Wide). Empty input sets every bit of that.
#[derive(Clone, Copy, Debug, Default)]
pub struct BitAnd;

/// The bitwise or, in the [wide type](Number::Wide). Empty input gives 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct BitOr;

/// The bitwise exclusive or, in the [wide type](Number::Wide). Empty input gives 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct BitXor;

/// The number of elements, of any type. Inside a [`Filter`](super::Filter) it counts those that are kept.
#[derive(Clone, Copy, Debug, Default)]
pub struct Count;

fold! {
    impl<T: Number> Any(T) -> u32 {
        wgsl: truth::<T::Wide>("any", Atomic::Or),
        identity: 0,
        lift: |x| (x.widen() != T::Wide::ZERO).into(),
        combine: |a, b| a | b,
    }
}

fold! {
    impl<T: Number> All(T) -> u32 {
        wgsl: truth::<T::Wide>("all", Atomic::And),
        identity: 1,
        lift: |x| (x.widen() != T::Wide::ZERO).into(),
        combine: |a, b| a & b,
    }
}

fold! {
    impl<T: Integer> BitAnd(T) -> T::Wide {
        wgsl: bitwise::<T::Wide>("and", "op::logic::and", Atomic::And),
        identity: T::Wide::from_i128(-1),
        lift: T::widen,
        combine: |a, b| T::Wide::from_i128(a.to_i128() & b.to_i128()),
    }
}

fold! {
    impl<T: Integer> BitOr(T) -> T::Wide {
        wgsl: bitwise::<T::Wide>("or", "op::logic::or", Atomic::Or),
        identity: T::Wide::ZERO,
        lift: T::widen,
        combine: |a, b| T::Wide::from_i128(a.to_i128() | b.to_i128()),
    }
}

fold! {
    impl<T: Integer> BitXor(T) -> T::Wide {
        wgsl: bitwise::<T::Wide>("xor", "op::logic::xor", Atomic::Xor),
        identity: T::Wide::ZERO,
        lift: T::widen,
        combine: |a, b| T::Wide::from_i128(a.to_i128() ^ b.to_i128()),
    }
}

fold! {
    impl<T: Item> Count(T) -> u64 {
        wgsl: {
            let source = Source::new("op::logic::count").with("ELEMENT_WORDS", RustType::of::<T>().map_or(1, |ty| ty.0.len() as u32));
            source.named("count").commutative().exact().atomics(Atomic::sum(2))
        },
        identity: 0,
        lift: |_| 1,
        combine: u64::wrapping_add,
    }
}

fn truth<W: Word>(name: &str, atomic: Atomic) -> Wgsl {
    let source = Source::of::<W>("op::logic::truth").with("EVERY", atomic == Atomic::And);
    source.operator::<W>(name).exact().atomics([atomic])
}

fn bitwise<W: Word>(name: &str, path: &'static str, atomic: Atomic) -> Wgsl {
    Source::of::<W>(path).operator::<W>(name).exact().atomics(vec![atomic; W::WORDS as usize])
}
