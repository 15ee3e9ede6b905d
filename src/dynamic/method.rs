//! The method of a quantile as a value.

use super::values::{Values, with_word};
use crate::op::Word;
use crate::quantile::{Rounded, sealed::Rule};
use crate::reference::{LineLayout, quantiles_of_lines};
use crate::{Result, Scalar};
use bytemuck::pod_collect_to_vec;

/// A method of [`quantile`](crate::quantile).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Method(pub(crate) Rule);

impl Method {
    /// As [`Linear`](crate::quantile::Linear).
    pub fn linear() -> Self {
        Self(Rule::default())
    }

    /// One of the two elements.
    pub fn rounded(rounded: Rounded) -> Self {
        Self(Rule { rounded: Some(rounded), skips_nan: false })
    }

    /// As inside [`SkipNan`](crate::op::SkipNan).
    pub fn skip_nan(self) -> Self {
        Self(Rule { skips_nan: true, ..self.0 })
    }

    /// The type of a quantile of such elements.
    pub fn result(self, element: Scalar) -> Scalar {
        if self.0.rounded.is_some() || element.is_float() { element.wide() } else { Scalar::F64 }
    }

    /// The quantiles of each line along `axes`, on the CPU.
    pub(super) fn quantiles(self, values: Values, shape: &[u64], axes: &[usize], fractions: &[f64]) -> Result<Vec<u8>> {
        self.of_lines(values, LineLayout::axes(shape, axes, values.bytes(1)?.len()? as usize)?, fractions)
    }

    pub(super) fn of_lines(self, values: Values, lines: LineLayout, fractions: &[f64]) -> Result<Vec<u8>> {
        Ok(with_word!(values.scalar(), W => match (self.0.rounded, &values.words::<W>()) {
            (Some(_), words) => pod_collect_to_vec(&quantiles_of_lines::<W, W>(self.0, words, lines, fractions)?),
            (None, words) => pod_collect_to_vec(&quantiles_of_lines::<W, <W as Word>::Real>(self.0, words, lines, fractions)?),
        }))
    }
}
