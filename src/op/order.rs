//! Least and greatest values, and where they are.

use super::bound::{BoxedBound, same_bits};
use super::compose::Stage;
use super::fold::fold;
use super::number::sealed::Arithmetic;
use super::packing::{end_to_end, from_words, take, to_words};
use super::source::Source;
use super::{Atomic, Extent, Number, Operator, Position, Twin, Wgsl, Word};
use crate::Item;

/// The least element. NaN propagates, and −0 is less than 0. Empty input gives the wide type's greatest
/// value, which for a float is infinity.
#[derive(Clone, Copy, Debug, Default)]
pub struct Min;

/// The greatest element. NaN propagates, and 0 is greater than −0. Empty input gives the wide type's
/// least value, which for a float is −infinity.
#[derive(Clone, Copy, Debug, Default)]
pub struct Max;

/// [`Min`] and [`Max`] in one pass. Over points, it is their bounding box.
#[derive(Clone, Copy, Debug, Default)]
pub struct MinMax;

/// The first index of the least element, or of a NaN if there is one. 0 and −0 tie. Empty input gives `u64::MAX`.
#[derive(Clone, Copy, Debug, Default)]
pub struct ArgMin;

/// The first index of the greatest element, or of a NaN if there is one. 0 and −0 tie. Empty input gives `u64::MAX`.
#[derive(Clone, Copy, Debug, Default)]
pub struct ArgMax;

/// The greatest absolute value, unsigned for integers. NaN propagates. Empty input gives 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct MaxMagnitude;

fold! {
    impl<T: Number> Min(T) -> T::Wide {
        wgsl: by_key::<T::Wide>(extreme::<T::Wide>(false), "min", Atomic::Min),
        identity: T::Wide::GREATEST,
        lift: |x| canonical(x.widen()),
        combine: |a, b| if b.is_not_a_number() || precedes(b, a) { b } else { a },
        stored: |x| from_bits(key_of::<T::Wide>(x).unwrap_or(0)), |key| of_key(bits_of::<T::Wide>(key)),
    }
}

fold! {
    impl<T: Number> Max(T) -> T::Wide {
        wgsl: by_key::<T::Wide>(extreme::<T::Wide>(true), "max", Atomic::Max),
        identity: T::Wide::LEAST,
        lift: |x| canonical(x.widen()),
        combine: |a, b| if b.is_not_a_number() || precedes(a, b) { b } else { a },
        stored: |x| from_bits(key_of::<T::Wide>(x).unwrap_or(u64::MAX)), |key| of_key(bits_of::<T::Wide>(key)),
    }
}

fold! {
    impl<T: Number> MaxMagnitude(T) -> <T::Wide as Word>::Magnitude {
        wgsl: by_key::<T::Wide>(Source::of::<T::Wide>("op::order::magnitude"), "max-magnitude", Atomic::Max),
        identity: Arithmetic::ZERO,
        lift: |x| match T::Wide::FLOAT {
            true => canonical(Arithmetic::from_f64(x.widen().to_f64().abs())),
            false => Arithmetic::from_i128(x.widen().to_i128().abs()),
        },
        combine: |a, b| if b.is_not_a_number() || a < b { b } else { a },
        stored: canonical, canonical,
    }
}

fn extreme<W: Word>(greatest: bool) -> Source {
    Source::of::<W>("op::order::extreme").with("GREATEST", greatest)
}

/// A key of two words cannot merge a word at a time.
fn by_key<W: Word>(source: Source, name: &str, atomic: Atomic) -> Wgsl {
    let wgsl = source.operator::<W>(name).exact();
    if W::WORDS == 1 { wgsl.atomics([atomic]) } else { wgsl }
}

fn canonical<W: Word>(x: W) -> W {
    if x.is_not_a_number() { W::from_f64(f64::NAN) } else { x }
}

fn bits_of<W: Word>(x: W) -> u64 {
    to_words(x).iter().rfold(0, |high, &word| high << 32 | u64::from(word))
}

fn from_bits<W: Word>(bits: u64) -> W {
    bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<W>()])
}

/// What is flipped between a value's bits and its key's.
fn flipped<W: Word>(is_negative: bool) -> u64 {
    if W::FLOAT && is_negative { u64::MAX } else { u64::from(W::SIGNED) << (32 * W::WORDS - 1) }
}

/// The key that `shaders/op/order.wgsl` holds of a number, in the low bits.
fn key_of<W: Word>(x: W) -> Option<u64> {
    (!x.is_not_a_number()).then(|| bits_of(x) ^ flipped::<W>(x.to_f64().is_sign_negative()))
}

fn of_key<W: Word>(key: u64) -> W {
    canonical(from_bits(key ^ flipped::<W>(key >> (32 * W::WORDS - 1) & 1 == 0)))
}

/// `a < b`, with −0 before 0.
fn precedes<W: Word>(a: W, b: W) -> bool {
    a < b || (W::FLOAT && a == b && a.to_f64().is_sign_negative())
}

impl<T: Item> Operator<T> for MinMax
where
    Min: Operator<T>,
    Max: Operator<T, Output = <Min as Operator<T>>::Output>,
{
    type Output = Extent<<Min as Operator<T>>::Output>;

    fn wgsl(&self) -> Wgsl {
        Stage::of::<T, _>(&Min).and(Stage::of::<T, _>(&Max)).wgsl
    }
}

impl<T: Item> Twin<T> for MinMax
where
    Min: Twin<T>,
    Max: Twin<T, Output = <Min as Operator<T>>::Output>,
{
    type Acc = (<Min as Twin<T>>::Acc, <Max as Twin<T>>::Acc);

    fn identity(&self) -> Self::Acc {
        (Min.identity(), Max.identity())
    }

    fn lift(&self, value: T, at: Position) -> Self::Acc {
        (Min.lift(value, at), Max.lift(value, at))
    }

    fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc {
        (Min.combine(left.0, right.0), Max.combine(left.1, right.1))
    }

    fn finish(&self, (min, max): Self::Acc, at: Position) -> Self::Output {
        Extent::new(Min.finish(min, at), Max.finish(max, at))
    }

    fn acc_to_words(&self, (min, max): &Self::Acc) -> Option<Vec<u32>> {
        end_to_end([Twin::<T>::acc_to_words(&Min, min), Twin::<T>::acc_to_words(&Max, max)])
    }

    fn acc_from_words(&self, mut words: &[u32]) -> Option<Self::Acc> {
        take::<T, _>(&Min, &mut words).zip(take::<T, _>(&Max, &mut words))
    }

    fn bound(&self) -> BoxedBound<'_, T> {
        same_bits::<T, Self::Output>()
    }
}

macro_rules! arg_extreme {
    ($op:ident, $name:literal, greatest: $greatest:literal, worst: $worst:ident) => {
        impl<T: Number> Operator<T> for $op {
            type Output = u64;

            fn wgsl(&self) -> Wgsl {
                Source::of::<T::Wide>("op::order::place").with("GREATEST", $greatest).operator::<T::Wide>($name).exact()
            }
        }

        impl<T: Number> Twin<T> for $op {
            type Acc = (T::Wide, u64);

            fn identity(&self) -> Self::Acc {
                (T::Wide::$worst, u64::MAX)
            }

            fn lift(&self, value: T, at: Position) -> Self::Acc {
                (value.widen(), at.index)
            }

            fn combine(&self, left: Self::Acc, right: Self::Acc) -> Self::Acc {
                let beats = |a: T::Wide, b: T::Wide| {
                    (a.is_not_a_number() && !b.is_not_a_number()) || if $greatest { a > b } else { a < b }
                };
                if beats(right.0, left.0) || (!beats(left.0, right.0) && right.1 < left.1) { right } else { left }
            }

            fn finish(&self, (_, index): Self::Acc, _: Position) -> u64 {
                index
            }

            fn acc_to_words(&self, &(value, index): &Self::Acc) -> Option<Vec<u32>> {
                // Adding 0 turns −0 into 0.
                let rank = key_of(value.plus(T::Wide::ZERO)).map_or(0, |key| if $greatest { !key } else { key });
                let rank: T::Wide = from_bits(if index == u64::MAX { u64::MAX } else { rank });
                Some([to_words(rank), to_words(index)].concat())
            }

            fn acc_from_words(&self, words: &[u32]) -> Option<Self::Acc> {
                let (rank, index) = words.split_at_checked(T::Wide::WORDS as usize)?;
                let (rank, index) = (bits_of::<T::Wide>(from_words(rank)?), from_words(index)?);
                let value = of_key(if $greatest { !rank } else { rank });
                Some((if index == u64::MAX { T::Wide::$worst } else { value }, index))
            }

            fn bound(&self) -> BoxedBound<'_, T> {
                same_bits::<T, u64>()
            }
        }
    };
}
arg_extreme!(ArgMin, "argmin", greatest: false, worst: GREATEST);
arg_extreme!(ArgMax, "argmax", greatest: true, worst: LEAST);
