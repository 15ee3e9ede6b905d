//! The library's bins and histograms as a backend.
//!
//! Terms reach the operator as plain words, so this is compiled for each size of term and of output.

use super::task::{Backend, MOST_AT_ONCE, Task, Totals};
use crate::dtype::with_wide_type;
use crate::engine::gpu::Erased;
use crate::engine::operation::Operation;
use crate::engine::widener::typed;
use bytemuck::Pod;
use wgpu_reduce::blocking::{BinStream, Gpu};
use wgpu_reduce::{Binned, Edges, Element, Error, Item, Result};

pub fn backend(gpu: Gpu, task: &Task) -> Result<Box<dyn Backend>> {
    match (task, task.operation()) {
        // There is no work, and a buffer cannot be empty.
        (Task::Groups { count: 0, .. }, _) => Ok(Box::new(AtOnce::new(|_, _| Ok(Totals::default())))),
        (Task::Groups { count, values, request }, _) => groups(gpu, *count, *values, &Operation::new(request)),
        (Task::Histogram { edges, dtype, .. }, Some(sum)) => {
            with_wide_type!(dtype, T => weights::<T>(&gpu, edges, &sum))
        }
        (Task::Histogram { edges, dtype, .. }, None) => with_wide_type!(dtype, T => {
            Ok(streaming(gpu.histogram_stream::<T>(edges)?, |stream, values, _| stream.feed(&*typed::<T>(values))))
        }),
    }
}

/// Evaluates `$body` with the type of the operation's terms and the words of its output, which are among those listed.
macro_rules! with_sizes {
    ($operation:expr, $term:ident, $words:ident => $body:expr; $($rust:ty: $($count:literal)*),*) => {
        match ($operation.dtype.wide().size(), $operation.output_size / 4) {
            $($((size, $count) if size == size_of::<$rust>() => {
                type $term = $rust;
                const $words: usize = $count;
                $body
            })*)*
            (_, words) => unreachable!("no operation on {} has an output of {words} words", $operation.dtype),
        }
    };
}

fn groups(gpu: Gpu, count: u32, values: u64, operation: &Operation) -> Result<Box<dyn Backend>> {
    let wgsl = operation.wgsl.clone();
    with_sizes!(operation, W, N => groups_of::<W, N>(gpu, count, values, Erased(wgsl)); u32: 1 2 3 7 11, u64: 1 2 3 4 12 13)
}

fn groups_of<W: Element + Pod, const N: usize>(
    gpu: Gpu,
    count: u32,
    values: u64,
    op: Erased<N>,
) -> Result<Box<dyn Backend>> {
    match gpu.bin_stream::<W, u32, _>(&op, count) {
        Ok(stream) => Ok(streaming(stream, |stream, groups, terms| stream.feed((&*typed(terms), &*typed(groups))))),
        Err(error @ Error::Unsupported(_)) if values > MOST_AT_ONCE => Err(error),
        // Batches would change its result, or the device cannot keep so many accumulators between them.
        Err(Error::Refused(_) | Error::Unsupported(_)) => Ok(Box::new(AtOnce::new(move |groups, terms| {
            gpu.reduce_bins(&op, &*typed::<W>(terms), &typed::<u32>(groups), count).map(totals)
        }))),
        Err(error) => Err(error),
    }
}

fn weights<T: Element + Pod>(gpu: &Gpu, edges: &Edges, sum: &Operation) -> Result<Box<dyn Backend>> {
    with_sizes!(sum, W, N => {
        let stream = gpu.weighted_histogram_stream::<T, W, _>(Erased::<N>(sum.wgsl.clone()), edges)?;
        Ok(streaming(stream, |stream, values, weights| stream.feed((&*typed(values), &*typed(weights)))))
    }; u32: 1 3, u64: 2 3)
}

fn totals<O: Pod>(binned: Binned<O>) -> Totals {
    Totals { outputs: bytemuck::cast_slice(&binned.results).to_vec(), left_out: binned.left_out }
}

type Feed<I, O> = fn(&mut BinStream<I, O>, &[u8], &[u8]) -> Result<()>;

struct Streaming<I, O> {
    stream: Option<BinStream<I, O>>,
    feed: Feed<I, O>,
}

fn streaming<I: Item, O: Element + Pod>(stream: BinStream<I, O>, feed: Feed<I, O>) -> Box<dyn Backend> {
    Box::new(Streaming { stream: Some(stream), feed })
}

impl<I: Item, O: Element + Pod> Backend for Streaming<I, O> {
    fn feed(&mut self, places: &[u8], terms: &[u8]) -> Result<()> {
        (self.feed)(self.stream.as_mut().ok_or(Error::Incomplete)?, places, terms)
    }

    fn finish(&mut self) -> Result<Totals> {
        self.stream.take().ok_or(Error::Incomplete)?.finish().map(totals)
    }
}

type Reduce = dyn Fn(&[u8], &[u8]) -> Result<Totals>;

struct AtOnce {
    reduce: Box<Reduce>,
    totals: Totals,
}

impl AtOnce {
    fn new(reduce: impl Fn(&[u8], &[u8]) -> Result<Totals> + 'static) -> Self {
        Self { reduce: Box::new(reduce), totals: Totals::default() }
    }
}

impl Backend for AtOnce {
    fn streams(&self) -> bool {
        false
    }

    fn feed(&mut self, places: &[u8], terms: &[u8]) -> Result<()> {
        (self.reduce)(places, terms).map(|totals| self.totals = totals)
    }

    fn finish(&mut self) -> Result<Totals> {
        Ok(std::mem::take(&mut self.totals))
    }
}
