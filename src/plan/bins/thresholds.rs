//! A histogram's edges, as `shaders/keys/edges.wgsl` compares values of one type with them.

use crate::plan::core::{Dispatch, Planner, Range};
use crate::wgsl::Binding;
use crate::{Edges, Scalar};

/// The magnitudes between which f32 arithmetic on a value, an edge or a scale can neither overflow nor flush.
const SAFE: std::ops::Range<f64> = 1e-30..1e30;
/// Bounds the error of a guess, relative to the greater end: some tens of roundings, where there are about eight.
const GUESS_ERROR: f64 = 1.0 / (1 << 19) as f64;

#[derive(Debug)]
pub(crate) struct Thresholds {
    table: Range,
    least: u64,
    greatest: u64,
    last: u64,
    /// The first edge, the bins to a unit, and the most that a guess from those may be off: 0 if it cannot miss its bin.
    guess: [f32; 3],
}

/// The key of the value nearest to `edge` on one side of it, or on it. Narrow types are widened first.
fn nearest_key(scalar: Scalar, edge: f64, is_above: bool) -> Option<u64> {
    let bits = 8 * scalar.size().max(4) as u32;
    let (top, all) = (1u64 << (bits - 1), u64::MAX >> (64 - bits));
    if !scalar.is_float() {
        let whole = if is_above { edge.ceil() } else { edge.floor() } as i128;
        let key = whole.saturating_add(if scalar.is_signed() { top.into() } else { 0 });
        return u64::try_from(if is_above { key.max(0) } else { key.min(all.into()) }).ok().filter(|&key| key <= all);
    }
    let single = match edge as f32 {
        near if is_above && f64::from(near) < edge => near.next_up(),
        near if !is_above && f64::from(near) > edge => near.next_down(),
        near => near,
    };
    // Adding 0 turns −0 into 0.
    let value = if bits == 64 { (edge + 0.0).to_bits() } else { (single + 0.0).to_bits().into() };
    Some(value ^ if value >= top { all } else { top })
}

/// The least integer of the first bin and the width of each, if integers fill all bins but the last alike.
fn whole_steps(scalar: Scalar, keys: &[u64]) -> Option<(f64, f64)> {
    let [first, second, ..] = *keys else { return None };
    let is_even = !scalar.is_float() && keys.windows(2).all(|pair| pair[1] - pair[0] == second - first);
    let least = i128::from(first) - i128::from(nearest_key(scalar, 0.0, true)?);
    is_even.then_some((least as f64, (second - first) as f64))
}

/// [`Thresholds::guess`], if a straight line leads from values to their bins. Rounding moved no edge by over `moved`.
fn guess_of(edges: &Edges, moved: f64, scalar: Scalar, keys: &[u64]) -> Option<[f32; 3]> {
    let (low, high) = (edges.values()[0], edges.values()[edges.bins() as usize]);
    let steps = whole_steps(scalar, keys);
    let (start, scale) = match steps {
        // Integers often lie on the edges, where every guess needs the table. Edges halfway between part them alike.
        Some((least, width)) => (least - 0.5, 1.0 / width),
        None => edges.is_even.then(|| (low, f64::from(edges.bins()) / (high - low)))?,
    };
    let reach = low.abs().max(high.abs()).max(start.abs());
    let is_sure = steps.is_some() && GUESS_ERROR * reach < 0.5;
    let margin = if is_sure { 0.0 } else { (GUESS_ERROR * reach + 2.0 * moved) * scale };
    (SAFE.contains(&reach) && SAFE.contains(&scale)).then(|| [start, scale, margin].map(|x| x as f32))
}

impl Thresholds {
    pub fn new(planner: &mut Planner, edges: &Edges, scalar: Scalar) -> Self {
        let rounded = edges.rounded(scalar);
        let (values, bins) = (rounded.values(), edges.bins() as usize);
        let moved = values.iter().zip(edges.values()).map(|(near, edge)| (near - edge).abs()).fold(0.0, f64::max);
        let keys: Vec<u64> = values[..bins].iter().map_while(|&edge| nearest_key(scalar, edge, true)).collect();
        let ends = keys.first().copied().zip(nearest_key(scalar, values[bins], false));
        let (least, greatest) = ends.unwrap_or((u64::MAX, 0));

        let words =
            keys.iter().flat_map(|&key| [key as u32, (key >> 32) as u32].into_iter().take(scalar.size().div_ceil(4)));
        Self {
            table: planner.constant(words.collect()),
            least,
            greatest,
            last: keys.len().saturating_sub(1) as u64,
            guess: guess_of(edges, moved, scalar, &keys).unwrap_or_default(),
        }
    }

    pub fn describe(&self, dispatch: Dispatch) -> Dispatch {
        let [low, scale, margin] = self.guess.map(f32::to_bits);
        (dispatch.bind(Binding::Table, self.table))
            .set("edges.least_low", self.least)
            .set("edges.least_high", self.least >> 32)
            .set("edges.greatest_low", self.greatest)
            .set("edges.greatest_high", self.greatest >> 32)
            .set("edges.last", self.last)
            .set("edges.low", low)
            .set("edges.scale", scale)
            .set("edges.margin", margin)
    }
}
