//! The types, operators and data of each check that goes by keys or by order.

use super::ranks::{LONG_LINES, SHORT_LINES};
use super::trial::{Stop, Trial};
use crate::Extreme::{Greatest, GreatestSkipNan, Least};
use crate::Order::{Ascending, Descending};
use crate::op::{Exact, MinMax, SkipNan, Sum, Wide};
use crate::quantile::{Linear, Rounded};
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
            Keyed::Quantiles => {
                self.quantiles(SkipNan(Linear), Random::awkward_float).await?;
                // Only the last round tells these apart.
                self.quantiles(SkipNan(Linear), |random| f32::from_bits(0xc2c8_0000 | random.word() >> 24)).await
            }
            Keyed::QuantilesRounded => {
                self.quantiles(Rounded::Lower, |random| random.word() as i32).await?;
                self.quantiles(Rounded::Higher, |random| random.word() as u8).await?;
                // Short inputs have no NaN, and in long ones it propagates.
                let make = |random: &mut Random| if random.below(5000) == 0 { f32::NAN } else { random.float() };
                self.quantiles(Rounded::Nearest, make).await
            }
            Keyed::QuantilesLong => {
                self.quantiles(SkipNan(Linear), Random::awkward_double).await?;
                self.quantiles(Linear, Random::awkward_long).await
            }
            Keyed::QuantilesShortRows => self.quantiles_of_lines(&SHORT_LINES).await,
            Keyed::QuantilesLongRows => self.quantiles_of_lines(&LONG_LINES).await,
            Keyed::QuantilesTexture => self.quantiles_of_channels().await,
            Keyed::Top => {
                // Among the awkward ones the best are all NaNs, of either sign, which tie.
                self.top(Greatest, 100, Random::awkward_float).await?;
                self.top(Greatest, 100, Random::float).await
            }
            Keyed::TopMany => {
                self.top(GreatestSkipNan, 257, Random::float).await?;
                self.top(GreatestSkipNan, 15_000, Random::awkward_float).await
            }
            Keyed::TopLong => self.top(Least, 100, Random::awkward_long).await,
            Keyed::TopShortRows => self.top_of_lines(&SHORT_LINES).await,
            Keyed::TopLongRows => self.top_of_lines(&LONG_LINES).await,
        }
    }
}
