//! A reduction or a scan, with its options.

use crate::dtype::Dtype;
use clap::ValueEnum;
use std::fmt;
use wgpu_reduce::dynamic::{self, Kind};
use wgpu_reduce::reference::Grouping;
use wgpu_reduce::{Grid, Kernel, ScanAlgorithm};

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

/// The kernel, grid strategy or scan algorithm that the user named. The library chooses those that are `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    pub kernel: Option<Kernel>,
    pub grid: Option<Grid>,
    pub algorithm: Option<ScanAlgorithm>,
}

impl Schedule {
    pub fn is_named(self) -> bool {
        self != Self::default()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Aggregate {
    pub op: Op,
    pub dtype: Dtype,
    /// For a scan, whether it is exclusive. Only `sum`, `prod`, `min` and `max` scan.
    pub scan: Option<bool>,
    /// Only `sum`, `mean` and `stats` have a choice.
    pub accuracy: Accuracy,
    pub schedule: Schedule,
    /// Whether a line may be empty even if the operation has no identity, as a segment may.
    pub allows_empty: bool,
    pub skip_nan: bool,
    pub ddof: u32,
    /// The 16-bit type that the result is rounded to. That must then be one float.
    pub stored_as: Option<Dtype>,
}

impl Aggregate {
    /// A reduction with no options.
    pub fn plain(op: Op, dtype: Dtype) -> Self {
        Self {
            op,
            dtype,
            scan: None,
            accuracy: Accuracy::default(),
            schedule: Schedule::default(),
            allows_empty: false,
            skip_nan: false,
            ddof: 0,
            stored_as: None,
        }
    }

    pub(super) fn operator(&self) -> dynamic::Op {
        let (ddof, is_float) = (self.ddof, self.dtype.is_float());
        let (op, may_find_no_number) = (dynamic::Op::new, self.skip_nan && is_float && self.scan.is_none());
        let op = match self.op {
            Op::Sum if !is_float => op(Kind::CheckedSum).wide(),
            Op::Prod if !is_float => op(Kind::CheckedProduct).wide(),
            // A line of NaN alone gives an infinity, as a line of infinities does. A count tells them apart. It cannot be
            // stored in 16 bits, so there the other extreme does: only without numbers is min greater than max.
            Op::Min | Op::Max if may_find_no_number && self.stored_as.is_some() => op(Kind::Min).and(Kind::Max),
            Op::Min if may_find_no_number => op(Kind::Count).and(Kind::Min),
            Op::Max if may_find_no_number => op(Kind::Count).and(Kind::Max),
            // The atomic grid has room for nothing but the plain sum.
            Op::Sum if self.schedule.grid == Some(Grid::Atomic) => op(Kind::Sum),
            Op::Sum => op(Kind::ScaledSum),
            Op::Prod => op(Kind::Product),
            Op::Min => op(Kind::Min),
            Op::Max => op(Kind::Max),
            Op::Argmin => op(Kind::ArgMin),
            Op::Argmax => op(Kind::ArgMax),
            Op::Any => op(Kind::Any),
            Op::All => op(Kind::All),
            Op::Mean => op(Kind::Mean),
            Op::Var => op(Kind::Variance { ddof }),
            Op::Std => op(Kind::StdDev { ddof }),
            Op::Stats => op(Kind::Stats { ddof }),
        };
        let op = match self.accuracy {
            Accuracy::Tree => op,
            Accuracy::Compensated => op.compensated(),
            Accuracy::Exact => op.exact(),
        };
        let op = if self.skip_nan { op.skip_nan() } else { op };
        self.stored_as.into_iter().map(Dtype::scalar).fold(op, dynamic::Op::stored_as)
    }

    /// How deeply its combines may nest, for an error bound.
    pub(super) fn grouping(&self) -> Grouping {
        match (self.schedule.grid, self.scan) {
            (Some(Grid::Atomic), _) => Grouping::Any,
            (_, Some(_)) => Grouping::Scan,
            _ => Grouping::Tree,
        }
    }
}
