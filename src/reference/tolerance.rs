//! How close a result must be, and the depth of the tree that its error bound assumes.

use crate::{Error, Result};
use std::{fmt, str::FromStr};

/// How close each float of a result must be to the CPU reference's.
///
/// Under every policy integers must be equal, an infinity matches only itself, and NaN passes only where
/// NaN is expected, whatever its payload. The text forms are `bits`, `ulps:N`, `abs:X`, `rel:X`,
/// `abs:X,rel:Y`, `bound` and `promised`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Tolerance {
    /// The same bits, so 0 and −0 differ.
    Bits,
    /// At most this many representable values apart.
    Ulps(u32),
    /// At most this far apart.
    Absolute(f64),
    /// Apart by at most this fraction of the greater magnitude.
    Relative(f64),
    /// Within either limit.
    AbsoluteOrRelative {
        /// As [`Absolute`](Self::Absolute).
        absolute: f64,
        /// As [`Relative`](Self::Relative).
        relative: f64,
    },
    /// Within the operator's a-priori error [`Bound`](crate::op::Bound). Sums are measured against the exact sum.
    Bound,
    /// What the operator and schedule promise: the same bits or, for an operator that rounds, its bound.
    #[default]
    Promised,
}

impl Tolerance {
    /// The absolute and relative limits, with 0 for one that is absent.
    pub(super) fn limits(self) -> (f64, f64) {
        match self {
            Self::Absolute(absolute) => (absolute, 0.0),
            Self::Relative(relative) => (0.0, relative),
            Self::AbsoluteOrRelative { absolute, relative } => (absolute, relative),
            _ => (0.0, 0.0),
        }
    }

    pub(crate) fn validated(self) -> Result<Self> {
        let (absolute, relative) = self.limits();
        if [absolute, relative].iter().all(|limit| limit.is_finite() && *limit >= 0.0) {
            Ok(self)
        } else {
            Err(Error::Invalid(format!("the tolerance `{self}` cannot be applied; give finite limits of 0 or more")))
        }
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bits => f.write_str("bits"),
            Self::Ulps(ulps) => write!(f, "ulps:{ulps}"),
            Self::Absolute(absolute) => write!(f, "abs:{absolute:?}"),
            Self::Relative(relative) => write!(f, "rel:{relative:?}"),
            Self::AbsoluteOrRelative { absolute, relative } => write!(f, "abs:{absolute:?},rel:{relative:?}"),
            Self::Bound => f.write_str("bound"),
            Self::Promised => f.write_str("promised"),
        }
    }
}

impl FromStr for Tolerance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            Some(match text.split([':', ',']).map(str::trim).collect::<Vec<_>>()[..] {
                ["bits"] => Self::Bits,
                ["bound"] => Self::Bound,
                ["promised"] => Self::Promised,
                ["ulps", ulps] => Self::Ulps(ulps.parse().ok()?),
                ["abs", absolute] => Self::Absolute(absolute.parse().ok()?),
                ["rel", relative] => Self::Relative(relative.parse().ok()?),
                ["abs", absolute, "rel", relative] | ["rel", relative, "abs", absolute] => {
                    Self::AbsoluteOrRelative { absolute: absolute.parse().ok()?, relative: relative.parse().ok()? }
                }
                _ => return None,
            })
        };
        let forms = "bits, ulps:N, abs:X, rel:X, abs:X,rel:Y, bound or promised";
        parse().ok_or_else(|| Error::Invalid(format!("`{text}` is not a tolerance; use {forms}")))?.validated()
    }
}

/// How the schedule under test groups its combines, which sets the depth in an error bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Grouping {
    /// A balanced tree, in any order: ⌈log₂ n⌉ combines lie between an element and the result.
    #[default]
    Tree,
    /// A tree-based scan: twice as many.
    Scan,
    /// Anything, as with atomics or look-back: n − 1.
    Any,
}

impl Grouping {
    pub(crate) fn depth(self, count: u64) -> u64 {
        let chain = count.saturating_sub(1);
        let levels = u64::from(u64::BITS - chain.leading_zeros());
        match self {
            Self::Tree => levels,
            Self::Scan => 2 * levels,
            Self::Any => chain,
        }
    }
}
