//! The library's CPU reference as a backend.

use super::aggregate::Aggregate;
use super::backend::Backend;
use super::bins::Bins;
use super::task::{Lines, Task, odd_axes};
use crate::dtype::Dtype;
use wgpu_reduce::dynamic::reference::{self, QuantileStream, Reducer, Scanner};
use wgpu_reduce::dynamic::{Method, Values};
use wgpu_reduce::op::Position;
use wgpu_reduce::{Edges, Extreme, Order, Ranked, Result, Tolerance};

/// The bins of so many values stay in the nearest cache.
const COUNTED_AT_ONCE: usize = 1 << 12;

pub struct OnCpu {
    dtype: Dtype,
    stream: Stream,
}

enum Stream {
    Reduce(Reducer),
    Scan(Scanner),
    /// The stream of the open line, and a fresh one to copy for the next.
    Quantiles(Box<[QuantileStream; 2]>),
    Bins(Box<Bins>),
    /// The last count is of the values that were left out.
    Counts(Edges, Vec<u64>),
    /// Sorts and top-k are given whole lines.
    None,
}

impl OnCpu {
    pub fn new(task: &Task, dtype: Dtype) -> Result<Self> {
        let element = dtype.scalar();
        let stream = match task {
            Task::Aggregate(aggregate) => match aggregate.scan {
                None => Stream::Reduce(Reducer::new(element, aggregate.operator())?),
                Some(false) => Stream::Scan(Scanner::new(element, aggregate.operator())?),
                Some(true) => Stream::Scan(Scanner::new(element, aggregate.operator())?.exclusive()),
            },
            Task::Quantiles(quantiles) => {
                let fresh = QuantileStream::new(element, quantiles.method(), &quantiles.fractions)?;
                Stream::Quantiles([fresh.clone(), fresh].into())
            }
            Task::Histogram { edges, weights: None, .. } => {
                Stream::Counts(edges.rounded(element), vec![0; edges.bins() as usize + 1])
            }
            Task::Groups { .. } | Task::Histogram { .. } => {
                Stream::Bins(Bins::new(task, dtype, Tolerance::Bits)?.into())
            }
            Task::Sort { .. } | Task::Top(_) => Stream::None,
        };
        Ok(Self { dtype, stream })
    }
}

impl Backend for OnCpu {
    fn feed(&mut self, values: &[u8], side: &[u8]) -> Result<Vec<u8>> {
        let dtype = self.dtype;
        match &mut self.stream {
            Stream::Reduce(reducer) => reducer.feed_threaded(dtype.view(values))?,
            Stream::Scan(scanner) => return scanner.feed(dtype.view(values)),
            Stream::Quantiles(streams) => streams[0].feed(dtype.view(values))?,
            Stream::Bins(bins) => bins.feed(values, side)?,
            Stream::Counts(edges, counts) => {
                for values in values.chunks(COUNTED_AT_ONCE * dtype.size()) {
                    reference::find_bins(dtype.view(values), edges)?.iter().for_each(|&bin| counts[bin as usize] += 1);
                }
            }
            Stream::None => unreachable!("this task is not streamed"),
        }
        Ok(Vec::new())
    }

    fn end_pass(&mut self) -> Result<Option<Vec<u8>>> {
        let mut outputs = Vec::new();
        match &mut self.stream {
            Stream::Reduce(reducer) => {
                outputs = reducer.result();
                reducer.restart(Position::default());
            }
            Stream::Scan(scanner) => scanner.restart(Position::default()),
            Stream::Quantiles(streams) => {
                return Ok(streams[0].end_pass()?.inspect(|_| streams[0] = streams[1].clone()));
            }
            Stream::Bins(bins) => bins.finish(|reducer, count| reducer.results(count, &mut outputs))?,
            Stream::Counts(_, counts) => outputs = bytemuck::cast_slice(&counts[..counts.len() - 1]).to_vec(),
            Stream::None => unreachable!("this task is not streamed"),
        }
        Ok(Some(outputs))
    }

    fn left_out(&self) -> u64 {
        match &self.stream {
            Stream::Bins(bins) => bins.left_out,
            Stream::Counts(_, counts) => counts[counts.len() - 1],
            _ => 0,
        }
    }

    fn aggregate(&self, aggregate: &Aggregate, values: Values, lines: Lines) -> Result<Vec<u8>> {
        let op = aggregate.operator();
        match (lines, aggregate.scan) {
            (Lines::Axes(shape), None) => reference::reduce_axes(op, values, shape, &odd_axes(shape)),
            (Lines::Axes(shape), Some(false)) => reference::scan_axis(op, values, shape, 1),
            (Lines::Axes(shape), Some(true)) => reference::scan_axis_exclusive(op, values, shape, 1),
            (Lines::Segments { offsets, width }, None) => reference::reduce_row_segments(op, values, offsets, width),
            (Lines::Segments { offsets, .. }, Some(false)) => reference::scan_segments(op, values, offsets),
            (Lines::Segments { offsets, .. }, Some(true)) => reference::scan_segments_exclusive(op, values, offsets),
        }
    }

    fn sort(&self, values: Values, lines: Lines, order: Order) -> Result<Vec<u8>> {
        match lines {
            Lines::Axes([1, _, 1]) => reference::sort(values, order),
            Lines::Axes(shape) => reference::sort_axis(values, shape, 1, order),
            Lines::Segments { offsets, .. } => reference::sort_segments(values, offsets, order),
        }
    }

    fn argsort(&self, values: Values, lines: Lines, order: Order) -> Result<Vec<u32>> {
        match lines {
            Lines::Axes([1, _, 1]) => reference::argsort(values, order),
            Lines::Axes(shape) => reference::argsort_axis(values, shape, 1, order),
            Lines::Segments { offsets, .. } => reference::argsort_segments(values, offsets, order),
        }
    }

    fn top(&self, extreme: Extreme, values: Values, shape: &[u64], k: u32) -> Result<Ranked<u8>> {
        reference::top_axis(extreme, values, shape, 1, k)
    }

    fn quantiles(&self, method: Method, values: Values, lines: Lines, fractions: &[f64]) -> Result<Vec<u8>> {
        match lines {
            Lines::Axes(shape) => reference::quantiles_axis(method, values, shape, &odd_axes(shape), fractions),
            Lines::Segments { offsets, .. } => reference::quantiles_segments(method, values, offsets, fractions),
        }
    }
}
