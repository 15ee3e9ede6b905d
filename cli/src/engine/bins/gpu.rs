//! The library's bins and histograms as a backend.

use super::task::{Backend, MOST_AT_ONCE, Task, Totals};
use crate::dtype::Dtype;
use crate::engine::{Accuracy, Op};
use bytemuck::Pod;
use wgpu_reduce::blocking::BinStream;
use wgpu_reduce::dynamic::blocking::Gpu;
use wgpu_reduce::dynamic::{Kind, Untyped};
use wgpu_reduce::{Binned, Element, Error, Result, Scalar};

pub fn backend(gpu: Gpu, task: &Task) -> Result<Box<dyn Backend>> {
    let (stream, values) = match *task {
        // With no groups there is no work, and a buffer cannot be empty.
        Task::Groups { count: 0, .. } => return Ok(Box::new(Calls { gpu, task: task.clone(), totals: None })),
        Task::Groups { count, values, request } => {
            let stream = gpu.bin_stream(request.dtype.scalar(), Scalar::U32, request.operator(), count);
            (stream.map(|stream| streaming(stream, task)), Some(values))
        }
        Task::Histogram { ref edges, dtype, values, weights: Some(sum) } => {
            let stream = gpu.weighted_histogram_stream(dtype.scalar(), sum.dtype.scalar(), sum.operator(), edges);
            (stream.map(|stream| streaming(stream, task)), values)
        }
        Task::Histogram { ref edges, dtype, values, .. } => {
            (gpu.histogram_stream(dtype.scalar(), edges).map(|stream| streaming(stream, task)), values)
        }
    };
    match (stream, task.request()) {
        // Batches would change its result, or the device cannot keep so many accumulators between them.
        (Err(Error::Refused(_) | Error::Unsupported(_)), Some(request))
            if values.is_none_or(|all| all > MOST_AT_ONCE) =>
        {
            let is_inexact = matches!(request.op, Op::Sum | Op::Mean) && request.accuracy != Accuracy::Exact;
            Err(Error::Unsupported(format!(
                "on the GPU this {} holds all its values at once, and takes at most {MOST_AT_ONCE}; {}--cpu takes any number",
                request.op,
                if is_inexact { "--accuracy exact or " } else { "" }
            )))
        }
        (Err(Error::Refused(_) | Error::Unsupported(_)), _) => {
            Ok(Box::new(Calls { gpu, task: task.clone(), totals: None }))
        }
        (stream, _) => stream,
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

/// A call for each batch, where no stream will do. Only counts can come in several.
struct Calls {
    gpu: Gpu,
    task: Task,
    totals: Option<Totals>,
}

impl Backend for Calls {
    fn streams(&self) -> bool {
        self.task.request().is_none()
    }

    fn feed(&mut self, places: &[u8], terms: &[u8]) -> Result<()> {
        self.totals = Some(match &self.task {
            Task::Groups { count, request, .. } => totals(self.gpu.reduce_bins(
                request.operator(),
                request.dtype.view(terms),
                Dtype::U32.view(places),
                *count,
            )?),
            Task::Histogram { edges, dtype, weights: Some(sum), .. } => {
                totals(self.gpu.weighted_histogram(sum.operator(), dtype.view(places), sum.dtype.view(terms), edges)?)
            }
            Task::Histogram { edges, dtype, .. } => {
                // The library's own call for counts is a stream too.
                let values = dtype.view(places);
                let mut own = self.gpu.weighted_histogram(Kind::Count, values, values, edges)?;
                let before = self.totals.take().unwrap_or_default();
                for (own, before) in own.results.as_chunks_mut().0.iter_mut().zip(Dtype::U64.bits(&before.outputs)) {
                    *own = (u64::from_le_bytes(*own) + before).to_le_bytes();
                }
                own.left_out += before.left_out;
                totals(own)
            }
        });
        Ok(())
    }

    fn finish(&mut self) -> Result<Totals> {
        if self.totals.is_none() && self.task.bins() > 0 {
            self.feed(&[], &[])?;
        }
        Ok(self.totals.take().unwrap_or_default())
    }
}
