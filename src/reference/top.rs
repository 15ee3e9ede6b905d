//! The k greatest or least values.

use super::layout::LineLayout;
use super::sort::compare;
use crate::op::{Arithmetic, Number};
use crate::types::check_k;
use crate::{Extreme, Order, Ranked, Result};
use std::cmp::Ordering;

/// The `k` best of `values`, with their positions.
///
/// ```
/// use wgpu_reduce::{Extreme, reference::top};
///
/// assert_eq!(top(Extreme::Greatest, &[7, 9, 7, 7, 9], 3)?.positions, [1, 4, 0]);
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
pub fn top<T: Number>(extreme: Extreme, values: &[T], k: u32) -> Result<Ranked<T::Wide>> {
    check_k(k, values.len() as u64)?;
    let positions = match extreme {
        Extreme::Greatest => first_positions_by(values, k as usize, |a, b| compare(b, a, Order::Ascending)),
        Extreme::GreatestSkipNan => first_positions_by(values, k as usize, |a, b| compare(a, b, Order::Descending)),
        Extreme::Least => first_positions_by(values, k as usize, |a, b| compare(a, b, Order::Ascending)),
    };
    Ok(Ranked { values: positions.iter().map(|&i| values[i as usize].widen()).collect(), positions })
}

/// The same for each line along `axis` of a row-major array. The results have its shape, with `k` in that axis's place.
pub fn top_axis<T: Number>(
    extreme: Extreme,
    values: &[T],
    shape: &[u64],
    axis: usize,
    k: u32,
) -> Result<Ranked<T::Wide>> {
    let (lines, mut shape, mut spare) = (LineLayout::axes(shape, &[axis], values.len())?, shape.to_vec(), Vec::new());
    check_k(k, std::mem::replace(&mut shape[axis], k.into()))?;
    let len = lines.count() * k as usize;
    let mut all = Ranked { values: vec![T::Wide::ZERO; len], positions: vec![0; len] };
    for (line, places) in lines.iter().zip(LineLayout::axes(&shape, &[axis], len)?.iter()) {
        let best = top(extreme, line.gather(values, 1, &mut spare), k)?;
        places.scatter(&best.values, 1, &mut all.values);
        places.scatter(&best.positions, 1, &mut all.positions);
    }
    Ok(all)
}

/// The first `k` positions of a stable sort. It holds 2k candidates, and cuts them to the best k whenever they fill
/// up. So most keys cost one comparison, with the worst of those k.
fn first_positions_by<K: Number>(keys: &[K], k: usize, compare: impl Fn(K::Wide, K::Wide) -> Ordering) -> Vec<u32> {
    let ranks = |a: &(K::Wide, u32), b: &(K::Wide, u32)| compare(a.0, b.0).then(a.1.cmp(&b.1));
    let mut rest = keys.iter().enumerate().map(|(position, key)| (key.widen(), position as u32));
    let mut best: Vec<(K::Wide, u32)> = rest.by_ref().take(2 * k).collect();
    while best.len() > k {
        let (_, &mut (worst, _), _) = best.select_nth_unstable_by(k - 1, ranks);
        best.truncate(k);
        // A later key that only equals the worst comes after it.
        best.extend(std::iter::from_fn(|| rest.find(|&(key, _)| compare(key, worst).is_lt())).take(k));
    }
    best.sort_unstable_by(ranks);
    best.into_iter().map(|(_, position)| position).collect()
}
