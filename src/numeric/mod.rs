//! Float formats, and arithmetic on them that rounds once.

mod exact;
pub(crate) mod fingerprint;
mod interpolate;

pub use exact::ExactSum;
pub use interpolate::{Binary, interpolate};

use std::ops::{Add, Div, Mul, Sub};

/// An IEEE 754 format that results are held in: `f32` or `f64`.
pub trait Real:
    Copy
    + Default
    + Send
    + PartialOrd
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    /// The stored bits of the significand.
    const FRACTION_BITS: u32;
    /// The bits of the exponent.
    const EXPONENT_BITS: u32;
    /// The relative error of one operation, whichever way it rounds.
    const EPSILON: f64;
    /// The least normal value. A device may flush anything below it to zero.
    const LEAST_NORMAL: f64;
    /// The bits of infinity.
    const INFINITY_BITS: u64 = ((1 << Self::EXPONENT_BITS) - 1) << Self::FRACTION_BITS;
    /// The sign's bit.
    const SIGN_BIT: u64 = 1 << (Self::EXPONENT_BITS + Self::FRACTION_BITS);
    /// The exponent of the least subnormal.
    const LEAST_EXPONENT: i32 = 2 - (1 << (Self::EXPONENT_BITS - 1)) - Self::FRACTION_BITS as i32;

    /// Room for 2⁶⁴ of the greatest value, counted in least subnormals.
    type Limbs: bytemuck::Pod + Send + AsRef<[u64]> + AsMut<[u64]>;

    /// Its bits.
    fn encode(self) -> u64;

    /// The value with these bits.
    fn decode(bits: u64) -> Self;

    /// The nearest value.
    fn nearest(value: f64) -> Self;
}

macro_rules! reals {
    ($($float:ty: $bits:ty, $exponent_bits:literal, $limbs:literal;)*) => {$(
        impl Real for $float {
            const FRACTION_BITS: u32 = <$float>::MANTISSA_DIGITS - 1;
            const EXPONENT_BITS: u32 = $exponent_bits;
            const EPSILON: f64 = <$float>::EPSILON as f64;
            const LEAST_NORMAL: f64 = <$float>::MIN_POSITIVE as f64;
            type Limbs = [u64; $limbs];

            #[inline]
            fn encode(self) -> u64 {
                self.to_bits().into()
            }

            #[inline]
            fn decode(bits: u64) -> Self {
                Self::from_bits(bits as $bits)
            }

            #[inline]
            fn nearest(value: f64) -> Self {
                value as Self
            }
        }
    )*};
}
reals! {
    f32: u32, 8, 6;
    f64: u64, 11, 34;
}

/// A finite value's magnitude as `significand << shift` least subnormals.
fn split<F: Real>(value: F) -> (u64, u32) {
    let magnitude = value.encode() & !F::SIGN_BIT;
    let shift = (magnitude >> F::FRACTION_BITS).saturating_sub(1);
    (magnitude - (shift << F::FRACTION_BITS), shift as u32)
}

/// The exponent of the last place of a value whose leading bit has the exponent `top`.
fn last_place<F: Real>(top: i32) -> i32 {
    (top - F::FRACTION_BITS as i32).max(F::LEAST_EXPONENT)
}

/// As [`round`], but towards zero, with the last bit set if any were lost. That can be rounded again to fewer bits.
fn round_to_odd<F: Real>(negative: bool, significand: u128, exponent: i32) -> F {
    let cut = significand.checked_ilog2().map_or(0, |top| last_place::<F>(exponent + top as i32) - exponent).max(0);
    let kept = significand.unbounded_shr(cut as u32);
    round(negative, kept | u128::from(kept.unbounded_shl(cut as u32) != significand), exponent + cut)
}

/// An `f32` that rounds to 16 bits just as `value` would.
pub fn single_to_odd(value: f64) -> f32 {
    if !value.is_finite() {
        return value as f32;
    }
    let (significand, shift) = split(value);
    round_to_odd(value.is_sign_negative(), significand.into(), f64::LEAST_EXPONENT + shift as i32)
}

/// The value nearest to `significand × 2^exponent`, ties to even. Where bits were cut off below the
/// significand, its lowest bit must be set, and lie at least two places below the last that is kept.
fn round<F: Real>(negative: bool, significand: u128, exponent: i32) -> F {
    let sign = if negative { F::SIGN_BIT } else { 0 };
    let Some(top) = significand.checked_ilog2() else { return F::decode(sign) };
    let unit = last_place::<F>(exponent + top as i32);
    let kept = match unit - exponent {
        cut @ ..=0 => significand << -cut,
        cut @ 1..=128 => {
            let halves = significand >> (cut - 1);
            let above_tie = halves << (cut - 1) != significand;
            (halves >> 1) + u128::from(halves & 1 == 1 && (above_tie || halves & 2 == 2))
        }
        _ => 0,
    };
    // The leading bit, and any carry out of it, spill into the exponent field.
    let magnitude = (((unit - F::LEAST_EXPONENT) as u128) << F::FRACTION_BITS) + kept;
    F::decode(sign | magnitude.min(F::INFINITY_BITS.into()) as u64)
}

/// The value nearest to `magnitude × 2^exponent / count`, or NaN for a count of 0. Where bits were cut off below
/// the magnitude, its highest and lowest bits must be set.
pub fn quotient<F: Real>(negative: bool, magnitude: u128, exponent: i32, count: u64) -> F {
    quotient_by(round, negative, magnitude, exponent, count)
}

fn quotient_by<F: Real>(
    round: fn(bool, u128, i32) -> F,
    negative: bool,
    magnitude: u128,
    exponent: i32,
    count: u64,
) -> F {
    if count == 0 {
        return F::nearest(f64::NAN);
    }
    let raised = magnitude.leading_zeros() % u128::BITS;
    let (dividend, divisor) = (magnitude << raised, u128::from(count));
    round(negative, (dividend / divisor) | u128::from(dividend % divisor != 0), exponent - raised as i32)
}

/// `sum / count` rounded once, also where the format cannot hold `count`.
pub fn divide<F: Real>(sum: F, count: u64) -> F {
    let value: f64 = sum.into();
    if count == 0 || !value.is_finite() {
        return F::nearest(value / count as f64);
    }
    let (significand, shift) = split(sum);
    quotient(value.is_sign_negative(), significand.into(), F::LEAST_EXPONENT + shift as i32, count)
}

/// What rounding takes from `a + b`, by Knuth's TwoSum.
#[inline]
pub fn rounding_error<F: Real>(a: F, b: F) -> F {
    let sum = a + b;
    let share_of_b = sum - a;
    (a - (sum - share_of_b)) + (b - share_of_b)
}

/// `value × 2^exponent` rounded once, also where the format cannot hold that power.
pub fn times_power_of_two<F: Real>(value: F, exponent: i32) -> F {
    let wide: f64 = value.into();
    if !wide.is_finite() {
        return value;
    }
    let (significand, shift) = split(value);
    round(wide.is_sign_negative(), significand.into(), F::LEAST_EXPONENT + shift as i32 + exponent)
}
