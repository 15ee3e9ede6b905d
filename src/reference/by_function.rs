//! The operations whose keys come from a function. Each takes its Rust twin.

use super::bins::reduce_bins;
use super::map::map;
use super::sort::argsort;
use super::top::top;
use crate::op::{Position, Twin, Word};
use crate::{Binned, Extreme, Order, Ranked, Result};

/// The keys that `key` makes of `elements`, in the order of a stable sort, and the elements in the same.
pub fn sort_by<T: Copy, K: Word>(key: impl Fn(T, Position) -> K, elements: &[T], order: Order) -> (Vec<K>, Vec<T>) {
    let keys = map(key, elements);
    argsort(&keys, order).into_iter().map(|i| (keys[i as usize], elements[i as usize])).unzip()
}

/// The `k` best keys that `key` makes of `values`, with their positions.
pub fn top_by<T: Copy, K: Word>(
    key: impl Fn(T, Position) -> K,
    extreme: Extreme,
    values: &[T],
    k: u32,
) -> Result<Ranked<K>> {
    top(extreme, &map(key, values), k)
}

/// Reduces the values of each bin that `key` gives.
pub fn reduce_bins_by<T: Copy, O: Twin<T>>(
    key: impl Fn(T, Position) -> u32,
    op: O,
    values: &[T],
    bins: u32,
) -> Result<Binned<O::Output>> {
    reduce_bins(op, values, &map(key, values), bins)
}
