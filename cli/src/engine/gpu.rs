//! The library's host layer as a backend.
//!
//! Only the WGSL tells operators apart, so this is compiled for each way to load an element and each size
//! of output, and not for each operator.

use super::operation::Operation;
use super::{Backend, Lines, Schedule};
use crate::dtype::Dtype;
use bytemuck::{Pod, cast_slice};
use wgpu_reduce::blocking::{Gpu, ReduceStream, ScanStream};
use wgpu_reduce::op::{Operator, Wgsl};
use wgpu_reduce::{Axis, Element, Result, bf16, f16};

pub(super) fn backend(gpu: Gpu, operation: &Operation, schedule: Schedule) -> Box<dyn Backend> {
    macro_rules! reading {
        ($element:ty, output words: $($words:literal)*) => {
            match operation.output_size / 4 {
                $($words => {
                    let op = Erased::<$words>(operation.wgsl.clone());
                    Box::new(OnGpu::<$element, $words> { gpu, op, schedule, scan: operation.scan, line: None })
                })*
                words => unreachable!("no operation on {} has an output of {words} words", operation.dtype),
            }
        };
    }
    // Narrow types are read packed and widened by their kind. The others reach the operator as plain words.
    match operation.dtype {
        Dtype::Bool | Dtype::U8 => reading!(u8, output words: 1 2 3 11),
        Dtype::I8 => reading!(i8, output words: 1 2 3 11),
        Dtype::U16 => reading!(u16, output words: 1 2 3 11),
        Dtype::I16 => reading!(i16, output words: 1 2 3 11),
        Dtype::F16 => reading!(f16, output words: 1 2 3 7),
        Dtype::Bf16 => reading!(bf16, output words: 1 2 3 7),
        Dtype::U32 | Dtype::I32 | Dtype::F32 => reading!(u32, output words: 1 2 3 7 11),
        Dtype::U64 | Dtype::I64 | Dtype::F64 => reading!(u64, output words: 1 2 3 4 12 13),
    }
}

/// Any operator whose output is `N` words.
pub(super) struct Erased<const N: usize>(pub Wgsl);

impl<T, const N: usize> Operator<T> for Erased<N> {
    type Output = [u32; N];

    fn wgsl(&self) -> Wgsl {
        self.0.clone()
    }
}

enum Stream<T, const N: usize> {
    Reduce(ReduceStream<T, [u32; N]>),
    Scan(ScanStream<T, [u32; N]>),
}

struct OnGpu<T, const N: usize> {
    gpu: Gpu,
    op: Erased<N>,
    schedule: Schedule,
    /// For a scan, whether it is exclusive.
    scan: Option<bool>,
    line: Option<Stream<T, N>>,
}

/// Compiles a scan of any shape.
macro_rules! compile_scan {
    ($builder:expr, $exclusive:expr) => {
        if $exclusive { $builder.exclusive() } else { $builder }.compile_lazily()?
    };
}

impl<T: Element + Pod, const N: usize> OnGpu<T, N> {
    /// The open line, or a new one. The context keeps what it has compiled, so only the first costs much.
    fn take_line(&mut self) -> Result<Stream<T, N>> {
        let (context, Schedule { kernel, grid, algorithm }) = (self.gpu.context(), self.schedule);
        match (self.line.take(), self.scan) {
            (Some(line), _) => Ok(line),
            (None, Some(exclusive)) => {
                let scan = context.scan(&self.op).algorithm(algorithm.unwrap_or_default());
                self.gpu.scan_stream(&compile_scan!(scan, exclusive)).map(Stream::Scan)
            }
            (None, None) => {
                let reduce = context.reduce(&self.op).kernel(kernel.unwrap_or_default()).grid(grid.unwrap_or_default());
                self.gpu.reduce_stream(&reduce.compile_lazily()?).map(Stream::Reduce)
            }
        }
    }
}

impl<T: Element + Pod, const N: usize> Backend for OnGpu<T, N> {
    fn push(&mut self, values: &[u8]) -> Result<Vec<u8>> {
        let line = self.take_line()?;
        match self.line.insert(line) {
            Stream::Reduce(stream) => stream.feed(cast_slice(values)).map(|()| Vec::new()),
            Stream::Scan(stream) => stream.feed(cast_slice(values)).map(into_bytes),
        }
    }

    fn end_line(&mut self) -> Result<Vec<u8>> {
        match self.take_line()? {
            Stream::Reduce(stream) => stream.finish().map(|output| into_bytes(vec![output])),
            Stream::Scan(stream) => stream.finish().map(into_bytes),
        }
    }

    fn batch(&mut self, values: &[u8], lines: Lines) -> Result<Vec<u8>> {
        let (gpu, op, values) = (&self.gpu, &self.op, cast_slice::<u8, T>(values));
        let axis = |shape: [usize; 3]| Axis::new(&shape.map(|len| len as u64), 1);
        let Some(exclusive) = self.scan else {
            return Ok(into_bytes(match lines {
                Lines::Axis { outer, len, inner } => gpu.reduce_axis(op, values, &axis([outer, len, inner]))?,
                Lines::Segments(offsets) => gpu.reduce_segments(op, values, offsets)?,
            }));
        };
        let (input, output) = (gpu.upload(values)?, gpu.allocate(values.len() as u64)?);
        gpu.run(&match lines {
            Lines::Axis { outer, len, inner } => {
                let scan = gpu.context().scan_axis::<T, _>(op);
                compile_scan!(scan, exclusive).bind(input, &axis([outer, len, inner]), &output)?
            }
            Lines::Segments(offsets) => {
                let scan = gpu.context().scan_segments::<T, _>(op);
                compile_scan!(scan, exclusive).bind(input, gpu.upload(offsets)?, &output)?
            }
        })?;
        gpu.read(output).map(into_bytes)
    }
}

fn into_bytes<const N: usize>(outputs: Vec<[u32; N]>) -> Vec<u8> {
    cast_slice(&outputs).to_vec()
}
