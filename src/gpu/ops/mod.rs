//! A file for each operation: its builder and its host calls, both typed and dynamic.
//!
//! A builder's private `run` is the one body behind those calls. Its results are `R`: their own type, or bytes.

mod axis;
pub(super) mod bin_stream;
mod bins;
mod bounds;
mod by_key;
mod dispatch;
mod expand;
mod groups;
mod histogram;
mod map;
pub(super) mod quantile_stream;
mod quantiles;
mod reduce;
pub(super) mod reduce_stream;
mod runs;
mod scan;
pub(super) mod scan_stream;
mod segments;
mod select;
mod sort;
mod top;
#[cfg(not(target_family = "wasm"))]
mod tune;
mod workgroup;

pub use axis::{ReduceAxis, ScanAxis};
pub use bin_stream::BinStream;
pub use bins::{ReduceBins, ReduceBinsBy};
pub use bounds::Bounds;
pub use by_key::{SortBy, TopBy};
pub use expand::Expand;
pub use groups::ReduceGroups;
pub use histogram::{Histogram, WeightedHistogram};
pub use map::{MapElements, MapIndices};
pub use quantile_stream::QuantileStream;
pub use quantiles::Quantiles;
pub use reduce::Reduce;
pub use reduce_stream::ReduceStream;
pub use runs::ReduceRuns;
pub use scan::Scan;
pub use scan_stream::ScanStream;
pub use segments::{ReduceRowSegments, ReduceSegments, ScanSegments};
pub use select::Select;
pub use sort::Sort;
pub use top::Top;

use super::{runtime, wgpu};
