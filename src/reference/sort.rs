//! Stable sorts: of positions by comparison, and of keys alone by radix.

use super::ordinal::{Ordinals, bits_of, with_size};
use crate::op::{Number, Word};
use crate::types::check_one_each;
use crate::{Order, Result, Scalar};
use bytemuck::Pod;
use std::cmp::Ordering;
use std::ops::Range;

/// The sizes of a bucket for which two more counting passes beat comparisons, and take little room.
const WORTH_COUNTING: Range<usize> = 256..1 << 22;

/// NaN comes last in either direction.
pub(super) fn compare<W: Word>(a: W, b: W, order: Order) -> Ordering {
    match (a.partial_cmp(&b), order) {
        (Some(ordering), Order::Ascending) => ordering,
        (Some(ordering), Order::Descending) => ordering.reverse(),
        (None, _) => a.is_not_a_number().cmp(&b.is_not_a_number()),
    }
}

/// The positions of fewer than 2³² `keys`, in the order of a stable sort.
///
/// ```
/// use wgpu_reduce::{Order, reference::argsort};
///
/// assert_eq!(argsort(&[0.0, f32::NAN, -0.0, -1.0], Order::Ascending), [3, 0, 2, 1]);
/// ```
pub fn argsort<K: Number>(keys: &[K], order: Order) -> Vec<u32> {
    let mut placed: Vec<(K::Wide, u32)> = keys.iter().map(|key| key.widen()).zip(0..).collect();
    placed.sort_by(|a, b| compare(a.0, b.0, order));
    placed.into_iter().map(|(_, position)| position).collect()
}

/// The keys in the order of [`argsort`].
pub fn sort<K: Number + Pod>(keys: &[K], order: Order) -> Vec<K> {
    bytemuck::pod_collect_to_vec(&sort_bytes(K::scalars()[0], bytemuck::cast_slice(keys), order))
}

/// The keys in the order of [`argsort`], and their values in the same.
pub fn sort_pairs<K: Number, V: Copy>(keys: &[K], values: &[V], order: Order) -> Result<(Vec<K>, Vec<V>)> {
    check_one_each("values", values.len(), keys.len() as u64)?;
    Ok(argsort(keys, order).into_iter().map(|i| (keys[i as usize], values[i as usize])).unzip())
}

pub(crate) fn sort_bytes(scalar: Scalar, keys: &[u8], order: Order) -> Vec<u8> {
    with_size!(scalar.size(), N => radix_sort::<N>(Ordinals::new(scalar), keys.as_chunks().0, order).into_flattened())
}

/// Sorts the ordinals into buckets by their top 16 bits, and then each bucket, which mostly fits the cache. It needs
/// little memory beyond its result.
///
/// Equal values have equal bits, so an unstable sort of their ordinals will do. The exceptions are the zeros and the
/// NaN of floats, which are copied in afterwards in the order that they came in.
fn radix_sort<const N: usize>(ordinals: Ordinals, values: &[[u8; N]], order: Order) -> Vec<[u8; N]> {
    let mut sorted = vec![[0; N]; values.len()];
    let all = values.iter().map(|value| bytes_of(ordinals.of_bytes(value)));
    let (mut start, mut spare) = (0, Vec::new());
    for end in by_digit::<N, { 1 << 16 }>(all, (8 * N).saturating_sub(16), &mut sorted) {
        let bucket = &mut sorted[std::mem::replace(&mut start, end)..end];
        if N == 4 && WORTH_COUNTING.contains(&bucket.len()) {
            spare.resize(bucket.len(), [0; N]);
            by_digit::<N, 256>(bucket.iter().copied(), 0, &mut spare);
            by_digit::<N, 256>(spare.iter().copied(), 8, bucket);
        } else if N > 2 {
            bucket.sort_unstable_by_key(bits_of);
        }
    }
    let numbers = sorted.partition_point(|ordinal| Some(bits_of(ordinal)) != ordinals.nan());
    let zero = ordinals.of_bits(0);
    let mut zeros = sorted.partition_point(|at| bits_of(at) < zero)..sorted.partition_point(|at| bits_of(at) <= zero);
    if order == Order::Descending {
        sorted[..numbers].reverse();
        zeros = numbers - zeros.end..numbers - zeros.start;
    }
    sorted.iter_mut().for_each(|ordinal| *ordinal = bytes_of(ordinals.to_bits(bits_of(ordinal))));
    if let Some(nan) = ordinals.nan() {
        for (places, ordinal) in [(zeros, zero), (numbers..values.len(), nan)] {
            let originals = values.iter().filter(|value| ordinals.of_bytes(value) == ordinal);
            sorted[places].iter_mut().zip(originals).for_each(|(place, original)| *place = *original);
        }
    }
    sorted
}

/// Sorts by the digit that begins at bit `shift`.
fn by_digit<const N: usize, const DIGITS: usize>(
    ordinals: impl Iterator<Item = [u8; N]> + Clone,
    shift: usize,
    into: &mut [[u8; N]],
) -> Vec<usize> {
    counting_sort(ordinals.map(|ordinal| ((bits_of(&ordinal) >> shift) as usize % DIGITS, ordinal)), DIGITS, into)
}

/// A stable sort of items that come with their bucket. Returns where each bucket ends.
#[inline]
pub(crate) fn counting_sort<T>(
    items: impl Iterator<Item = (usize, T)> + Clone,
    buckets: usize,
    into: &mut [T],
) -> Vec<usize> {
    let mut next = vec![0; buckets];
    items.clone().for_each(|(bucket, _)| next[bucket] += 1);
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for (bucket, item) in items {
        into[next[bucket]] = item;
        next[bucket] += 1;
    }
    next
}

fn bytes_of<const N: usize>(bits: u64) -> [u8; N] {
    std::array::from_fn(|at| bits.to_le_bytes()[at])
}
