//! The library's host layer as a backend.

use super::{Backend, Lines, Request, Schedule};
use wgpu_reduce::Result;
use wgpu_reduce::blocking::{Gpu, ReduceStream, ScanStream};
use wgpu_reduce::dynamic::Untyped;

pub struct OnGpu {
    gpu: Gpu,
    request: Request,
    schedule: Schedule,
    line: Option<Stream>,
}

enum Stream {
    Reduce(ReduceStream<Untyped, Untyped>),
    Scan(ScanStream<Untyped, u8>),
}

impl OnGpu {
    pub fn new(gpu: Gpu, request: Request, schedule: Schedule) -> Self {
        Self { gpu, request, schedule, line: None }
    }

    /// The open line, or a new one. The context keeps what it has compiled, so only the first costs much.
    fn take_line(&mut self) -> Result<Stream> {
        if let Some(line) = self.line.take() {
            return Ok(line);
        }
        let (context, Schedule { kernel, grid, algorithm }) = (self.gpu.context().dynamic(), self.schedule);
        let (element, op) = (self.request.dtype.scalar(), self.request.operator());
        let Some(is_exclusive) = self.request.scan else {
            let reduce = context.reduce(element, op).kernel(kernel.unwrap_or_default()).grid(grid.unwrap_or_default());
            return self.gpu.reduce_stream(&reduce.compile_lazily()?).map(Stream::Reduce);
        };
        let scan = context.scan(element, op).algorithm(algorithm.unwrap_or_default());
        let scan = if is_exclusive { scan.exclusive() } else { scan };
        self.gpu.dynamic().scan_stream(&scan.compile_lazily()?).map(Stream::Scan)
    }
}

impl Backend for OnGpu {
    fn push(&mut self, values: &[u8]) -> Result<Vec<u8>> {
        let (line, values) = (self.take_line()?, self.request.dtype.view(values));
        match self.line.insert(line) {
            Stream::Reduce(stream) => stream.feed(values).map(|()| Vec::new()),
            Stream::Scan(stream) => stream.feed(values),
        }
    }

    fn end_line(&mut self) -> Result<Vec<u8>> {
        match self.take_line()? {
            Stream::Reduce(stream) => stream.finish_bytes(),
            Stream::Scan(stream) => stream.finish(),
        }
    }

    fn batch(&mut self, values: &[u8], lines: Lines) -> Result<Vec<u8>> {
        let (gpu, op, values) = (self.gpu.dynamic(), self.request.operator(), self.request.dtype.view(values));
        match (lines, self.request.scan) {
            (Lines::Axes(shape), None) => gpu.reduce_axis(op, values, &Lines::axis(shape)),
            (Lines::Axes(shape), Some(false)) => gpu.scan_axis(op, values, &Lines::axis(shape)),
            (Lines::Axes(shape), Some(true)) => gpu.scan_axis_exclusive(op, values, &Lines::axis(shape)),
            (Lines::Segments { offsets, width: 1 }, None) => gpu.reduce_segments(op, values, offsets),
            (Lines::Segments { offsets, width }, None) => gpu.reduce_row_segments(op, values, offsets, width),
            (Lines::Segments { offsets, .. }, Some(false)) => gpu.scan_segments(op, values, offsets),
            (Lines::Segments { offsets, .. }, Some(true)) => gpu.scan_segments_exclusive(op, values, offsets),
        }
    }
}
