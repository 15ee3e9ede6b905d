//! Sorts of each line along an axis, and of each segment.

use super::layout::LineLayout;
use super::sort::argsort;
use crate::op::Number;
use crate::types::check_one_each;
use crate::{Order, Result};

/// As [`argsort`], for each line along `axis` of a row-major array. Positions count from a line's start.
pub fn argsort_axis<K: Number>(keys: &[K], shape: &[u64], axis: usize, order: Order) -> Result<Vec<u32>> {
    Ok(positions_in(&LineLayout::axes(shape, &[axis], keys.len())?, keys, order))
}

/// The keys in the order of [`argsort_axis`].
pub fn sort_axis<K: Number>(keys: &[K], shape: &[u64], axis: usize, order: Order) -> Result<Vec<K>> {
    sort_pairs_axis(keys, keys, shape, axis, order).map(|(sorted, _)| sorted)
}

/// The same, and their values in that order.
pub fn sort_pairs_axis<K: Number, V: Copy>(
    keys: &[K],
    values: &[V],
    shape: &[u64],
    axis: usize,
    order: Order,
) -> Result<(Vec<K>, Vec<V>)> {
    pairs_in(&LineLayout::axes(shape, &[axis], keys.len())?, keys, values, order)
}

/// As [`argsort`], for each segment. The offsets run from 0 to the number of keys.
pub fn argsort_segments<K: Number>(keys: &[K], offsets: &[u32], order: Order) -> Result<Vec<u32>> {
    Ok(positions_in(&LineLayout::covering(offsets, keys.len())?, keys, order))
}

/// The keys in the order of [`argsort_segments`].
pub fn sort_segments<K: Number>(keys: &[K], offsets: &[u32], order: Order) -> Result<Vec<K>> {
    sort_pairs_segments(keys, keys, offsets, order).map(|(sorted, _)| sorted)
}

/// The same, and their values in that order.
pub fn sort_pairs_segments<K: Number, V: Copy>(
    keys: &[K],
    values: &[V],
    offsets: &[u32],
    order: Order,
) -> Result<(Vec<K>, Vec<V>)> {
    pairs_in(&LineLayout::covering(offsets, keys.len())?, keys, values, order)
}

fn positions_in<K: Number>(lines: &LineLayout, keys: &[K], order: Order) -> Vec<u32> {
    let (mut positions, mut spare) = (vec![0; keys.len()], Vec::new());
    for line in lines.iter() {
        line.scatter(&argsort(line.gather(keys, 1, &mut spare), order), 1, &mut positions);
    }
    positions
}

fn pairs_in<K: Number, V: Copy>(
    lines: &LineLayout,
    keys: &[K],
    values: &[V],
    order: Order,
) -> Result<(Vec<K>, Vec<V>)> {
    check_one_each("values", values.len(), keys.len() as u64)?;
    let (mut pairs, mut spare): (Vec<(K, V)>, _) =
        (keys.iter().copied().zip(values.iter().copied()).collect(), Vec::new());
    for line in lines.iter() {
        let own = line.gather(&pairs, 1, &mut spare);
        let (_, sorted) = super::sort::sort_pairs(&own.iter().map(|pair| pair.0).collect::<Vec<K>>(), own, order)?;
        line.scatter(&sorted, 1, &mut pairs);
    }
    Ok(pairs.into_iter().unzip())
}
