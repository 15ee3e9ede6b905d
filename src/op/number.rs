//! The number types that the built-in operators take.

use crate::{Element, Scalar, numeric::Real};
use bytemuck::Pod;
use half::{bf16, f16};
use std::fmt::Debug;

/// One of the 13 scalar types: `bool`, the 8- to 64-bit integers, `f16`, `bf16`, `f32` and `f64`.
pub trait Number: Element + sealed::Sealed {
    /// The type that it accumulates in: `u32`, `i32` or `f32` for a narrow type, and otherwise itself.
    type Wide: Word;

    #[doc(hidden)]
    type Terms: Partial<Self::Wide>;

    #[doc(hidden)]
    type Factors: Partial<Self::Wide>;

    /// The same value in the wide type.
    fn widen(self) -> Self::Wide;
}

/// An integer type, or `bool`.
pub trait Integer: Number {
    /// The 64-bit integer of the same signedness.
    type Long: Word + Integer + From<Self>;
}

/// `f16`, `bf16`, `f32` or `f64`.
pub trait Float: Number<Wide: Real + Word<Real = <Self as Number>::Wide, Total = <Self as Number>::Wide>> {}

/// One of the six types that results are held in: `u32`, `i32`, `f32`, `u64`, `i64` and `f64`.
pub trait Word: Number<Wide = Self> + Pod + Debug + PartialOrd + sealed::Arithmetic {
    /// The type of a mean or a variance: `f32` for `f32`, and otherwise `f64`.
    type Real: Word + Real;

    /// The type of a magnitude: unsigned for an integer, and otherwise itself.
    type Magnitude: Word;

    /// The type of the sum in a summary: a [`Checked`](super::Checked) 64-bit number for an integer, and otherwise itself.
    type Total: Element + Pod + Debug + PartialEq;

    #[doc(hidden)]
    type Running: RunningSum<Self>;

    #[doc(hidden)]
    type Averaging: RunningSum<Self>;
}

pub(super) type RealOf<T> = <<T as Number>::Wide as Word>::Real;

/// How a sum is held on the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// In a 128-bit integer.
    Integer,
    Tree,
    Compensated,
    /// As those two, with no overflow on the way.
    Scaled,
    ScaledCompensated,
    Exact,
}

/// The accumulator of a sum or a product whose result is a `W`.
pub trait Partial<W: Word>: Copy + Send {
    fn identity() -> Self;
    fn of(value: W) -> Self;
    fn joined(self, right: Self) -> Self;
    fn result(self) -> W;
    /// Those of its WGSL accumulator in a stream.
    fn words(self) -> Vec<u32>;
    fn from_words(words: &[u32]) -> Option<Self>;
}

/// The twin of a [`Method`]'s accumulator. The default is the sum of nothing.
pub trait RunningSum<W: Word>: Clone + Default + Send {
    const METHOD: Method;

    fn of(term: W) -> Self;
    fn joined(self, right: Self) -> Self;
    fn total(&self) -> W::Total;
    fn mean(&self, count: u64) -> W::Real;
    /// Those of its WGSL accumulator.
    fn words(&self) -> Vec<u32>;
    fn from_words(words: &[u32]) -> Option<Self>;

    /// As `Twin::finish_to_odd`.
    fn mean_to_odd(&self, count: u64) -> W::Real {
        self.mean(count)
    }

    /// Reads one off the front of `words`.
    fn take(words: &mut &[u32]) -> Option<Self> {
        Self::from_words(words.split_off(..Self::default().words().len())?)
    }

    /// The sum of many terms, if their order does not matter.
    fn of_all(_terms: impl Iterator<Item = W>) -> Option<Self> {
        None
    }
}

pub(super) mod sealed {
    use super::Scalar;

    pub trait Sealed {}

    /// What the twins need of a wide type.
    pub trait Arithmetic: Copy {
        const SCALAR: Scalar;
        const NAME: &str;
        const ZERO: Self;
        const ONE: Self;
        const LEAST: Self;
        const GREATEST: Self;
        const FLOAT: bool = matches!(Self::SCALAR, Scalar::F32 | Scalar::F64);
        const SIGNED: bool = !matches!(Self::SCALAR, Scalar::U32 | Scalar::U64);
        const WORDS: u32 = Self::SCALAR.size() as u32 / 4;

        /// Wraps for an integer.
        fn plus(self, other: Self) -> Self;
        /// Wraps for an integer.
        fn times(self, other: Self) -> Self;
        fn to_f64(self) -> f64;
        fn to_i128(self) -> i128;
        /// Keeps an integer's low bits.
        fn from_i128(value: i128) -> Self;
        fn from_f64(value: f64) -> Self;

        #[inline]
        fn is_not_a_number(self) -> bool {
            Self::FLOAT && self.to_f64().is_nan()
        }
    }
}

macro_rules! integers {
    ($($long:ty: $($integer:ty),*;)*) => {$($(
        impl Integer for $integer {
            type Long = $long;
        }
    )*)*};
}
integers! {
    u64: bool, u8, u16, u32, u64;
    i64: i8, i16, i32, i64;
}

impl Float for f16 {}
impl Float for bf16 {}
impl Float for f32 {}
impl Float for f64 {}

macro_rules! arithmetic {
    ($($word:ident: $scalar:ident, $least:ident..$greatest:ident, $plus:path, $times:path;)*) => {$(
        impl sealed::Arithmetic for $word {
            const SCALAR: Scalar = Scalar::$scalar;
            const NAME: &str = stringify!($word);
            const ZERO: Self = 0u8 as Self;
            const ONE: Self = 1u8 as Self;
            const LEAST: Self = Self::$least;
            const GREATEST: Self = Self::$greatest;

            #[inline]
            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }

            #[inline]
            fn times(self, other: Self) -> Self {
                $times(self, other)
            }

            #[inline]
            fn to_f64(self) -> f64 {
                self as f64
            }

            #[inline]
            fn to_i128(self) -> i128 {
                self as i128
            }

            #[inline]
            fn from_i128(value: i128) -> Self {
                value as Self
            }

            #[inline]
            fn from_f64(value: f64) -> Self {
                value as Self
            }
        }
    )*};
}
arithmetic! {
    u32: U32, MIN..MAX, u32::wrapping_add, u32::wrapping_mul;
    i32: I32, MIN..MAX, i32::wrapping_add, i32::wrapping_mul;
    u64: U64, MIN..MAX, u64::wrapping_add, u64::wrapping_mul;
    i64: I64, MIN..MAX, i64::wrapping_add, i64::wrapping_mul;
    f32: F32, NEG_INFINITY..INFINITY, std::ops::Add::add, std::ops::Mul::mul;
    f64: F64, NEG_INFINITY..INFINITY, std::ops::Add::add, std::ops::Mul::mul;
}
