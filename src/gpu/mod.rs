//! The only code that names wgpu. It is compiled once for each supported version.

mod axis;
mod binder;
mod bins;
mod builder;
mod context;
#[cfg(feature = "dynamic")]
pub mod dynamic;
mod errors;
mod groups;
mod histogram;
mod host;
mod input;
mod pipeline;
mod plan;
mod quantiles;
mod readback;
mod reduce;
mod region;
mod runs;
mod scan;
mod segments;
mod select;
mod slice;
mod sort;
mod target;
mod texture;
mod top;
mod verify;
mod workgroup;

#[cfg(not(target_family = "wasm"))]
pub mod blocking;

pub use axis::{Axis, ReduceAxis, ScanAxis};
pub use bins::{ReduceBins, ReduceBinsBy};
pub use builder::{Builder, Operation};
pub use context::Context;
pub use groups::ReduceGroups;
pub use histogram::{Histogram, WeightedHistogram};
pub use host::{BinStream, Gpu, QuantileStream, ReduceStream, Runs, ScanStream};
pub use input::Input;
pub use plan::Plan;
pub use quantiles::Quantiles;
pub use readback::{Readback, Snapshot};
pub use reduce::Reduce;
pub use runs::ReduceRuns;
pub use scan::Scan;
pub use segments::{ReduceRowSegments, ReduceSegments, ScanSegments};
pub use select::Select;
pub use slice::Slice;
pub use sort::Sort;
pub use texture::Texture;
pub use top::Top;

use super::{MAJOR, wgpu};

/// A cache stays sound if a thread panics while holding it, since entries go in whole.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
