//! The CPU reference, as a backend and as a check of the GPU.
//!
//! Values are widened first, so that each operator is compiled for six types and not thirteen.

use super::operation::Operation;
use super::reference::{Judge, Runner};
use super::widener::Widener;
use super::{Backend, Lines};
use wgpu_reduce::reference::{Grouping, Verdict};
use wgpu_reduce::{Error, Result, Tolerance};

pub struct Cpu {
    runner: Box<dyn Runner>,
    widener: Widener,
    output_size: usize,
    is_scan: bool,
}

impl Cpu {
    pub fn new(operation: &Operation) -> Self {
        let widener = Widener::new(operation.dtype);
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
            widener: Widener::new(operation.dtype),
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
