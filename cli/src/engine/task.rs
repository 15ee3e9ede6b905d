//! What an engine computes, and where the lines of a batch lie.

use super::aggregate::Aggregate;
use super::order::{Answer, Quantiles, Top};
use crate::dtype::Dtype;
use crate::output::Record;
use wgpu_reduce::{Edges, Order};

#[derive(Clone)]
pub enum Task {
    Aggregate(Aggregate),
    Sort {
        order: Order,
        answer: Answer,
        skip_nan: bool,
    },
    Top(Top),
    /// The results of a batch come as a row for each fraction.
    Quantiles(Quantiles),
    /// A reduction of each of `count` groups, which have `values` values in all.
    Groups {
        count: u32,
        values: u64,
        aggregate: Aggregate,
    },
    /// A count of the values in each bin, or a reduction of their weights. A pipe does not say how many `values` it has.
    Histogram {
        edges: Edges,
        values: Option<u64>,
        weights: Option<Aggregate>,
    },
}

impl Task {
    pub fn aggregate(&self) -> Option<&Aggregate> {
        match self {
            Self::Aggregate(aggregate) | Self::Groups { aggregate, .. } => Some(aggregate),
            Self::Histogram { weights, .. } => weights.as_ref(),
            _ => None,
        }
    }

    /// The type of one result, for values of type `input`.
    pub fn record(&self, input: Dtype) -> Record {
        Record::Plain(match (self.aggregate(), self) {
            (Some(aggregate), _) => return aggregate.record(),
            (_, Self::Quantiles(quantiles)) => quantiles.result_type(input),
            (_, Self::Sort { answer: Answer::Values, .. } | Self::Top(Top { answer: Answer::Values, .. })) => input,
            _ => Dtype::I64,
        })
    }

    /// The length that an axis of `len` values has in the results, if they keep it.
    pub(super) fn axis_len(&self, len: u64) -> Option<u64> {
        match self {
            Self::Aggregate(Aggregate { scan: Some(_), .. }) | Self::Sort { .. } => Some(len),
            Self::Top(top) => Some(top.k.into()),
            _ => None,
        }
    }

    /// How many results a line has if they do not keep its axis.
    pub(super) fn results_of_line(&self) -> u64 {
        if let Self::Quantiles(quantiles) = self { quantiles.fractions.len() as u64 } else { 1 }
    }

    /// Whether it may need several passes over a line.
    pub(super) fn rereads(&self) -> bool {
        matches!(self, Self::Quantiles(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Lines<'a> {
    /// Along axes 1, 3, 5… of a row-major array of this shape, which has 3, 5, 7… axes.
    Axes(&'a [u64]),
    /// The columns of the rows between neighbouring offsets, which run from 0 to the last row's end. Only a reduction's
    /// rows are wider than 1.
    Segments { offsets: &'a [u32], width: u32 },
}

/// The axes that [`Lines::Axes`] runs along.
pub fn odd_axes(shape: &[u64]) -> Vec<usize> {
    (1..shape.len()).step_by(2).collect()
}
