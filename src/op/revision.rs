//! The built-in accumulators that have changed since stored states of version 1.

use super::moments::Moments;
use crate::numeric::Real;

/// An accumulator whose words are no longer those of version 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Revision {
    /// A variance's, which was a 64-bit count, a mean and the squared deviations, in `f32`.
    SingleMoments,
    /// The same in `f64`.
    DoubleMoments,
}

impl Revision {
    /// The words that it took in version 1.
    pub fn old_words(self) -> u32 {
        match self {
            Self::SingleMoments => 4,
            Self::DoubleMoments => 6,
        }
    }

    /// The words that it has gained.
    pub fn added_words(self) -> u32 {
        match self {
            Self::SingleMoments => 1,
            Self::DoubleMoments => 2,
        }
    }

    /// Today's words, from the `old_words` of version 1.
    pub fn migrate(self, old: &[u32]) -> Vec<u32> {
        match self {
            Self::SingleMoments => moments::<f32>(old),
            Self::DoubleMoments => moments::<f64>(old),
        }
    }
}

fn moments<F: Real>(old: &[u32]) -> Vec<u32> {
    let number = |words: &[u32]| words.iter().rfold(0, |high, &word| high << 32 | u64::from(word));
    let (count, floats) = old.split_at(2);
    let (mean, squares) = floats.split_at(floats.len() / 2);
    Moments::from_unscaled(number(count), F::decode(number(mean)), F::decode(number(squares))).words().collect()
}
