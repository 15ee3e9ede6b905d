//! `--check`: compares the GPU's outputs with the CPU reference.

use super::bins::Bins;
use super::cpu::OnCpu;
use super::results::Results;
use super::solver::Solver;
use super::task::{Lines, Task, odd_axes};
use crate::dtype::Dtype;
use crate::output::Record;
use wgpu_reduce::dynamic::reference::{Checker, ScanChecker, compare};
use wgpu_reduce::op::Position;
use wgpu_reduce::reference::LineLayout;
use wgpu_reduce::{Error, Result, Tolerance, Verdict};

/// Is given the same values as a [`Solver`], and its outputs. The verdict counts a scan's outputs line by line.
pub struct CrossCheck {
    reference: Reference,
    pub verdict: Verdict,
    tolerance: Tolerance,
    dtype: Dtype,
    output_size: usize,
}

enum Reference {
    Reduce(Checker),
    /// With the values whose outputs have not come yet.
    Scan(ScanChecker, Vec<u8>),
    Bins(Box<Bins>),
    /// Results that have no error bound are computed again. They are plain values of this type.
    Again(Box<Solver>, Dtype),
}

impl CrossCheck {
    pub fn new(task: &Task, dtype: Dtype, tolerance: Tolerance) -> Result<Self> {
        let reference = match (task, task.aggregate(), task.record(dtype)) {
            (Task::Aggregate(aggregate), ..) => {
                let (element, op, grouping) = (dtype.scalar(), aggregate.operator(), aggregate.grouping());
                let scan = || ScanChecker::new(element, &op, tolerance, grouping);
                match aggregate.scan {
                    None => Reference::Reduce(Checker::new(element, &op, tolerance, grouping)?),
                    Some(false) => Reference::Scan(scan()?, Vec::new()),
                    Some(true) => Reference::Scan(scan()?.exclusive(), Vec::new()),
                }
            }
            (_, None, Record::Plain(result)) => {
                Reference::Again(Solver::new(OnCpu::new(task, dtype)?, task, dtype).into(), result)
            }
            _ => Reference::Bins(Bins::new(task, dtype, tolerance)?.into()),
        };
        let output_size = task.aggregate().map_or(0, |aggregate| Results::new(aggregate).output_size);
        Ok(Self { reference, verdict: Verdict::default(), tolerance, dtype, output_size })
    }

    /// Follows [`Solver::feed`], which returned `outputs`.
    pub fn feed(&mut self, values: &[u8], side: &[u8], outputs: &[u8]) -> Result<()> {
        match &mut self.reference {
            Reference::Reduce(checker) => checker.feed(self.dtype.view(values)),
            Reference::Scan(checker, backlog) => {
                backlog.extend(values);
                let due = backlog.len().min(outputs.len() / self.output_size * self.dtype.size());
                self.verdict = self.verdict.merge(checker.feed(self.dtype.view(&backlog[..due]), outputs)?);
                backlog.drain(..due);
                Ok(())
            }
            Reference::Bins(bins) => bins.feed(values, side),
            Reference::Again(solver, _) => solver.feed(values, side).map(drop),
        }
    }

    /// Returns whether the open line can be judged without a further pass.
    pub fn end_pass(&mut self) -> Result<bool> {
        if let Reference::Again(solver, _) = &mut self.reference { solver.end_pass() } else { Ok(true) }
    }

    /// Judges the remaining outputs of the open line, and closes it.
    pub fn end_line(&mut self, mut outputs: &[u8]) -> Result<()> {
        if let Reference::Scan(..) = self.reference {
            self.feed(&[], &[], outputs)?;
        }
        match &mut self.reference {
            Reference::Reduce(checker) => {
                self.verdict = self.verdict.merge(checker.verdict(outputs)?);
                checker.restart(Position::default());
            }
            Reference::Scan(checker, backlog) if backlog.is_empty() => checker.restart(Position::default()),
            Reference::Scan(..) => return Err(Error::Incomplete),
            Reference::Bins(bins) => {
                bins.finish(|reducer, count| {
                    let got = outputs.split_off(..count * self.output_size).ok_or(Error::Incomplete)?;
                    reducer.verdict(got).map(|verdict| self.verdict = self.verdict.merge(verdict))
                })?;
                return if outputs.is_empty() { Ok(()) } else { Err(Error::Incomplete) };
            }
            Reference::Again(solver, result) => {
                let expected = solver.solved.take().unwrap_or_default();
                self.verdict = self.verdict.merge(compare(result.scalar(), outputs, &expected, self.tolerance)?);
            }
        }
        Ok(())
    }

    /// Follows [`Solver::batch`], which returned `outputs`.
    pub fn batch(&mut self, values: &[u8], lines: Lines, outputs: &[u8]) -> Result<()> {
        if let Reference::Again(solver, _) = &mut self.reference {
            solver.solved = Some(solver.batch(values, lines)?);
            return self.end_line(outputs);
        }
        let (len, mut spare_values, mut spare_outputs) = (values.len() / self.dtype.size(), Vec::new(), Vec::new());
        let layout = match lines {
            Lines::Axes(shape) => LineLayout::axes(shape, &odd_axes(shape), len)?,
            Lines::Segments { offsets, width } => LineLayout::segments(offsets, width, len)?,
        };
        for (index, line) in layout.iter().enumerate() {
            self.feed(line.gather(values, self.dtype.size(), &mut spare_values), &[], &[])?;
            self.end_line(match self.reference {
                Reference::Scan(..) => line.gather(outputs, self.output_size, &mut spare_outputs),
                _ => &outputs[index * self.output_size..][..self.output_size],
            })?;
        }
        Ok(())
    }
}
