//! A stable sort of values on the CPU, with no room for their positions.

use crate::dtype::{Dtype, bits_of, with_size};
use crate::ordinal::Ordinals;
use std::ops::Range;
use wgpu_reduce::Order;

/// The sizes of a bucket for which two more passes beat comparisons, and take little room.
const WORTH_COUNTING: Range<usize> = 256..1 << 22;

pub fn sort(dtype: Dtype, values: &[u8], order: Order) -> Vec<u8> {
    with_size!(dtype, N => sort_of::<N>(Ordinals::new(dtype), values.as_chunks().0, order).into_flattened())
}

/// The ordinals are dealt into buckets by their first 16 bits, and each bucket is sorted in the cache.
///
/// Equal values have equal bits, so an unstable sort of their ordinals will do. The exceptions are the zeros and the
/// NaN of floats, which are copied in afterwards in the order that they came in.
fn sort_of<const N: usize>(ordinals: Ordinals, values: &[[u8; N]], order: Order) -> Vec<[u8; N]> {
    let mut sorted = vec![[0; N]; values.len()];
    let all = values.iter().map(|value| bytes_of(ordinals.of_bytes(value)));
    let (mut start, mut spare) = (0, Vec::new());
    for end in deal::<N, { 1 << 16 }>(all, (8 * N).saturating_sub(16), &mut sorted) {
        let bucket = &mut sorted[std::mem::replace(&mut start, end)..end];
        if N == 4 && WORTH_COUNTING.contains(&bucket.len()) {
            spare.resize(bucket.len(), [0; N]);
            deal::<N, 256>(bucket.iter().copied(), 0, &mut spare);
            deal::<N, 256>(spare.iter().copied(), 8, bucket);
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

/// A stable sort by the digit that begins at bit `shift`. Returns where each digit's ordinals end.
fn deal<const N: usize, const DIGITS: usize>(
    ordinals: impl Iterator<Item = [u8; N]> + Clone,
    shift: usize,
    into: &mut [[u8; N]],
) -> Vec<usize> {
    let (digit, mut next) = (|ordinal: &[u8; N]| (bits_of(ordinal) >> shift) as usize % DIGITS, vec![0; DIGITS]);
    ordinals.clone().for_each(|ordinal| next[digit(&ordinal)] += 1);
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for ordinal in ordinals {
        let place = &mut next[digit(&ordinal)];
        into[*place] = ordinal;
        *place += 1;
    }
    next
}

fn bytes_of<const N: usize>(bits: u64) -> [u8; N] {
    std::array::from_fn(|at| bits.to_le_bytes()[at])
}
