//! The checks of the operations that go by keys or by order, and their data.

use super::data::{self, Random};
use crate::op::Number;
use crate::{Order, reference};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyed {
    SortKeys,
    SortPairs,
    SortPositions,
    SortDescending,
    SortLong,
    SortNarrow,
    SortBits,
    SortLiveLength,
    BinsHash,
    BinsFloat,
    BinsExact,
    BinsIntegers,
    BinsKeyFunction,
    Groups,
    GroupsLong,
    HistogramEdges,
    HistogramLong,
    HistogramTexture,
    HistogramWeights,
    Quantiles,
    QuantilesRounded,
    QuantilesLong,
    QuantilesShortRows,
    QuantilesLongRows,
    QuantilesTexture,
    Top,
    TopMany,
    TopLong,
    TopShortRows,
    TopLongRows,
}

impl Keyed {
    pub fn name(self) -> &'static str {
        match self {
            Self::SortKeys => "sort/keys",
            Self::SortPairs => "sort/pairs",
            Self::SortPositions => "sort/positions",
            Self::SortDescending => "sort/descending",
            Self::SortLong => "sort/64-bit",
            Self::SortNarrow => "sort/narrow",
            Self::SortBits => "sort/bit-range",
            Self::SortLiveLength => "sort/live-length",
            Self::BinsHash => "bins/hash",
            Self::BinsFloat => "bins/f32",
            Self::BinsExact => "bins/f32/exact",
            Self::BinsIntegers => "bins/integers",
            Self::BinsKeyFunction => "bins/key-function",
            Self::Groups => "groups/32-bit",
            Self::GroupsLong => "groups/64-bit",
            Self::HistogramEdges => "histogram/edges",
            Self::HistogramLong => "histogram/64-bit",
            Self::HistogramTexture => "histogram/texture",
            Self::HistogramWeights => "histogram/weights",
            Self::Quantiles => "quantiles/linear",
            Self::QuantilesRounded => "quantiles/rounded",
            Self::QuantilesLong => "quantiles/64-bit",
            Self::QuantilesShortRows => "quantiles/short-rows",
            Self::QuantilesLongRows => "quantiles/long-rows",
            Self::QuantilesTexture => "quantiles/texture",
            Self::Top => "top/few",
            Self::TopMany => "top/many",
            Self::TopLong => "top/64-bit",
            Self::TopShortRows => "top/short-rows",
            Self::TopLongRows => "top/long-rows",
        }
    }

    /// Whether any of its results depends on the tree.
    pub fn follows_tree(self) -> bool {
        use Keyed::*;
        matches!(self, BinsHash | BinsFloat | BinsKeyFunction | Groups | GroupsLong | HistogramWeights)
    }
}

/// How keys lie.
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

/// The bits of any float with this many fraction and exponent bits. Half are those whose order is easily got wrong:
/// zeros, subnormals, the largest, infinities and NaNs, of either sign.
fn awkward_bits(random: &mut Random, fraction: u32, exponent: u32) -> u64 {
    let (sign, infinity) = (1u64 << (fraction + exponent), ((1u64 << exponent) - 1) << fraction);
    let special = [0, 1, (1 << fraction) - 1, infinity - 1, infinity, infinity + 1, infinity | 1 << (fraction - 1)];
    let magnitude = special.get(random.below(2 * special.len())).copied().unwrap_or_else(|| random.long() % infinity);
    magnitude | random.long() & sign
}

impl Random {
    /// Of either sign, from the subnormals up to where a long sum still stays finite.
    pub fn float_of_any_size(&mut self) -> f32 {
        f32::from_bits(self.word() & 0x8000_0000 | self.below(236 << 23) as u32)
    }

    pub fn awkward_half(&mut self) -> crate::f16 {
        crate::f16::from_bits(awkward_bits(self, 10, 5) as u16)
    }

    pub fn awkward_float(&mut self) -> f32 {
        f32::from_bits(awkward_bits(self, 23, 8) as u32)
    }

    pub fn awkward_double(&mut self) -> f64 {
        f64::from_bits(awkward_bits(self, 52, 11))
    }

    /// Of either sign and any magnitude, so that some differ only in one of their two words.
    pub fn awkward_long(&mut self) -> i64 {
        self.long() as i64 >> self.below(64)
    }
}
