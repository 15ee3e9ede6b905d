//! The accumulator of a variance, as `shaders/op/moments.wgsl` describes it.

use super::{Word, packing};
use crate::numeric::{Real, times_power_of_two};
use bytemuck::Pod;

/// A scale is the top word of the unit, and has only these bits.
const SCALE_BITS: u32 = 0x7f00_0000;
/// Its inverse is still a normal number.
const GREATEST_SCALE: u32 = 0x7e00_0000;

/// A count, a mean as a pivot and an offset from it, and the sum of squared deviations from that mean. The floats
/// are in units of a power of two close to the greatest magnitude.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments<F> {
    count: u64,
    scale: u32,
    pivot: F,
    offset: F,
    squares: F,
}

/// The word that holds the sign and the exponent.
fn top_word<F: Real>(value: F) -> u32 {
    (value.encode() >> (8 * size_of::<F>() - 32)) as u32
}

fn from_top_word<F: Real>(word: u32) -> F {
    F::decode(u64::from(word) << (8 * size_of::<F>() - 32))
}

fn scale_of<F: Real>(value: F) -> u32 {
    (top_word(value) & SCALE_BITS).min(GREATEST_SCALE)
}

/// A number as the nearest `f64`, and the rest. Only a 64-bit integer has any.
pub(super) fn nearest_and_rest<W: Word>(value: W) -> (f64, f64) {
    let nearest = value.to_f64();
    (nearest, if W::FLOAT || W::WORDS == 1 { 0.0 } else { (value.to_i128() - nearest as i128) as f64 })
}

impl<F: Real> Moments<F> {
    fn top_word_of_one() -> u32 {
        top_word(F::nearest(1.0))
    }

    /// The exponent of the unit that `scale` stands for.
    fn exponent(scale: u32) -> i32 {
        (scale as i32 - Self::top_word_of_one() as i32) >> (F::FRACTION_BITS % 32)
    }

    pub(super) fn of<W: Word>(value: W) -> Self {
        let (nearest, rest) = nearest_and_rest(value);
        let (nearest, rest) = (F::nearest(nearest), F::nearest(rest));
        let scale = scale_of(nearest);
        let inverse = from_top_word::<F>(2 * Self::top_word_of_one() - scale);
        Self { count: 1, scale, pivot: nearest * inverse, offset: rest * inverse, squares: F::default() }
    }

    /// From a mean and squared deviations in the elements' own unit.
    pub(super) fn from_unscaled(count: u64, mean: F, squares: F) -> Self {
        let scale = scale_of(mean).max(scale_of(F::nearest(squares.into().sqrt())));
        let exponent = Self::exponent(scale);
        let (pivot, squares) = (times_power_of_two(mean, -exponent), times_power_of_two(squares, -2 * exponent));
        Self { count, scale, pivot, offset: F::default(), squares }
    }

    /// The words of the shader's accumulator.
    pub(super) fn words(self) -> impl Iterator<Item = u32> {
        let halves = |float: F| [float.encode() as u32, top_word(float)].into_iter().take(size_of::<F>() / 4);
        let count = [self.count as u32, self.scale | ((self.count >> 32) as u32 & 0x00ff_ffff)];
        count.into_iter().chain([self.pivot, self.offset, self.squares].into_iter().flat_map(halves))
    }

    pub(super) fn from_words(words: &[u32]) -> Option<Self>
    where
        F: Pod,
    {
        let (&[low, top], floats) = words.split_first_chunk()?;
        let [pivot, offset, squares] = packing::from_words(floats)?;
        let count = u64::from(top & 0x00ff_ffff) << 32 | u64::from(low);
        Some(Self { count, scale: top & SCALE_BITS, pivot, offset, squares })
    }

    pub(super) fn count(self) -> u64 {
        self.count
    }

    /// The same at a scale no less than its own.
    fn rescaled(self, scale: u32) -> Self {
        let ratio = from_top_word::<F>((Self::top_word_of_one() + self.scale).saturating_sub(scale));
        let (pivot, offset, squares) = (self.pivot * ratio, self.offset * ratio, self.squares * ratio * ratio);
        Self { count: self.count, scale, pivot, offset, squares }
    }

    pub(super) fn joined(self, right: Self) -> Self {
        let float = |count: u64| F::nearest(count as f64);
        let (count, scale) = (self.count + right.count, self.scale.max(right.scale));
        let (more, fewer) = if self.count < right.count { (right, self) } else { (self, right) };
        let (more, fewer) = (more.rescaled(scale), fewer.rescaled(scale));

        let gap = (fewer.pivot - more.pivot) + (fewer.offset - more.offset);
        let shift = gap * (float(fewer.count) / float(count.max(1)));
        let squares = (more.squares + fewer.squares) + shift * (gap * float(more.count));
        let moved = more.offset + shift;
        let pivot = more.pivot + moved;
        Self { count, scale, pivot, offset: moved - (pivot - more.pivot), squares }
    }

    /// The variance, or its square root.
    pub(super) fn spread(self, ddof: u32, take_root: bool) -> F {
        if !self.pivot.into().is_finite() {
            return F::nearest(f64::NAN);
        }
        let variance = self.squares / F::nearest(self.count.saturating_sub(ddof.into()) as f64);
        match take_root {
            true => times_power_of_two(F::nearest(variance.into().sqrt()), Self::exponent(self.scale)),
            false => times_power_of_two(variance, 2 * Self::exponent(self.scale)),
        }
    }
}
