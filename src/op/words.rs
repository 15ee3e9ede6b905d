//! The types that go with each number type.

use super::number::sealed::Sealed;
use super::partial::{FittingProduct, FittingSum, PlainProduct, PlainSum, ScaledProduct};
use super::scaled::Scaled;
use super::{Checked, Number, Word};
use half::{bf16, f16};

macro_rules! numbers {
    ($($($number:ty),* => $wide:ty, $terms:ident, $factors:ident;)*) => {$($(
        impl Sealed for $number {}

        impl Number for $number {
            type Wide = $wide;
            type Terms = $terms<$wide>;
            type Factors = $factors<$wide>;

            #[inline]
            fn widen(self) -> $wide {
                self.into()
            }
        }
    )*)*};
}
numbers! {
    bool => u32, FittingSum, PlainProduct;
    u8, u16 => u32, FittingSum, FittingProduct;
    i8, i16 => i32, FittingSum, FittingProduct;
    u32 => u32, PlainSum, PlainProduct;
    i32 => i32, PlainSum, PlainProduct;
    u64 => u64, PlainSum, PlainProduct;
    i64 => i64, PlainSum, PlainProduct;
    f16, bf16, f32 => f32, PlainSum, ScaledProduct;
    f64 => f64, PlainSum, ScaledProduct;
}

macro_rules! words {
    ($($word:ty: $real:ty, $magnitude:ty, $total:ty, $running:ty, $averaging:ty;)*) => {$(
        impl Word for $word {
            type Real = $real;
            type Magnitude = $magnitude;
            type Total = $total;
            type Running = $running;
            type Averaging = $averaging;
        }
    )*};
}
words! {
    u32: f64, u32, Checked<u64>, i128, i128;
    i32: f64, u32, Checked<i64>, i128, i128;
    u64: f64, u64, Checked<u64>, i128, i128;
    i64: f64, u64, Checked<i64>, i128, i128;
    f32: f32, f32, f32, f32, Scaled<f32>;
    f64: f64, f64, f64, f64, Scaled<f64>;
}
