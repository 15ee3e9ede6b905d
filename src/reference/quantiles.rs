//! Quantiles, by sorting.

use super::layout::LineLayout;
use super::sort::compare;
use crate::numeric::{Binary, Real, interpolate};
use crate::op::{Arithmetic, Number, Word};
use crate::quantile::{self, Method, Rounded, sealed::Rule};
use crate::{Order, Result};

/// The quantile of `values` at each of `fractions`. See [`quantile`] for an example.
pub fn quantiles<T: Number, M: Method<T>>(method: M, values: &[T], fractions: &[f64]) -> Result<Vec<M::Output>> {
    quantiles_by(method.rule(), values, fractions)
}

/// The same for each line along `axes` of a row-major array: every line's first quantile, then every line's second, and
/// so on.
pub fn quantiles_axis<T: Number, M: Method<T>>(
    method: M,
    values: &[T],
    shape: &[u64],
    axes: &[usize],
    fractions: &[f64],
) -> Result<Vec<M::Output>> {
    quantiles_of_lines(method.rule(), values, LineLayout::axes(shape, axes, values.len())?, fractions)
}

/// The same for each segment `offsets[i]..offsets[i + 1]`.
pub fn quantiles_segments<T: Number, M: Method<T>>(
    method: M,
    values: &[T],
    offsets: &[u32],
    fractions: &[f64],
) -> Result<Vec<M::Output>> {
    quantiles_of_lines(method.rule(), values, LineLayout::segments(offsets, 1, values.len())?, fractions)
}

/// `O` is the type that `rule` gives.
pub(crate) fn quantiles_of_lines<T: Number, O: Word>(
    rule: Rule,
    values: &[T],
    lines: LineLayout,
    fractions: &[f64],
) -> Result<Vec<O>> {
    quantile::check_fractions(fractions)?;
    let (count, mut spare) = (lines.count(), Vec::new());
    let mut results = vec![O::ZERO; count * fractions.len()];
    for (index, line) in lines.iter().enumerate() {
        let own = quantiles_by(rule, line.gather(values, 1, &mut spare), fractions)?;
        own.into_iter().enumerate().for_each(|(row, quantile)| results[row * count + index] = quantile);
    }
    Ok(results)
}

/// Where the two values that make quantile `q` stand among `count` sorted ones, and how far between them it lies.
pub(crate) fn neighbours(rule: Rule, q: f64, count: u64) -> ([u64; 2], f64) {
    let place = q * (count - 1) as f64;
    let places = match rule.rounded {
        None => [place.floor(), place.ceil()],
        Some(Rounded::Lower) => [place.floor(); 2],
        Some(Rounded::Higher) => [place.ceil(); 2],
        Some(Rounded::Nearest) => [place.round_ties_even(); 2],
    };
    (places.map(|place| place as u64), place.fract())
}

fn quantiles_by<T: Number, O: Word>(rule: Rule, values: &[T], fractions: &[f64]) -> Result<Vec<O>> {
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
        let (places, share) = neighbours(rule, *q, sorted.len() as u64);
        let [low, high] = places.map(|place| sorted[place as usize]);
        if !O::FLOAT {
            return O::from_i128(low.to_i128());
        }
        // Adding 0 turns −0 into 0.
        O::from_f64(between::<T::Wide, O::Real>(low, high, share)).plus(O::ZERO)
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
