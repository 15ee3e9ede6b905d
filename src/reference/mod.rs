//! The CPU reference: every operation, under the name of the GPU's host call, and checks of a GPU's results. In place of
//! an [`Axis`](crate::Axis), which may hold buffers, the calls take the shape and the axes of a row-major array.
//!
//! ```
//! use wgpu_reduce::reference::{self, Grouping};
//! use wgpu_reduce::{Tolerance, op::Sum};
//!
//! let values = [1e8f32, 1.0, -1e8, 1.0];
//! assert_eq!(reference::reduce(Sum, &values), 0.0);
//!
//! // A left fold gives 1: other bits, but within the rounding error that a sum may have.
//! let verdict = reference::check(Sum, &values, &1.0, Tolerance::Bound, Grouping::Any)?;
//! assert!(verdict.passed() && !verdict.bits_matched());
//! # Ok::<(), wgpu_reduce::Error>(())
//! ```
//!
//! # Panics
//!
//! A total of 8- or 16-bit integers that does not fit 32 bits is an error. The calls that return no `Result`, such as
//! [`reduce`] and [`scan`], panic with that error, as `Iterator::sum` may. Where that can be, use
//! [`Wide`](crate::op::Wide), or a [`ReduceStream`].

mod bins;
mod bounds;
mod by_function;
mod check;
mod judge;
mod layout;
mod lines;
mod map;
mod ordinal;
mod quantiles;
mod reduce;
mod scan;
mod select;
mod sort;
mod sort_lines;
mod stream;
mod tolerance;
mod top;
mod tree;
mod verdict;

pub use bins::{histogram, reduce_bins, reduce_groups, weighted_histogram};
pub use bounds::{key_offsets, lower_bounds, upper_bounds};
pub use by_function::{reduce_bins_by, sort_by, top_by};
pub use check::{Checker, ScanChecker, check, check_scan, check_scan_exclusive};
pub use lines::{reduce_axes, reduce_row_segments, reduce_runs, reduce_segments};
pub use lines::{scan_axis, scan_axis_exclusive, scan_segments, scan_segments_exclusive};
pub use map::{expand, map, map_indices};
pub use quantiles::{quantiles, quantiles_axis, quantiles_segments};
#[cfg(feature = "rayon")]
pub use reduce::reduce_threaded;
pub use reduce::{Reducer, reduce};
pub use scan::{Scanner, scan, scan_exclusive};
pub use select::{select, select_flagged};
pub use sort::{argsort, sort, sort_pairs};
pub use sort_lines::{argsort_axis, argsort_segments, sort_axis, sort_pairs_axis, sort_pairs_segments, sort_segments};
pub use stream::ReduceStream;
pub use tolerance::{Grouping, Tolerance};
pub use top::{top, top_axis};
pub use tree::carry_tree;
pub use verdict::Verdict;
#[cfg(feature = "dynamic")]
pub(crate) use {
    bins::{bin_of, bin_of_key, groups_of},
    judge::Judge,
    layout::offsets_of_runs,
    ordinal::with_size,
    quantiles::{neighbours, quantiles_of_lines},
    sort::{counting_sort, sort_bytes},
};
// For the command line.
#[doc(hidden)]
pub use {layout::LineLayout, ordinal::Ordinals};

pub mod trace;

/// Operators and their accumulators need not be `Debug`, so these types show their names alone.
macro_rules! debug_by_name {
    ($($name:ident$(<$($lifetime:lifetime,)? $t:ident, $o:ident>)?),*) => {$(
        impl$(<$t, $o: crate::op::Twin<$t>>)? std::fmt::Debug for $name$(<$($lifetime,)? $t, $o>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}
#[cfg(feature = "dynamic")]
pub(crate) use debug_by_name;
debug_by_name!(Reducer<T, O>, ReduceStream<T, O>, Scanner<T, O>, Checker<'_, T, O>, ScanChecker<'_, T, O>);
