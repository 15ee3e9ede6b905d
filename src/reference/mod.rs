//! The CPU reference: the carry tree, the fixed scan order, keys and order, and checks of a GPU's results.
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

mod check;
mod grouping;
mod judge;
mod keys;
mod order;
mod reduce;
mod scan;
mod shapes;
mod stream;
mod tolerance;
mod tree;
mod verdict;

pub use check::{Checker, ScanChecker, check, check_scan, check_scan_exclusive};
pub use grouping::Grouping;
pub use keys::{histogram, reduce_bins, reduce_groups, weighted_histogram};
pub use order::{argsort, quantiles, top};
pub(crate) use reduce::reduce_at;
#[cfg(feature = "rayon")]
pub use reduce::reduce_threaded;
pub use reduce::{Reducer, reduce};
pub use scan::{Scanner, scan, scan_exclusive};
pub use shapes::{reduce_axes, reduce_row_segments};
pub use stream::ReduceStream;
pub use tolerance::Tolerance;
pub use tree::carry_tree;
pub use verdict::Verdict;
#[cfg(feature = "dynamic")]
pub(crate) use {
    judge::compare_fields,
    keys::{bin_of_key, groups_of, members_of, place},
    order::quantiles_by,
    shapes::{columns_of, lines_of},
};

pub mod trace;

/// Operators and their accumulators need not be `Debug`, so these show their names alone.
macro_rules! debug_by_name {
    ($($name:ident$(<$lifetime:lifetime>)?),*) => {$(
        impl<T, O: crate::op::Twin<T>> std::fmt::Debug for $name<$($lifetime,)? T, O> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}
debug_by_name!(Reducer, ReduceStream, Scanner, Checker<'_>, ScanChecker<'_>);
