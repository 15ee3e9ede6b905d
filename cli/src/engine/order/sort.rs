//! A stable sort of values on the CPU, with no room for their positions.

use crate::dtype::{Dtype, bits_of, with_size};
use crate::ordinal::Ordinals;
use wgpu_reduce::Order;

pub fn sort(dtype: Dtype, values: &[u8], order: Order) -> Vec<u8> {
    with_size!(dtype, N => sort_of::<N>(Ordinals::new(dtype), values.as_chunks().0, order).into_flattened())
}

/// Equal values have equal bits, so an unstable sort of their ordinals will do. The exceptions are the zeros and the
/// NaN of floats, which are copied in afterwards in the order that they came in.
fn sort_of<const N: usize>(ordinals: Ordinals, values: &[[u8; N]], order: Order) -> Vec<[u8; N]> {
    let bytes_of = |bits: u64| -> [u8; N] { std::array::from_fn(|at| bits.to_le_bytes()[at]) };
    let mut sorted: Vec<[u8; N]> = values.iter().map(|value| bytes_of(ordinals.of_bytes(value))).collect();
    sorted.sort_unstable_by_key(bits_of);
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
