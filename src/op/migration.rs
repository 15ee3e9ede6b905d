//! Converts accumulators between the words of a stream and those of a stored state.

use super::moments::Moments;
use super::number::{Partial, RunningSum, Word};
use super::packing::{from_words, to_words};
use super::partial::{FittingProduct, FittingSum, ScaledProduct};
use super::revision::Revision;
use super::scaled::Scaled;
use crate::numeric::Real;

impl Revision {
    /// What a new state holds of a stream's `words`. As in a twin's `finish`, a total that does not fit is reported.
    pub fn stored(self, words: &[u32]) -> Vec<u32> {
        fn total<W: Word, P: Partial<W>>(words: &[u32]) -> Vec<u32> {
            P::from_words(words).map_or_else(Vec::new, |partial| to_words(partial.result()))
        }
        match self {
            Self::FittingSum { is_signed: false } => total::<u32, FittingSum<_>>(words),
            Self::FittingSum { is_signed: true } => total::<i32, FittingSum<_>>(words),
            Self::FittingProduct { is_signed: false } => total::<u32, FittingProduct<_>>(words),
            Self::FittingProduct { is_signed: true } => total::<i32, FittingProduct<_>>(words),
            _ => words.to_vec(),
        }
    }

    /// A stream's words, from its `old_words`.
    pub fn migrate(self, old: &[u32]) -> Vec<u32> {
        match self {
            Self::Moments { is_double: false } => moments::<f32>(old),
            Self::Moments { is_double: true } => moments::<f64>(old),
            Self::ScaledSum { is_double: false, .. } => scaled::<f32>(old),
            Self::ScaledSum { is_double: true, .. } => scaled::<f64>(old),
            Self::ScaledProduct { is_double: false } => ScaledProduct::<f32>::of(first(old)).words(),
            Self::ScaledProduct { is_double: true } => ScaledProduct::<f64>::of(first(old)).words(),
            Self::FittingSum { is_signed: false } => FittingSum::<u32>::of(first(old)).words(),
            Self::FittingSum { is_signed: true } => FittingSum::<i32>::of(first(old)).words(),
            Self::FittingProduct { is_signed: false } => FittingProduct::<u32>::of(first(old)).words(),
            Self::FittingProduct { is_signed: true } => FittingProduct::<i32>::of(first(old)).words(),
        }
    }
}

fn first<W: Word>(words: &[u32]) -> W {
    from_words(&words[..W::WORDS as usize]).unwrap_or(W::ZERO)
}

fn scaled<F: Real + Word<Real = F, Total = F>>(old: &[u32]) -> Vec<u32> {
    [&Scaled::<F>::of(first(old)).words(), &old[F::WORDS as usize..]].concat()
}

fn moments<F: Real + Word>(old: &[u32]) -> Vec<u32> {
    let (count, floats) = old.split_at(2);
    Moments::<F>::from_unscaled(first(count), first(floats), first(&floats[F::WORDS as usize..])).words().collect()
}
