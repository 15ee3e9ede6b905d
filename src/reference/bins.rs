//! A result for each bin or key: that of its elements alone, in input order.

use super::layout::offsets_of_runs;
use super::lines::reduce_segments;
use super::reduce::reduce_at;
use super::sort::{argsort, compare};
use crate::op::{Arithmetic, Integer, Number, Position, Twin, Word, unless_wrapped};
use crate::types::{channels_of, check_one_each};
use crate::{Binned, Edges, Element, Groups, Order, Result, Scalar, bf16, f16};
use std::cmp::Ordering;

/// `placed` gives each value with its bin, if it has one.
fn reduce_placed<T: Copy, O: Twin<T>>(
    op: O,
    placed: impl Iterator<Item = (Option<usize>, T)>,
    bins: usize,
) -> Result<Binned<O::Output>> {
    let (mut members, mut left_out) = (vec![Vec::new(); bins], 0);
    for (bin, value) in placed {
        match bin.and_then(|bin| members.get_mut(bin)) {
            Some(members) => members.push(value),
            None => left_out += 1,
        }
    }
    let results = members.iter().zip(0..).map(|(members, bin)| reduce_at(&op, members, Position::new(0, bin)));
    unless_wrapped(|| Binned { results: results.collect(), left_out })
}

pub(crate) fn bin_of_key<K: Number>(key: &K) -> Option<usize> {
    usize::try_from(key.widen().to_i128()).ok()
}

/// The positions of `keys` in sorted order, and the offsets among those of each distinct key.
pub(crate) fn groups_of<K: Number>(keys: &[K]) -> (Vec<u32>, Vec<u32>) {
    let order = argsort(keys, Order::Ascending);
    let key = |i: usize| keys[order[i] as usize].widen();
    let offsets = offsets_of_runs(order.len(), |i| compare(key(i - 1), key(i), Order::Ascending).is_eq());
    (order, offsets)
}

/// Reduces the values of each key below `bins`.
///
/// ```
/// use wgpu_reduce::{op::Sum, reference::reduce_bins};
///
/// let sums = reduce_bins(Sum, &[1, 2, 4, 8], &[2, 0, 2, -1], 3)?;
/// assert_eq!((sums.results, sums.left_out), (vec![2, 0, 5], 1));
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
pub fn reduce_bins<T: Copy, K: Integer, O: Twin<T>>(
    op: O,
    values: &[T],
    keys: &[K],
    bins: u32,
) -> Result<Binned<O::Output>> {
    check_one_each("keys", keys.len(), values.len() as u64)?;
    reduce_placed(op, keys.iter().map(bin_of_key).zip(values.iter().copied()), bins as usize)
}

/// Reduces the values of each distinct key.
///
/// ```
/// use wgpu_reduce::{op::Sum, reference::reduce_groups};
///
/// let sums = reduce_groups(Sum, &[1, 2, 4], &[70, -5, 70])?;
/// assert_eq!((sums.keys, sums.results), (vec![-5, 70], vec![2, 5]));
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
pub fn reduce_groups<T: Copy, K: Number, O: Twin<T>>(op: O, values: &[T], keys: &[K]) -> Result<Groups<K, O::Output>> {
    check_one_each("keys", keys.len(), values.len() as u64)?;
    let (order, offsets) = groups_of(keys);
    let sorted: Vec<T> = order.iter().map(|&i| values[i as usize]).collect();
    let keys = offsets.windows(2).map(|ends| keys[order[ends[0] as usize] as usize]).collect();
    Ok(Groups { keys, results: reduce_segments(op, &sorted, &offsets)? })
}

/// Counts the values in each bin. Of an array each channel has bins of its own. See [`Edges`] for an example.
pub fn histogram<T: Element>(values: &[T], edges: &Edges) -> Result<Binned<u64>> {
    let (channels, placed) = place(values, edges)?;
    let mut histogram = Binned { results: vec![0; channels * edges.bins() as usize], left_out: 0 };
    placed.for_each(|bin| *bin.map_or(&mut histogram.left_out, |bin| &mut histogram.results[bin]) += 1);
    Ok(histogram)
}

/// Reduces the weights of the values in each bin.
pub fn weighted_histogram<T: Element, W: Copy, O: Twin<W>>(
    op: O,
    values: &[T],
    weights: &[W],
    edges: &Edges,
) -> Result<Binned<O::Output>> {
    check_one_each("weights", weights.len(), values.len() as u64)?;
    let (channels, placed) = place(values, edges)?;
    let weights = weights.iter().flat_map(|&weight| std::iter::repeat_n(weight, channels));
    reduce_placed(op, placed.zip(weights), channels * edges.bins() as usize)
}

/// The number of channels, and the bin of each channel of each value.
fn place<'a, T: Element>(
    values: &'a [T],
    edges: &'a Edges,
) -> Result<(usize, impl Iterator<Item = Option<usize>> + 'a)> {
    fn read<N: Number + bytemuck::Pod>(bytes: &[u8], edges: &[f64]) -> Option<usize> {
        bin_of(bytemuck::pod_read_unaligned::<N>(bytes).widen(), edges)
    }
    let (scalar, channels) = channels_of::<T>()?;
    let read = match scalar {
        Scalar::Bool | Scalar::U8 => read::<u8>,
        Scalar::I8 => read::<i8>,
        Scalar::U16 => read::<u16>,
        Scalar::I16 => read::<i16>,
        Scalar::F16 => read::<f16>,
        Scalar::Bf16 => read::<bf16>,
        Scalar::U32 | Scalar::Padding => read::<u32>,
        Scalar::I32 => read::<i32>,
        Scalar::F32 => read::<f32>,
        Scalar::U64 => read::<u64>,
        Scalar::I64 => read::<i64>,
        Scalar::F64 => read::<f64>,
    };
    let (bins, edges) = (edges.bins() as usize, edges.rounded(scalar));
    let firsts = (0..channels as usize).map(move |channel| channel * bins).cycle();
    let scalars = bytemuck::cast_slice::<T, u8>(values).chunks(scalar.size());
    Ok((channels as usize, scalars.zip(firsts).map(move |(bytes, first)| Some(first + read(bytes, edges.values())?))))
}

/// The bin of `value`, by binary search.
pub(crate) fn bin_of<W: Word>(value: W, edges: &[f64]) -> Option<usize> {
    // An integer that rounds to the edge may still lie on either side of it.
    let against = |edge: f64| match value.to_f64().partial_cmp(&edge) {
        Some(Ordering::Equal) if !W::FLOAT => Some(value.to_i128().cmp(&(edge as i128))),
        ordering => ordering,
    };
    let (&last, lower_edges) = edges.split_last()?;
    let reached = lower_edges.partition_point(|&edge| against(edge).is_some_and(Ordering::is_ge));
    reached.checked_sub(1).filter(|_| against(last).is_some_and(Ordering::is_le))
}
