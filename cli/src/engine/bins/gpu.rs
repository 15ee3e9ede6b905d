//! The library's bins and histograms as a backend.

use super::task::{Backend, MOST_AT_ONCE, Task, Totals};
use crate::dtype::Dtype;
use crate::engine::Request;
use bytemuck::Pod;
use wgpu_reduce::blocking::BinStream;
use wgpu_reduce::dynamic::Untyped;
use wgpu_reduce::dynamic::blocking::Gpu;
use wgpu_reduce::{Binned, Element, Error, Result, Scalar};

pub fn backend(gpu: Gpu, task: &Task) -> Result<Box<dyn Backend>> {
    match *task {
        Task::Groups { count, values, request } => {
            // With no groups there is no work, and a buffer cannot be empty.
            let open = || gpu.bin_stream(request.dtype.scalar(), Scalar::U32, request.operator(), count);
            match (count > 0).then(open) {
                Some(Ok(stream)) => Ok(streaming(stream, task)),
                Some(Err(error @ Error::Unsupported(_))) if values > MOST_AT_ONCE => Err(error),
                // Batches would change its result, or the device cannot keep so many accumulators between them.
                None | Some(Err(Error::Refused(_) | Error::Unsupported(_))) => {
                    Ok(Box::new(AtOnce { gpu, request, count, totals: Totals::default() }))
                }
                Some(Err(error)) => Err(error),
            }
        }
        Task::Histogram { ref edges, dtype, weights: Some(sum) } => {
            let stream = gpu.weighted_histogram_stream(dtype.scalar(), sum.dtype.scalar(), sum.operator(), edges)?;
            Ok(streaming(stream, task))
        }
        Task::Histogram { ref edges, dtype, .. } => Ok(streaming(gpu.histogram_stream(dtype.scalar(), edges)?, task)),
    }
}

fn totals<O: Pod>(binned: Binned<O>) -> Totals {
    Totals { outputs: bytemuck::cast_slice(&binned.results).to_vec(), left_out: binned.left_out }
}

struct Streaming<O> {
    stream: Option<BinStream<Untyped, O>>,
    task: Task,
}

fn streaming<O: Element + Pod>(stream: BinStream<Untyped, O>, task: &Task) -> Box<dyn Backend> {
    Box::new(Streaming { stream: Some(stream), task: task.clone() })
}

impl<O: Element + Pod> Backend for Streaming<O> {
    fn feed(&mut self, places: &[u8], terms: &[u8]) -> Result<()> {
        self.stream.as_mut().ok_or(Error::Incomplete)?.feed(match self.task {
            Task::Groups { request, .. } => request.dtype.view(terms).zip(Scalar::U32, places),
            Task::Histogram { dtype, weights: Some(sum), .. } => dtype.view(places).zip(sum.dtype.scalar(), terms),
            Task::Histogram { dtype, .. } => dtype.view(places),
        })
    }

    fn finish(&mut self) -> Result<Totals> {
        self.stream.take().ok_or(Error::Incomplete)?.finish().map(totals)
    }
}

struct AtOnce {
    gpu: Gpu,
    request: Request,
    count: u32,
    totals: Totals,
}

impl Backend for AtOnce {
    fn streams(&self) -> bool {
        false
    }

    fn feed(&mut self, places: &[u8], terms: &[u8]) -> Result<()> {
        let (terms, groups) = (self.request.dtype.view(terms), Dtype::U32.view(places));
        self.totals = totals(self.gpu.reduce_bins(self.request.operator(), terms, groups, self.count)?);
        Ok(())
    }

    fn finish(&mut self) -> Result<Totals> {
        Ok(std::mem::take(&mut self.totals))
    }
}
