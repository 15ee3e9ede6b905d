//! What can be asked for.

use crate::dtype::Dtype;
use clap::ValueEnum;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Sum,
    Prod,
    Min,
    Max,
    Argmin,
    Argmax,
    Any,
    All,
    Mean,
    Var,
    Std,
    Stats,
}

impl Op {
    /// Whether it has a result for no values, as NumPy sees it.
    pub fn has_identity(self) -> bool {
        matches!(self, Self::Sum | Self::Prod | Self::Any | Self::All)
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Accuracy {
    /// The carry tree
    #[default]
    Tree,
    /// With a second float for the rounding errors
    Compensated,
    /// The true sum, rounded once
    Exact,
}

/// What the user asked to have computed.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub op: Op,
    pub dtype: Dtype,
    /// For a scan, whether it is exclusive. Only `sum`, `prod`, `min` and `max` scan.
    pub scan: Option<bool>,
    pub accuracy: Accuracy,
    pub skip_nan: bool,
    pub ddof: u32,
}

impl Request {
    /// A reduction with no options.
    pub fn plain(op: Op, dtype: Dtype) -> Self {
        Self { op, dtype, scan: None, accuracy: Accuracy::default(), skip_nan: false, ddof: 0 }
    }
}
