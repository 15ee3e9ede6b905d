//! Reduces or checks millions of bins on the CPU in bounded memory.
//!
//! The library's [`BinReducer`] takes hundreds of bytes for each bin, so it is given a few thousand. If there are more,
//! the terms are sorted into a temporary bucket for each range of so many bins, and the ranges are reduced in turn.

use super::task::Task;
use crate::dtype::{Dtype, with_size};
use crate::failure::Failure;
use crate::input::TempBuckets;
use std::borrow::Cow;
use wgpu_reduce::dynamic::reference::{BinReducer, find_bins};
use wgpu_reduce::{Edges, Error, Result, Tolerance};

const BINS_AT_ONCE: usize = 1 << 12;
const TERMS_AT_ONCE: usize = 1 << 19;

pub struct Bins {
    count: usize,
    /// For a histogram, its edges and the type of the values that are compared with them.
    edges: Option<(Edges, Dtype)>,
    /// The type of what is reduced: a group's values, or a histogram's weights.
    term: Dtype,
    reducer: BinReducer,
    /// Each item is a term, and then its bin within the bucket's range as a `u16`.
    buckets: Option<TempBuckets>,
    pub left_out: u64,
}

impl Bins {
    /// `task` is a reduction of groups or of weights. `tolerance` matters only to a check.
    pub fn new(task: &Task, dtype: Dtype, tolerance: Tolerance) -> Result<Self> {
        let (count, edges, aggregate) = match task {
            Task::Groups { count, aggregate, .. } => (*count as usize, None, aggregate),
            Task::Histogram { edges, weights: Some(sum), .. } => {
                (edges.bins() as usize, Some((edges.rounded(dtype.scalar()), dtype)), sum)
            }
            _ => unreachable!("it reduces no bins"),
        };
        let term = aggregate.dtype;
        let reducer = BinReducer::new(term.scalar(), aggregate.operator(), count.min(BINS_AT_ONCE), tolerance)?;
        let buckets = (count > BINS_AT_ONCE).then(|| TempBuckets::new(count.div_ceil(BINS_AT_ONCE)));
        Ok(Self { count, edges, term, reducer, buckets, left_out: 0 })
    }

    /// As [`Backend::feed`](super::backend::Backend::feed).
    pub fn feed(&mut self, values: &[u8], side: &[u8]) -> Result<()> {
        let (bins, terms): (Cow<[u32]>, _) = match &self.edges {
            None => (bytemuck::cast_slice(side).into(), values),
            Some((edges, dtype)) => {
                let bins = find_bins(dtype.view(values), edges)?;
                self.left_out += bins.iter().filter(|&&bin| bin == edges.bins()).count() as u64;
                (bins.into(), side)
            }
        };
        let Some(buckets) = &mut self.buckets else { return self.reducer.feed(self.term.view(terms), &bins) };
        with_size!(self.term, N => {
            let placed = bins.iter().map(|&bin| bin as usize).zip(terms.as_chunks::<N>().0);
            for (bin, term) in placed.filter(|&(bin, _)| bin < self.count) {
                let mut item = [0; N + 2];
                item[..N].copy_from_slice(term);
                item[N..].copy_from_slice(&((bin % BINS_AT_ONCE) as u16).to_le_bytes());
                buckets.write(bin / BINS_AT_ONCE, &item).map_err(as_error)?;
            }
        });
        Ok(())
    }

    /// Calls `take` for each range of bins, with a reducer that holds their terms and with how many bins they are.
    pub fn finish(&mut self, mut take: impl FnMut(&mut BinReducer, usize) -> Result<()>) -> Result<()> {
        let Some(buckets) = self.buckets.take() else { return take(&mut self.reducer, self.count) };
        for (first, bucket) in (0..).step_by(BINS_AT_ONCE).zip(buckets.into_sources()) {
            let feed = |items: &[u8]| {
                let (terms, bins) = with_size!(self.term, N => split::<N>(items));
                Ok(self.reducer.feed(self.term.view(&terms), &bins)?)
            };
            bucket.for_each_chunk(TERMS_AT_ONCE * (self.term.size() + 2), feed).map_err(as_error)?;
            take(&mut self.reducer, BINS_AT_ONCE.min(self.count - first))?;
            self.reducer.restart();
        }
        Ok(())
    }
}

/// The terms and the bins of a bucket's items.
fn split<const N: usize>(items: &[u8]) -> (Vec<u8>, Vec<u32>) {
    let terms: Vec<[u8; N]> = items.chunks_exact(N + 2).map(|item| std::array::from_fn(|at| item[at])).collect();
    let bins = items.chunks_exact(N + 2).map(|item| u32::from(u16::from_le_bytes([item[N], item[N + 1]])));
    (terms.into_flattened(), bins.collect())
}

/// Backends return the library's errors. This one turns back into the same failure.
fn as_error(failure: Failure) -> Error {
    Error::Invalid(failure.message().into())
}
