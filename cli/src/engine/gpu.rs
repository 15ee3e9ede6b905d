//! The library's host layer as a backend.

use super::aggregate::{Accuracy, Aggregate, Op, Schedule};
use super::backend::Backend;
use super::task::{Lines, Task, odd_axes};
use crate::dtype::Dtype;
use wgpu_reduce::blocking::{BinStream, Gpu, QuantileStream, ReduceStream, ScanStream};
use wgpu_reduce::dynamic::{Kind, Method, Untyped, Values};
use wgpu_reduce::{Axis, Error, Extreme, Order, Ranked, Result, Scalar};

/// The most values of a reduction by bins that cannot be streamed. Any device's binding holds their positions.
const MOST_AT_ONCE: u64 = 1 << 25;

pub struct OnGpu {
    gpu: Gpu,
    task: Task,
    dtype: Dtype,
    stream: Option<Stream>,
    left_out: u64,
}

enum Stream {
    Reduce(ReduceStream<Untyped, Untyped>),
    Scan(ScanStream<Untyped, u8>),
    Quantiles(QuantileStream<Untyped, u8>),
    Bins(BinStream<Untyped, u8>),
    Counts(BinStream<Untyped, u64>),
    /// Where the library has no stream for these bins, each batch is a call of its own. This holds the outputs so far.
    Calls(Option<Vec<u8>>),
}

impl OnGpu {
    pub fn new(gpu: Gpu, task: &Task, dtype: Dtype) -> Result<Self> {
        let mut this = Self { gpu, task: task.clone(), dtype, stream: None, left_out: 0 };
        // `takes_batches` depends on which stream the bins get.
        if matches!(task, Task::Groups { .. } | Task::Histogram { .. }) {
            this.stream = Some(this.take_stream()?);
        }
        Ok(this)
    }

    /// The stream of the open line, or a new one. The context keeps what it has compiled, so only the first costs much.
    fn take_stream(&mut self) -> Result<Stream> {
        if let Some(stream) = self.stream.take() {
            return Ok(stream);
        }
        let (gpu, element) = (self.gpu.dynamic(), self.dtype.scalar());
        let (stream, values) = match &self.task {
            Task::Aggregate(aggregate) => return self.open_aggregate(aggregate),
            Task::Quantiles(asked) => {
                return gpu.quantile_stream(element, asked.method(), &asked.fractions).map(Stream::Quantiles);
            }
            Task::Sort { .. } | Task::Top(_) => unreachable!("this task is not streamed"),
            // With no groups there is no work, and a buffer cannot be empty.
            Task::Groups { count: 0, .. } => return Ok(Stream::Calls(Some(Vec::new()))),
            Task::Groups { count, values, aggregate } => {
                (gpu.bin_stream(element, Scalar::U32, aggregate.operator(), *count).map(Stream::Bins), Some(*values))
            }
            Task::Histogram { edges, values, weights: Some(sum) } => {
                let stream = gpu.weighted_histogram_stream(element, sum.dtype.scalar(), sum.operator(), edges);
                (stream.map(Stream::Bins), *values)
            }
            Task::Histogram { edges, values, .. } => {
                (gpu.histogram_stream(element, edges).map(Stream::Counts), *values)
            }
        };
        // A stream is refused if batches would change the result, or the device cannot keep so many accumulators.
        let Err(Error::Refused(_) | Error::Unsupported(_)) = stream else { return stream };
        let Some(&Aggregate { op, accuracy, .. }) =
            self.task.aggregate().filter(|_| values.is_none_or(|all| all > MOST_AT_ONCE))
        else {
            return Ok(Stream::Calls(None));
        };
        let is_inexact = matches!(op, Op::Sum | Op::Mean) && accuracy != Accuracy::Exact;
        Err(Error::Unsupported(format!(
            "on the GPU this {op} holds all its values at once, and takes at most {MOST_AT_ONCE}; {}--cpu takes any number",
            if is_inexact { "--accuracy exact or " } else { "" }
        )))
    }

    fn open_aggregate(&self, aggregate: &Aggregate) -> Result<Stream> {
        let (context, Schedule { kernel, grid, algorithm }) = (self.gpu.context().dynamic(), aggregate.schedule);
        let (element, op) = (self.dtype.scalar(), aggregate.operator());
        let Some(is_exclusive) = aggregate.scan else {
            let reduce = context.reduce(element, op).kernel(kernel.unwrap_or_default()).grid(grid.unwrap_or_default());
            return self.gpu.reduce_stream(&reduce.compile_lazily()?).map(Stream::Reduce);
        };
        let scan = context.scan(element, op).algorithm(algorithm.unwrap_or_default());
        let scan = if is_exclusive { scan.exclusive() } else { scan };
        self.gpu.dynamic().scan_stream(&scan.compile_lazily()?).map(Stream::Scan)
    }

    /// One batch of [`Stream::Calls`]. Only counts come in several, and are added to those `before`.
    fn call(&mut self, values: Values, side: &[u8], before: &[u8]) -> Result<Vec<u8>> {
        let gpu = self.gpu.dynamic();
        let mut binned = match &self.task {
            Task::Groups { count, aggregate, .. } => {
                gpu.reduce_bins(aggregate.operator(), values, Dtype::U32.view(side), *count)?
            }
            Task::Histogram { edges, weights: Some(sum), .. } => {
                gpu.weighted_histogram(sum.operator(), values, sum.dtype.view(side), edges)?
            }
            // `Gpu::histogram` would open the stream that was refused.
            Task::Histogram { edges, .. } => gpu.weighted_histogram(Kind::Count, values, values, edges)?,
            _ => unreachable!("only bins come to this"),
        };
        for (count, before) in binned.results.as_chunks_mut().0.iter_mut().zip(Dtype::U64.bits(before)) {
            *count = (u64::from_le_bytes(*count) + before).to_le_bytes();
        }
        self.left_out += binned.left_out;
        Ok(binned.results)
    }
}

fn axis(shape: &[u64]) -> Axis {
    Axis::over(shape, &odd_axes(shape))
}

impl Backend for OnGpu {
    fn feed(&mut self, values: &[u8], side: &[u8]) -> Result<Vec<u8>> {
        let (mut stream, values, mut outputs) = (self.take_stream()?, self.dtype.view(values), Vec::new());
        let side_type = if let Task::Histogram { weights: Some(sum), .. } = self.task { sum.dtype } else { Dtype::U32 };
        match &mut stream {
            Stream::Reduce(stream) => stream.feed(values)?,
            Stream::Scan(stream) => outputs = stream.feed(values)?,
            Stream::Quantiles(stream) => stream.feed(values)?,
            Stream::Bins(stream) => stream.feed(values.zip(side_type.scalar(), side))?,
            Stream::Counts(stream) => stream.feed(values)?,
            Stream::Calls(so_far) => *so_far = Some(self.call(values, side, so_far.as_deref().unwrap_or_default())?),
        }
        self.stream = Some(stream);
        Ok(outputs)
    }

    fn end_pass(&mut self) -> Result<Option<Vec<u8>>> {
        let outputs;
        (outputs, self.left_out) = match self.take_stream()? {
            Stream::Reduce(stream) => (stream.finish_bytes()?, 0),
            Stream::Scan(stream) => (stream.finish()?, 0),
            Stream::Quantiles(mut stream) => {
                let results = stream.end_pass()?;
                self.stream = results.is_none().then_some(Stream::Quantiles(stream));
                return Ok(results);
            }
            Stream::Bins(stream) => stream.finish().map(|binned| (binned.results, binned.left_out))?,
            Stream::Counts(stream) => {
                stream.finish().map(|binned| (bytemuck::cast_slice(&binned.results).to_vec(), binned.left_out))?
            }
            Stream::Calls(Some(outputs)) => (outputs, self.left_out),
            Stream::Calls(None) => (self.call(self.dtype.view(&[]), &[], &[])?, 0),
        };
        Ok(Some(outputs))
    }

    fn takes_batches(&self) -> bool {
        !matches!(self.stream, Some(Stream::Calls(_))) || self.task.aggregate().is_none()
    }

    fn left_out(&self) -> u64 {
        self.left_out
    }

    fn aggregate(&self, aggregate: &Aggregate, values: Values, lines: Lines) -> Result<Vec<u8>> {
        let (gpu, op) = (self.gpu.dynamic(), aggregate.operator());
        match (lines, aggregate.scan) {
            (Lines::Axes(shape), None) => gpu.reduce_axis(op, values, &axis(shape)),
            (Lines::Axes(shape), Some(false)) => gpu.scan_axis(op, values, &axis(shape)),
            (Lines::Axes(shape), Some(true)) => gpu.scan_axis_exclusive(op, values, &axis(shape)),
            (Lines::Segments { offsets, width: 1 }, None) => gpu.reduce_segments(op, values, offsets),
            (Lines::Segments { offsets, width }, None) => gpu.reduce_row_segments(op, values, offsets, width),
            (Lines::Segments { offsets, .. }, Some(false)) => gpu.scan_segments(op, values, offsets),
            (Lines::Segments { offsets, .. }, Some(true)) => gpu.scan_segments_exclusive(op, values, offsets),
        }
    }

    fn sort(&self, values: Values, lines: Lines, order: Order) -> Result<Vec<u8>> {
        match lines {
            Lines::Axes([1, _, 1]) => self.gpu.dynamic().sort(values, order),
            Lines::Axes(shape) => self.gpu.dynamic().sort_axis(values, &axis(shape), order),
            Lines::Segments { offsets, .. } => self.gpu.dynamic().sort_segments(values, offsets, order),
        }
    }

    fn argsort(&self, values: Values, lines: Lines, order: Order) -> Result<Vec<u32>> {
        match lines {
            Lines::Axes([1, _, 1]) => self.gpu.dynamic().argsort(values, order),
            Lines::Axes(shape) => self.gpu.dynamic().argsort_axis(values, &axis(shape), order),
            Lines::Segments { offsets, .. } => self.gpu.dynamic().argsort_segments(values, offsets, order),
        }
    }

    fn top(&self, extreme: Extreme, values: Values, shape: &[u64], k: u32) -> Result<Ranked<u8>> {
        self.gpu.dynamic().top_axis(extreme, values, &axis(shape), k)
    }

    fn quantiles(&self, method: Method, values: Values, lines: Lines, fractions: &[f64]) -> Result<Vec<u8>> {
        match lines {
            Lines::Axes(shape) => self.gpu.dynamic().quantiles_axis(method, values, &axis(shape), fractions),
            Lines::Segments { offsets, .. } => {
                self.gpu.dynamic().quantiles_segments(method, values, offsets, fractions)
            }
        }
    }
}
