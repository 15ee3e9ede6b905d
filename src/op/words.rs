//! The types that go with each wide number type.

use super::{Checked, Word};

macro_rules! words {
    ($($word:ty: $real:ty, $magnitude:ty, $total:ty, $running:ty;)*) => {$(
        impl Word for $word {
            type Real = $real;
            type Magnitude = $magnitude;
            type Total = $total;
            type Running = $running;
        }
    )*};
}
words! {
    u32: f64, u32, Checked<u64>, i128;
    i32: f64, u32, Checked<i64>, i128;
    u64: f64, u64, Checked<u64>, i128;
    i64: f64, u64, Checked<i64>, i128;
    f32: f32, f32, f32, f32;
    f64: f64, f64, f64, f64;
}
