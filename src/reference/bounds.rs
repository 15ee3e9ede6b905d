//! Binary searches of keys in ascending order.

use super::sort::compare;
use crate::Order;
use crate::op::{Integer, Number};
use std::cmp::Ordering;

fn bounds<K: Number>(keys: &[K], queries: &[K], counts: fn(Ordering) -> bool) -> Vec<u32> {
    let place = |query: &K| keys.partition_point(|key| counts(compare(key.widen(), query.widen(), Order::Ascending)));
    queries.iter().map(|query| place(query) as u32).collect()
}

/// For each query, how many of the sorted `keys` come before it.
pub fn lower_bounds<K: Number>(keys: &[K], queries: &[K]) -> Vec<u32> {
    bounds(keys, queries, Ordering::is_lt)
}

/// The same, counting the keys that equal it too.
pub fn upper_bounds<K: Number>(keys: &[K], queries: &[K]) -> Vec<u32> {
    bounds(keys, queries, Ordering::is_le)
}

/// The `count + 1` offsets of the keys `0..count` among the sorted `keys`.
///
/// ```
/// assert_eq!(wgpu_reduce::reference::key_offsets(&[-4, 0, 2, 2, 9], 3), [1, 2, 2, 4]);
/// ```
pub fn key_offsets<K: Integer + Into<i128>>(keys: &[K], count: u32) -> Vec<u32> {
    (0..=count).map(|number| keys.partition_point(|&key| key.into() < i128::from(number)) as u32).collect()
}
