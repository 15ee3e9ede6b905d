//! The types, operators and data of each check that goes by keys or by order.

use super::trial::{Stop, Trial};
use crate::Order::{Ascending, Descending};
use crate::op::{Exact, MinMax, Sum, Wide};
use crate::verify::data::Random;
use crate::verify::keyed::Keyed;
use crate::verify::probes::Hash;

impl Trial {
    pub(super) async fn keyed(&mut self, check: Keyed) -> Result<(), Stop> {
        match check {
            Keyed::SortKeys => self.sort_keys(|random| random.word() as i32, Ascending).await,
            Keyed::SortPairs => self.sort_pairs().await,
            Keyed::SortPositions => self.sort_positions(Random::awkward_float, Ascending).await,
            Keyed::SortDescending => self.sort_keys(Random::awkward_float, Descending).await,
            Keyed::SortLong => {
                self.sort_keys(Random::awkward_long, Ascending).await?;
                self.sort_positions(Random::awkward_double, Descending).await
            }
            Keyed::SortNarrow => {
                self.sort_keys(|random| random.word() as i8, Descending).await?;
                self.sort_keys(Random::awkward_half, Ascending).await
            }
            Keyed::SortBits => self.sort_bits().await,
            Keyed::SortLiveLength => self.sort_live_length().await,
            Keyed::BinsHash => self.bins(Hash, Random::word).await,
            Keyed::BinsFloat if !self.floats.rounds_to_nearest() => Err(Stop::Skipped("the CPU rounds otherwise")),
            Keyed::BinsFloat => self.bins(Sum, Random::float).await,
            Keyed::BinsExact => {
                // Terms of like size and either sign carry and borrow between words, and the others reach every word.
                self.bins(Exact(Sum), Random::float).await?;
                self.bins(Exact(Sum), Random::float_of_any_size).await
            }
            Keyed::BinsIntegers => {
                self.bins(Wide(Sum), |random| random.word() as i32).await?;
                self.bins(MinMax, |random| random.word() as i32).await
            }
            Keyed::BinsKeyFunction => {
                // One goes by atomics, and the other through the sort.
                self.bins_by_function(Sum).await?;
                self.bins_by_function(Hash).await
            }
            Keyed::Groups => self.groups(Random::awkward_float).await,
            Keyed::GroupsLong => self.groups(Random::awkward_long).await,
            Keyed::HistogramEdges => self.histogram_edges().await,
            Keyed::HistogramLong => self.long_histograms().await,
            Keyed::HistogramTexture => self.texture_histogram().await,
            Keyed::HistogramWeights => {
                self.weighted_histogram(Exact(Sum), Random::float).await?;
                self.weighted_histogram(Hash, Random::word).await
            }
        }
    }
}
