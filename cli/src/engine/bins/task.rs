//! What is asked for each bin, and what the GPU and the CPU both offer to that end.

use crate::dtype::Dtype;
use crate::engine::Request;
use crate::output::Record;
use wgpu_reduce::{Edges, Result};

/// The most values of an operation that the GPU cannot take in batches. Any device's binding holds their positions.
pub const MOST_AT_ONCE: u64 = 1 << 25;

#[derive(Clone)]
pub enum Task {
    /// A reduction of each of `count` groups. They have so many `values` in all.
    Groups { count: u32, values: u64, request: Request },
    /// A count of the values of `dtype` in each bin, or a reduction of their weights. A pipe does not say how many
    /// `values` it has.
    Histogram { edges: Edges, dtype: Dtype, values: Option<u64>, weights: Option<Request> },
}

impl Task {
    pub fn record(request: Option<&Request>) -> Record {
        request.map_or(Record::Plain(Dtype::I64), Request::record)
    }

    /// The same with the edges that its values are compared with. The library rounds them by itself.
    pub(super) fn with_rounded_edges(&self) -> Self {
        let mut task = self.clone();
        if let Self::Histogram { edges, dtype, .. } = &mut task {
            *edges = edges.rounded(dtype.scalar());
        }
        task
    }

    pub(super) fn bins(&self) -> usize {
        match self {
            Self::Groups { count, .. } => *count as usize,
            Self::Histogram { edges, .. } => edges.bins() as usize,
        }
    }

    /// `None` where it counts.
    pub(super) fn request(&self) -> Option<&Request> {
        match self {
            Self::Groups { request, .. } => Some(request),
            Self::Histogram { weights, .. } => weights.as_ref(),
        }
    }
}

/// Outputs are as the operator lays them out.
pub(super) trait Backend {
    fn streams(&self) -> bool {
        true
    }

    fn feed(&mut self, places: &[u8], terms: &[u8]) -> Result<()>;

    /// It is called once.
    fn finish(&mut self) -> Result<Totals>;
}

#[derive(Default)]
pub(super) struct Totals {
    pub outputs: Vec<u8>,
    pub left_out: u64,
}
