//! The method of a quantile as a value.

use crate::Scalar;
use crate::quantile::{Rounded, sealed::Rule};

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
}
