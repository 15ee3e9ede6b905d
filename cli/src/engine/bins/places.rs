//! Finds each value's bin on the CPU.

use crate::dtype::{Dtype, Value};
use std::cmp::Ordering;
use wgpu_reduce::Edges;

/// So many stay in the nearest cache.
const AT_ONCE: usize = 1 << 10;

/// Visits the bin of each value. One that has none gets the number after the last bin's.
pub fn for_each_bin(edges: &Edges, dtype: Dtype, values: &[u8], mut visit: impl FnMut(u32)) {
    let (bins, edges) = (edges.bins(), edges.values());
    let (low, high) = (edges[0], edges[bins as usize]);
    let scale = f64::from(bins) / (high - low);
    for values in values.chunks(AT_ONCE * dtype.size()) {
        for (index, value) in dtype.doubles(values).into_iter().enumerate() {
            // Even bins make this guess right. It is taken only where no rounding could have misled it.
            let guess = (((value - low) * scale) as u32).min(bins - 1);
            visit(if edges[guess as usize] < value && value < edges[guess as usize + 1] {
                guess
            } else if value < low || value > high {
                bins
            } else {
                dtype
                    .values(&values[index * dtype.size()..])
                    .next()
                    .and_then(|value| search(edges, value))
                    .unwrap_or(bins)
            });
        }
    }
}

fn search(edges: &[f64], value: Value) -> Option<u32> {
    let (&last, lower_edges) = edges.split_last()?;
    let reached = lower_edges.partition_point(|&edge| value.compare(edge).is_some_and(Ordering::is_ge));
    (reached as u32).checked_sub(1).filter(|_| value.compare(last).is_some_and(Ordering::is_le))
}
