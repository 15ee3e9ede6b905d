//! A result for each group or for each bin of a histogram, on the GPU or the CPU.

mod cpu;
mod dealer;
mod gpu;
mod places;
mod task;

pub use task::Task;

use super::results::Results;
use super::worker::{Processor, Worker};
use crate::failure::Result;
use cpu::Check;
use task::Backend;
use wgpu_reduce::Tolerance;
use wgpu_reduce::reference::Verdict;

pub struct BinEngine {
    task: Task,
    worker: Worker<Box<dyn Backend>>,
    check: Option<Check>,
}

pub struct Outcome {
    /// One for each bin.
    pub records: Vec<u8>,
    /// How many values fell into no bin.
    pub left_out: u64,
    /// How many results of `stats` go without their sum, because it does not fit.
    pub sums_left_out: u64,
    pub adapter: Option<String>,
    pub verdict: Option<Verdict>,
}

impl BinEngine {
    pub fn new(task: Task, processor: &Processor, check: Option<Tolerance>) -> Result<Self> {
        let on_cpu = task.with_rounded_edges();
        let check = check.map(|tolerance| Check::new(&on_cpu, tolerance)).transpose()?;
        let mut worker = Worker::on_cpu(move || cpu::backend(&on_cpu));
        worker.move_to(processor, |gpu| gpu::backend(gpu.dynamic(), &task))?;
        Ok(Self { task, worker, check })
    }

    /// Whether the input may come in several batches. If not, [`feed`](Self::feed) takes it all at once.
    pub fn streams(&mut self) -> Result<bool> {
        Ok(self.worker.backend()?.streams())
    }

    /// `places` decide the bins: they are groups' numbers, or a histogram's values. `terms` are reduced, if any.
    pub fn feed(&mut self, places: &[u8], terms: &[u8]) -> Result<()> {
        self.worker.run(|backend| backend.feed(places, terms))?;
        Ok(self.check.as_mut().map_or(Ok(()), |check| check.feed(places, terms))?)
    }

    pub fn finish(mut self) -> Result<Outcome> {
        let totals = self.worker.run(|backend| backend.finish())?;
        let verdict = self.check.map(|check| check.verdict(&totals.outputs)).transpose()?;
        let (records, sums_left_out) = match self.task.request().map(Results::new) {
            Some(mut results) => (results.pack(totals.outputs, |_| false)?, results.sums_left_out),
            None => (totals.outputs, 0),
        };
        let adapter = self.worker.adapter().map(String::from);
        Ok(Outcome { records, left_out: totals.left_out, sums_left_out, adapter, verdict })
    }
}
