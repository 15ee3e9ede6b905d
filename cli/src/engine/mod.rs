//! Runs one operation over lines of values, on the GPU or the CPU.

mod backend;
pub mod bins;
mod check;
mod cpu;
mod gpu;
mod line_engine;
mod lines;
pub mod order;
mod request;
mod results;
mod schedule;
mod verdict;
mod worker;

pub use line_engine::LineEngine;
pub use lines::Lines;
pub use request::{Accuracy, Op, Request};
pub use schedule::Schedule;
pub use worker::Processor;

use crate::failure::{Result, refuse};
use crate::output::Record;
use backend::Backend;
use check::Check;
use gpu::OnGpu;
use results::Results;
use wgpu_reduce::Tolerance;
use wgpu_reduce::reference::{Grouping, Verdict};
use worker::Worker;

/// Takes values, and gives packed [`Record`]s.
pub struct Engine {
    request: Request,
    results: Results,
    worker: Worker<Box<dyn Backend>>,
    check: Option<Check>,
    is_line_empty: bool,
    /// Empty lines are allowed though the operation has no identity, as they are among segments.
    allows_empty: bool,
}

impl Engine {
    /// An engine on the CPU.
    pub fn new(request: Request, allows_empty: bool) -> Self {
        Self {
            worker: Worker::on_cpu(move || cpu::backend(&request)),
            check: None,
            is_line_empty: true,
            allows_empty: allows_empty || request.op.has_identity(),
            request,
            results: Results::new(&request),
        }
    }

    /// Has every output compared with the CPU reference.
    pub fn check(&mut self, tolerance: Tolerance, grouping: Grouping) -> Result<()> {
        self.check = Some(Check::new(&self.request, tolerance, grouping)?);
        Ok(())
    }

    pub fn move_to(&mut self, processor: &Processor, schedule: Schedule) -> Result<()> {
        self.worker.move_to(processor, |gpu| Ok(Box::new(OnGpu::new(gpu, self.request, schedule))))
    }

    pub fn is_scan(&self) -> bool {
        self.request.scan.is_some()
    }

    pub fn op(&self) -> Op {
        self.request.op
    }

    pub fn adapter(&self) -> Option<&str> {
        self.worker.adapter()
    }

    /// The verdict on every output so far, if they are being checked.
    pub fn verdict(&self) -> Option<Verdict> {
        self.check.as_ref().map(|check| check.verdict)
    }

    /// How many results of `stats` have gone without their sum, because it does not fit.
    pub fn sums_left_out(&self) -> u64 {
        self.results.sums_left_out
    }

    fn admit(&self, is_empty: bool) -> Result<()> {
        if is_empty && !self.allows_empty && !self.is_scan() {
            refuse!("there are no values, and {} needs at least one; check the input", self.request.op);
        }
        Ok(())
    }
}

impl LineEngine for Engine {
    fn record(&self) -> Record {
        self.results.record()
    }

    fn axis_len(&self, len: u64) -> Option<u64> {
        self.is_scan().then_some(len)
    }

    fn push(&mut self, values: &[u8]) -> Result<Vec<u8>> {
        let outputs = self.worker.run(|backend| backend.push(values))?;
        if let Some(check) = &mut self.check {
            check.push(values, &outputs)?;
        }
        self.is_line_empty = false;
        self.results.pack(outputs, |_| false)
    }

    fn end_pass(&mut self) -> Result<Option<Vec<u8>>> {
        let is_empty = std::mem::replace(&mut self.is_line_empty, true);
        self.admit(is_empty)?;
        let outputs = self.worker.run(|backend| backend.end_line())?;
        if let Some(check) = &mut self.check {
            check.end_line(&outputs)?;
        }
        self.results.pack(outputs, |_| is_empty).map(Some)
    }

    fn batch(&mut self, values: &[u8], lines: Lines) -> Result<Vec<u8>> {
        self.admit(values.is_empty())?;
        let outputs = self.worker.run(|backend| backend.batch(values, lines))?;
        if let Some(check) = &mut self.check {
            check.batch(values, lines, &outputs)?;
        }
        let is_scan = self.is_scan();
        self.results.pack(outputs, |index| !is_scan && lines.line(index).is_empty())
    }
}
