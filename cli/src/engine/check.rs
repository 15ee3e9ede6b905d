//! The CPU reference as a check of the GPU.

use super::results::Results;
use super::{Lines, Request};
use crate::dtype::Dtype;
use wgpu_reduce::dynamic::reference::{Checker, ScanChecker};
use wgpu_reduce::op::Position;
use wgpu_reduce::reference::{Grouping, Verdict};
use wgpu_reduce::{Error, Result, Tolerance};

/// Follows a [`Backend`](super::Backend) call for call. Its verdict counts a scan's outputs line by line.
pub struct Check {
    judge: Judge,
    pub verdict: Verdict,
    dtype: Dtype,
    output_size: usize,
}

enum Judge {
    Reduce(Checker),
    /// With the values whose outputs have not come yet.
    Scan(ScanChecker, Vec<u8>),
}

impl Check {
    pub fn new(request: &Request, tolerance: Tolerance, grouping: Grouping) -> Result<Self> {
        let (dtype, op) = (request.dtype, request.operator());
        let judge = match request.scan {
            None => Judge::Reduce(Checker::new(dtype.scalar(), op, tolerance, grouping)?),
            Some(is_exclusive) => {
                let checker = ScanChecker::new(dtype.scalar(), op, tolerance, grouping)?;
                Judge::Scan(if is_exclusive { checker.exclusive() } else { checker }, Vec::new())
            }
        };
        Ok(Self { judge, verdict: Verdict::default(), dtype, output_size: Results::new(request).output_size })
    }

    pub fn push(&mut self, values: &[u8], outputs: &[u8]) -> Result<()> {
        match &mut self.judge {
            Judge::Reduce(checker) => checker.feed(self.dtype.view(values))?,
            Judge::Scan(checker, backlog) => {
                backlog.extend(values);
                let due = backlog.len().min(outputs.len() / self.output_size * self.dtype.size());
                self.verdict = self.verdict.merge(checker.feed(self.dtype.view(&backlog[..due]), outputs)?);
                backlog.drain(..due);
            }
        }
        Ok(())
    }

    pub fn end_line(&mut self, outputs: &[u8]) -> Result<()> {
        if let Judge::Scan(..) = self.judge {
            self.push(&[], outputs)?;
        }
        match &mut self.judge {
            Judge::Reduce(checker) => {
                self.verdict = self.verdict.merge(checker.verdict(outputs)?);
                checker.restart(Position::default());
            }
            Judge::Scan(checker, backlog) if backlog.is_empty() => checker.restart(Position::default()),
            Judge::Scan(..) => return Err(Error::Incomplete),
        }
        Ok(())
    }

    pub fn batch(&mut self, values: &[u8], lines: Lines, outputs: &[u8]) -> Result<()> {
        let (mut spare_values, mut spare_outputs) = (Vec::new(), Vec::new());
        for (index, line) in lines.iter().enumerate() {
            self.push(line.gather(values, self.dtype.size(), &mut spare_values), &[])?;
            self.end_line(match self.judge {
                Judge::Reduce(_) => &outputs[index * self.output_size..][..self.output_size],
                Judge::Scan(..) => line.gather(outputs, self.output_size, &mut spare_outputs),
            })?;
        }
        Ok(())
    }
}
