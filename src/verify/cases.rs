//! The inputs of the checks that go by keys or by order.

use super::data::{self, Random};
use crate::op::Number;
use crate::{Order, reference};
use std::fmt;

/// How keys are distributed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Spread {
    Random,
    /// Nine tenths of them are one key.
    Skewed,
    Equal,
    /// There are only 17 distinct ones.
    Tied,
    Sorted,
}

/// One input of a check.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    pub len: usize,
    pub spread: Spread,
}

impl Case {
    /// A few short ones for the quick suite, since some adapters are very slow at a sort's barriers.
    pub fn few() -> Vec<Self> {
        use Spread::*;
        let cases = [(0, Random), (1, Random), (257, Equal), (1000, Sorted), (4097, Skewed), (20_011, Random)];
        cases.map(|(len, spread)| Self { len, spread }).into()
    }

    /// Every spread by turns at lengths around powers of two, and then random keys at the length `longest`.
    pub fn many(longest: usize) -> Vec<Self> {
        use Spread::*;
        let lengths = data::spans(longest / 4, 2).into_iter().map(|(_, len)| len);
        let cases = lengths.zip([Skewed, Equal, Tied, Sorted, Random].into_iter().cycle()).chain([(longest, Random)]);
        cases.map(|(len, spread)| Self { len, spread }).collect()
    }

    /// Keys of this length and spread, from the draws of `make`.
    pub fn keys<K: Number>(self, random: &mut Random, mut make: impl FnMut(&mut Random) -> K) -> Vec<K> {
        let common = random.many(17, &mut make);
        let keys = random.many(self.len, |random| match self.spread {
            Spread::Equal => common[0],
            Spread::Skewed if random.below(10) > 0 => common[0],
            Spread::Tied => common[random.below(common.len())],
            _ => make(random),
        });
        match self.spread {
            Spread::Sorted => gather(&keys, &reference::argsort(&keys, Order::Ascending)),
            _ => keys,
        }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} keys", self.len, format!("{:?}", self.spread).to_lowercase())
    }
}

pub(crate) fn gather<T: Copy>(values: &[T], positions: &[u32]) -> Vec<T> {
    positions.iter().map(|&i| values[i as usize]).collect()
}
