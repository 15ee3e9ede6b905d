//! The bins of a histogram.

use crate::numeric::single_to_odd;
use crate::{Error, Result, Scalar, bf16, f16};
use std::sync::Arc;

/// The edges of a histogram's bins. A bin holds its lower edge, and the last bin both, as in NumPy.
///
/// For floats each edge is first rounded to the elements' type, so the `f32` 0.1 lies on the edge 0.1. Integers are
/// compared with the edges exactly. Either way a value lands in the same bin on every device.
///
/// ```
/// use wgpu_reduce::{Edges, reference};
///
/// let quarters = Edges::even(4, 0.0, 1.0)?;
/// assert_eq!(quarters.values(), [0.0, 0.25, 0.5, 0.75, 1.0]);
/// let histogram = reference::histogram(&[0.25f32, 0.3, 1.0, 7.0], &quarters)?;
/// assert_eq!((histogram.results, histogram.left_out), (vec![0, 2, 0, 1], 1));
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Edges {
    values: Arc<[f64]>,
    pub(crate) is_even: bool,
    /// The narrowest float type that they have been rounded to.
    precision: Scalar,
}

/// Their table of 64-bit thresholds then fits a binding of WebGPU's default size.
const MOST_BINS: usize = 1 << 24;

fn check_count(bins: usize) -> Result<()> {
    if (1..=MOST_BINS).contains(&bins) {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "a histogram cannot have {bins} bins; give it 1 to {MOST_BINS}, between one more edge than that"
    )))
}

impl Edges {
    /// `bins` of one width from `low` to `high`, with the edges of NumPy's `linspace`.
    pub fn even(bins: u32, low: f64, high: f64) -> Result<Self> {
        check_count(bins as usize)?;
        if !(low.is_finite() && high.is_finite() && low < high) {
            return Err(Error::Invalid(format!(
                "even bins cannot run from {low} to {high}; give two finite ends, the lower first"
            )));
        }
        // Halves keep the width of a range such as ±1e308 finite.
        let scale = if (high - low).is_finite() { 1.0 } else { 2.0 };
        let (start, width, count) = (low / scale, high / scale - low / scale, f64::from(bins));
        let step = width / count;
        let from_start = |i: f64| if step == 0.0 { i / count * width } else { i * step };
        let lower_edges = (0..bins).map(|i| ((from_start(i.into()) + start) * scale).min(high));
        Ok(Self { values: lower_edges.chain([high]).collect(), is_even: true, precision: Scalar::F64 })
    }

    /// Any edges that do not descend. The outer ones may be infinite.
    pub fn new(edges: &[f64]) -> Result<Self> {
        check_count(edges.len().saturating_sub(1))?;
        if let Some(i) = edges.iter().position(|edge| edge.is_nan()) {
            return Err(Error::Invalid(format!("edge {i} is NaN; make it a number")));
        }
        if let Some(i) = edges.windows(2).position(|pair| pair[0] > pair[1]) {
            let (high, low) = (edges[i], edges[i + 1]);
            return Err(Error::Invalid(format!("edge {i} is {high} and the next is {low}; edges must not descend")));
        }
        Ok(Self { values: edges.into(), is_even: false, precision: Scalar::F64 })
    }

    /// The edges that such elements are compared with. One beyond their range stays as it is, and so finite.
    #[must_use]
    pub fn rounded(&self, element: Scalar) -> Self {
        let round: fn(f64) -> f64 = match element {
            _ if element == self.precision => return self.clone(),
            Scalar::F32 if self.precision == Scalar::F64 => |edge| (edge as f32).into(),
            Scalar::F16 => |edge| f16::from_f32(single_to_odd(edge)).into(),
            Scalar::Bf16 => |edge| bf16::from_f32(single_to_odd(edge)).into(),
            _ => return self.clone(),
        };
        let values = self.values.iter().map(|&edge| Some(round(edge)).filter(|near| near.is_finite()).unwrap_or(edge));
        Self { values: values.collect(), precision: element, is_even: false }
    }

    /// All the edges: one more than there are bins.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The number of bins.
    pub fn bins(&self) -> u32 {
        self.values.len() as u32 - 1
    }
}
