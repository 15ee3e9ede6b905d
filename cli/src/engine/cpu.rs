//! The CPU reference, as a backend and as a check of the GPU.
//!
//! Values are widened first, so that each operator is compiled for six types and not thirteen.

use super::operation::Operation;
use super::{Backend, Lines};
use crate::dtype::Dtype;
use crate::input::Chunk;
use bytemuck::{Pod, cast_slice, pod_collect_to_vec, pod_read_unaligned};
use std::marker::PhantomData;
use wgpu_reduce::op::{Number, Position, Twin};
use wgpu_reduce::reference::{Checker, Grouping, Reducer, ScanChecker, Scanner, Verdict};
use wgpu_reduce::{Error, Result, Tolerance, bf16, f16};

/// An operator's twin, over the bytes of wide values.
pub trait Reference {
    fn runner(&self) -> Box<dyn Runner>;
    fn judge(&self, tolerance: Tolerance, grouping: Grouping) -> Result<Box<dyn Judge>>;
}

/// Computes one line after another, appending to `outputs`.
pub trait Runner {
    fn push(&mut self, values: &[u8], outputs: &mut Vec<u8>);
    fn end_line(&mut self, outputs: &mut Vec<u8>);
}

/// Checks one line after another, given what a [`Runner`] should have appended.
pub trait Judge {
    fn push(&mut self, values: &[u8], outputs: &[u8]) -> Result<Verdict>;
    fn end_line(&mut self, outputs: &[u8]) -> Verdict;
}

/// Checkers borrow their operator. A run has one, of a few bytes, so it is leaked.
pub fn reduce<W: Pod + Sync, O: Twin<W> + Sync + 'static>(op: O) -> Box<dyn Reference> {
    Box::new(Reduce::<W, O>(Box::leak(Box::new(op)), PhantomData))
}

pub fn scan<W: Pod, O: Twin<W> + 'static>(op: O, exclusive: bool) -> Box<dyn Reference> {
    Box::new(Scan::<W, O>(Box::leak(Box::new(op)), exclusive, PhantomData))
}

struct Reduce<W, O: 'static>(&'static O, PhantomData<W>);
struct Scan<W, O: 'static>(&'static O, bool, PhantomData<W>);

impl<W: Pod + Sync, O: Twin<W> + Sync> Reference for Reduce<W, O> {
    fn runner(&self) -> Box<dyn Runner> {
        Box::new(Reducer::new(self.0))
    }

    fn judge(&self, tolerance: Tolerance, grouping: Grouping) -> Result<Box<dyn Judge>> {
        Ok(Box::new(Checker::new(self.0, tolerance, grouping)?))
    }
}

impl<W: Pod, O: Twin<W>> Reference for Scan<W, O> {
    fn runner(&self) -> Box<dyn Runner> {
        let scanner = Scanner::new(self.0);
        Box::new(if self.1 { scanner.exclusive() } else { scanner })
    }

    fn judge(&self, tolerance: Tolerance, grouping: Grouping) -> Result<Box<dyn Judge>> {
        let checker = ScanChecker::new(self.0, tolerance, grouping)?;
        Ok(Box::new(if self.1 { checker.exclusive() } else { checker }))
    }
}

impl<W: Pod + Sync, O: Twin<W> + Sync> Runner for Reducer<W, O> {
    fn push(&mut self, values: &[u8], _: &mut Vec<u8>) {
        self.feed_threaded(cast_slice(values));
    }

    fn end_line(&mut self, outputs: &mut Vec<u8>) {
        outputs.extend(bytemuck::bytes_of(&self.result()));
        self.restart(Position::default());
    }
}

impl<W: Pod, O: Twin<W>> Runner for Scanner<W, O> {
    fn push(&mut self, values: &[u8], outputs: &mut Vec<u8>) {
        outputs.extend(cast_slice::<_, u8>(&self.feed(cast_slice(values))));
    }

    fn end_line(&mut self, _: &mut Vec<u8>) {
        self.restart(Position::default());
    }
}

impl<W: Pod, O: Twin<W>> Judge for Checker<'_, W, O> {
    fn push(&mut self, values: &[u8], _: &[u8]) -> Result<Verdict> {
        self.feed(cast_slice(values));
        Ok(Verdict::default())
    }

    fn end_line(&mut self, outputs: &[u8]) -> Verdict {
        let verdict = self.verdict(&pod_read_unaligned(outputs));
        self.restart(Position::default());
        verdict
    }
}

impl<W: Pod, O: Twin<W>> Judge for ScanChecker<'_, W, O> {
    fn push(&mut self, values: &[u8], outputs: &[u8]) -> Result<Verdict> {
        self.feed(cast_slice(values), &pod_collect_to_vec(outputs))
    }

    fn end_line(&mut self, _: &[u8]) -> Verdict {
        self.restart(Position::default());
        Verdict::default()
    }
}

/// Turns the input's bytes into aligned wide values.
struct Widener {
    dtype: Dtype,
    wide: Chunk,
}

impl Widener {
    fn widen<'a>(&'a mut self, values: &'a [u8]) -> &'a [u8] {
        match self.dtype {
            Dtype::Bool | Dtype::U8 => self.convert::<u8>(values),
            Dtype::I8 => self.convert::<i8>(values),
            Dtype::U16 => self.convert::<u16>(values),
            Dtype::I16 => self.convert::<i16>(values),
            Dtype::F16 => self.convert::<f16>(values),
            Dtype::Bf16 => self.convert::<bf16>(values),
            _ if values.as_ptr().addr().is_multiple_of(self.dtype.size()) => return values,
            _ => self.wide.resize(values.len()).copy_from_slice(values),
        }
        self.wide.bytes()
    }

    fn convert<T: Number + Pod>(&mut self, values: &[u8]) {
        let wide = self.wide.resize(values.len() / size_of::<T>() * size_of::<T::Wide>());
        let values = values.chunks_exact(size_of::<T>()).map(pod_read_unaligned::<T>);
        bytemuck::cast_slice_mut(wide).iter_mut().zip(values).for_each(|(wide, value)| *wide = value.widen());
    }
}

pub struct Cpu {
    runner: Box<dyn Runner>,
    widener: Widener,
    output_size: usize,
    is_scan: bool,
}

impl Cpu {
    pub fn new(operation: &Operation) -> Self {
        let widener = Widener { dtype: operation.dtype, wide: Chunk::default() };
        let (output_size, is_scan) = (operation.output_size, operation.scan.is_some());
        Self { runner: operation.reference.runner(), widener, output_size, is_scan }
    }
}

impl Backend for Cpu {
    fn push(&mut self, values: &[u8]) -> Result<Vec<u8>> {
        let mut outputs = Vec::new();
        self.runner.push(self.widener.widen(values), &mut outputs);
        Ok(outputs)
    }

    fn end_line(&mut self) -> Result<Vec<u8>> {
        let mut outputs = Vec::new();
        self.runner.end_line(&mut outputs);
        Ok(outputs)
    }

    fn batch(&mut self, values: &[u8], lines: Lines) -> Result<Vec<u8>> {
        let size = self.widener.dtype.size();
        let (mut outputs, mut spare) = (Vec::new(), Vec::new());
        let mut scanned = vec![0; if self.is_scan { values.len() / size * self.output_size } else { 0 }];
        for line in (0..lines.count()).map(|index| lines.line(index)) {
            self.runner.push(self.widener.widen(line.gather(values, size, &mut spare)), &mut outputs);
            self.runner.end_line(&mut outputs);
            if self.is_scan {
                line.scatter(&outputs, self.output_size, &mut scanned);
                outputs.clear();
            }
        }
        Ok(if self.is_scan { scanned } else { outputs })
    }
}

/// Follows a [`Backend`] call for call. Its verdict counts a scan's outputs line by line.
pub struct Check {
    judge: Box<dyn Judge>,
    verdict: Verdict,
    /// A scan's values whose outputs have not come yet.
    backlog: Vec<u8>,
    widener: Widener,
    output_size: usize,
    is_scan: bool,
}

impl Check {
    pub fn new(operation: &Operation, tolerance: Tolerance, grouping: Grouping) -> Result<Self> {
        Ok(Self {
            judge: operation.reference.judge(tolerance, grouping)?,
            verdict: Verdict::default(),
            backlog: Vec::new(),
            widener: Widener { dtype: operation.dtype, wide: Chunk::default() },
            output_size: operation.output_size,
            is_scan: operation.scan.is_some(),
        })
    }

    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    pub fn push(&mut self, values: &[u8], outputs: &[u8]) -> Result<()> {
        let verdict = if self.is_scan {
            self.backlog.extend(values);
            let due = self.backlog.len().min(outputs.len() / self.output_size * self.widener.dtype.size());
            let verdict = self.judge.push(self.widener.widen(&self.backlog[..due]), outputs)?;
            self.backlog.drain(..due);
            verdict
        } else {
            self.judge.push(self.widener.widen(values), outputs)?
        };
        self.verdict = self.verdict.merge(verdict);
        Ok(())
    }

    pub fn end_line(&mut self, outputs: &[u8]) -> Result<()> {
        if self.is_scan {
            self.push(&[], outputs)?;
        }
        self.verdict = self.verdict.merge(self.judge.end_line(outputs));
        if self.backlog.is_empty() { Ok(()) } else { Err(Error::Incomplete) }
    }

    pub fn batch(&mut self, values: &[u8], lines: Lines, outputs: &[u8]) -> Result<()> {
        let (size, output_size) = (self.widener.dtype.size(), self.output_size);
        let (mut spare_values, mut spare_outputs) = (Vec::new(), Vec::new());
        for index in 0..lines.count() {
            let line = lines.line(index);
            let (running, total) = if self.is_scan {
                (line.gather(outputs, output_size, &mut spare_outputs), &[][..])
            } else {
                (&[][..], &outputs[index * output_size..][..output_size])
            };
            self.push(line.gather(values, size, &mut spare_values), running)?;
            self.end_line(total)?;
        }
        Ok(())
    }
}
