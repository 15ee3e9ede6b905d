//! Sorts and order statistics, by comparison.

use crate::numeric::{Binary, Real, interpolate};
use crate::op::{Arithmetic, Number, Word};
use crate::quantile::{self, Method, Rounded, sealed::Rule};
use crate::types::shapes::check_k;
use crate::{Extreme, Order, Ranked, Result};
use std::cmp::Ordering;

/// NaN comes last in either direction.
pub(super) fn compare<W: Word>(a: W, b: W, order: Order) -> Ordering {
    match (a.partial_cmp(&b), order) {
        (Some(ordering), Order::Ascending) => ordering,
        (Some(ordering), Order::Descending) => ordering.reverse(),
        (None, _) => a.is_not_a_number().cmp(&b.is_not_a_number()),
    }
}

fn positions_by<K: Number>(keys: &[K], compare: impl Fn(K::Wide, K::Wide) -> Ordering) -> Vec<u32> {
    let mut placed: Vec<(K::Wide, u32)> = keys.iter().map(|key| key.widen()).zip(0..).collect();
    placed.sort_by(|a, b| compare(a.0, b.0));
    placed.into_iter().map(|(_, position)| position).collect()
}

/// The first `k` of [`positions_by`]. Most keys cost one comparison, and 2k are held.
fn first_positions_by<K: Number>(keys: &[K], k: usize, compare: impl Fn(K::Wide, K::Wide) -> Ordering) -> Vec<u32> {
    let ranks = |a: &(K::Wide, u32), b: &(K::Wide, u32)| compare(a.0, b.0).then(a.1.cmp(&b.1));
    let mut rest = keys.iter().enumerate().map(|(position, key)| (key.widen(), position as u32));
    let mut best: Vec<(K::Wide, u32)> = rest.by_ref().take(2 * k).collect();
    while best.len() > k {
        let (_, &mut (bar, _), _) = best.select_nth_unstable_by(k - 1, ranks);
        best.truncate(k);
        // A later key that only equals the bar comes after it.
        best.extend(std::iter::from_fn(|| rest.find(|&(key, _)| compare(key, bar).is_lt())).take(k));
    }
    best.sort_unstable_by(ranks);
    best.into_iter().map(|(_, position)| position).collect()
}

/// The positions of fewer than 2³² `keys`, in the order of a stable sort.
///
/// ```
/// use wgpu_reduce::{Order, reference::argsort};
///
/// assert_eq!(argsort(&[0.0, f32::NAN, -0.0, -1.0], Order::Ascending), [3, 0, 2, 1]);
/// ```
pub fn argsort<K: Number>(keys: &[K], order: Order) -> Vec<u32> {
    positions_by(keys, |a, b| compare(a, b, order))
}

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

/// The quantile of `values` at each of `fractions`. See [`quantile`] for an example.
pub fn quantiles<T: Number, M: Method<T>>(method: M, values: &[T], fractions: &[f64]) -> Result<Vec<M::Output>> {
    quantiles_by(method.rule(), values, fractions)
}

/// `O` is the type that `rule` gives.
pub(crate) fn quantiles_by<T: Number, O: Word>(rule: Rule, values: &[T], fractions: &[f64]) -> Result<Vec<O>> {
    quantile::check_fractions(fractions)?;
    let mut sorted: Vec<T::Wide> = values.iter().map(|value| value.widen()).filter(|x| !x.is_not_a_number()).collect();
    if sorted.is_empty() && !O::FLOAT {
        return Err(quantile::no_integers());
    }
    if sorted.is_empty() || (sorted.len() < values.len() && !rule.skips_nan) {
        return Ok(vec![O::from_f64(f64::NAN); fractions.len()]);
    }
    sorted.sort_unstable_by(|&a, &b| compare(a, b, Order::Ascending));
    let at = |q: &f64| {
        let place = q * (sorted.len() - 1) as f64;
        let [low, high] = match rule.rounded {
            None => [place.floor(), place.ceil()],
            Some(Rounded::Lower) => [place.floor(); 2],
            Some(Rounded::Higher) => [place.ceil(); 2],
            Some(Rounded::Nearest) => [place.round_ties_even(); 2],
        }
        .map(|place| sorted[place as usize]);
        if !O::FLOAT {
            return O::from_i128(low.to_i128());
        }
        // Adding 0 turns −0 into 0.
        O::from_f64(between::<T::Wide, O::Real>(low, high, place.fract())).plus(O::ZERO)
    };
    Ok(fractions.iter().map(at).collect())
}

/// The point that lies `share` of the way from `low` to `high`, rounded once to an `F`.
fn between<W: Word, F: Real>(low: W, high: W, share: f64) -> f64 {
    let exact = |x: W| if W::FLOAT { Binary::of_float(x.to_f64()) } else { Binary::of_integer(x.to_i128()) };
    match (low.to_f64().is_infinite(), high.to_f64().is_infinite()) {
        _ if low == high => low.to_f64(),
        (true, true) => f64::NAN,
        (true, false) => low.to_f64(),
        (false, true) => high.to_f64(),
        (false, false) => interpolate::<F>(exact(low), exact(high), share).into(),
    }
}
