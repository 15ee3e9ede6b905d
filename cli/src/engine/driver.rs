//! Runs a task on the GPU, lets the CPU take over where the GPU cannot do it, and packs the results.

use super::check::CrossCheck;
use super::cpu::OnCpu;
use super::gpu::OnGpu;
use super::order::Quantiles;
use super::results::Results;
use super::solver::Solver;
use super::task::{Lines, Task};
use crate::device::DeviceArgs;
use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use crate::output::{self, Record};
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::{Error, Tolerance, Verdict};

pub enum Processor {
    Cpu,
    Gpu { gpu: Gpu, is_demanded: bool },
}

impl Processor {
    /// Unless the GPU is demanded, the CPU stands in for a missing one.
    pub fn open(device: &DeviceArgs, is_demanded: bool) -> Result<Self> {
        match device.open() {
            Ok(gpu) => Ok(Self::Gpu { gpu, is_demanded }),
            Err(Failure::Device(reason)) if !is_demanded => {
                note_fallback(&reason);
                Ok(Self::Cpu)
            }
            Err(failure) => Err(failure),
        }
    }
}

/// Takes values, and gives packed [`Record`]s.
pub struct Engine {
    pub task: Task,
    dtype: Dtype,
    solver: Solver,
    /// `None` on the CPU.
    adapter: Option<String>,
    /// The CPU may still take over: the GPU was not demanded, and has taken no values yet.
    may_fall_back: bool,
    check: Option<CrossCheck>,
    /// `None` where the outputs are the results already.
    results: Option<Results>,
    is_line_empty: bool,
}

impl Engine {
    /// `dtype` is that of the values. With a tolerance, every output is compared with the CPU reference.
    pub fn new(task: Task, dtype: Dtype, processor: &Processor, check: Option<Tolerance>) -> Result<Self> {
        let check = check.map(|tolerance| CrossCheck::new(&task, dtype, tolerance)).transpose()?;
        let (mut solver, mut adapter, mut may_fall_back) = (None, None, false);
        if let Processor::Gpu { gpu, is_demanded } = processor {
            match OnGpu::new(gpu.clone(), &task, dtype) {
                Ok(backend) => {
                    solver = Some(Solver::new(backend, &task, dtype));
                    (adapter, may_fall_back) = (Some(gpu.device().adapter_info().name), !is_demanded);
                }
                Err(error) if !is_demanded && is_beyond_device(&error) => note_fallback(&error.to_string()),
                Err(error) => return Err(error.into()),
            }
        }
        let (solver, results) = (solver.map_or_else(|| on_cpu(&task, dtype), Ok)?, task.aggregate().map(Results::new));
        Ok(Self { task, dtype, solver, adapter, may_fall_back, check, results, is_line_empty: true })
    }

    pub fn record(&self) -> Record {
        self.task.record(self.dtype)
    }

    pub fn adapter(&self) -> Option<&str> {
        self.adapter.as_deref()
    }

    /// The verdict on every output so far, if they are being checked.
    pub fn verdict(&self) -> Option<Verdict> {
        self.check.as_ref().map(|check| check.verdict)
    }

    /// How many results of `stats` have gone without their sum, because it does not fit.
    pub fn sums_left_out(&self) -> u64 {
        self.results.as_ref().map_or(0, |results| results.sums_left_out)
    }

    /// How many values fell into no bin of a finished histogram.
    pub fn left_out(&self) -> u64 {
        self.solver.backend.left_out()
    }

    /// Whether [`feed`](Self::feed) may be called more than once for a line.
    pub fn takes_batches(&self) -> bool {
        self.solver.backend.takes_batches()
    }

    /// Appends values to the open line. `side` has the group or the weight of each, if the task has those. A scan
    /// returns the results that are ready.
    pub fn feed(&mut self, values: &[u8], side: &[u8]) -> Result<Vec<u8>> {
        let outputs = self.run(|solver| solver.feed(values, side))?;
        self.check.as_mut().map_or(Ok(()), |check| check.feed(values, side, &outputs))?;
        self.is_line_empty = false;
        self.pack(outputs, |_| false)
    }

    /// Closes the line and returns its remaining results, or returns `None` if it needs all the values again.
    pub fn end_pass(&mut self) -> Result<Option<Vec<u8>>> {
        let is_empty = std::mem::replace(&mut self.is_line_empty, true);
        self.admit(is_empty)?;
        let is_solved = self.run(Solver::end_pass)?;
        if !(self.check.as_mut().map_or(Ok(true), CrossCheck::end_pass)? && is_solved) {
            return Ok(None);
        }
        let outputs = self.solver.solved.take().unwrap_or_default();
        self.check.as_mut().map_or(Ok(()), |check| check.end_line(&outputs))?;
        let is_empty = is_empty && matches!(self.task, Task::Aggregate(_));
        self.pack(outputs, |_| is_empty).map(Some)
    }

    /// [`end_pass`](Self::end_pass) for a task that needs only one.
    pub fn finish(&mut self) -> Result<Vec<u8>> {
        Ok(self.end_pass()?.expect("only quantiles take several passes"))
    }

    /// The results of whole lines, in row-major order. No line is open.
    pub fn batch(&mut self, values: &[u8], lines: Lines) -> Result<Vec<u8>> {
        self.admit(values.is_empty())?;
        let outputs = self.run(|solver| solver.batch(values, lines))?;
        self.check.as_mut().map_or(Ok(()), |check| check.batch(values, lines, &outputs))?;
        let is_scan = self.task.axis_len(0).is_some();
        self.pack(outputs, |index| match lines {
            _ if is_scan => false,
            Lines::Axes(_) => values.is_empty(),
            Lines::Segments { offsets, width } => {
                offsets[index / width as usize] == offsets[index / width as usize + 1]
            }
        })
    }

    /// Refuses an empty line if the task has no result for one.
    fn admit(&self, is_empty: bool) -> Result<()> {
        match self.task {
            Task::Aggregate(asked)
                if is_empty && !(asked.allows_empty || asked.op.has_identity() || asked.scan.is_some()) =>
            {
                refuse!("there are no values, and {} needs at least one; check the input", asked.op)
            }
            Task::Top(_) | Task::Quantiles(Quantiles { allows_empty: false, .. }) if is_empty => {
                refuse!("there are no values, and at least one is needed; check the input")
            }
            _ => Ok(()),
        }
    }

    fn run<R>(&mut self, work: impl Fn(&mut Solver) -> Result<R, Error>) -> Result<R> {
        let may_fall_back = std::mem::take(&mut self.may_fall_back);
        match work(&mut self.solver) {
            Err(error) if may_fall_back && is_beyond_device(&error) => {
                note_fallback(&error.to_string());
                (self.solver, self.adapter) = (on_cpu(&self.task, self.dtype)?, None);
                Ok(work(&mut self.solver)?)
            }
            outcome => Ok(outcome?),
        }
    }

    fn pack(&mut self, outputs: Vec<u8>, is_empty: impl Fn(usize) -> bool) -> Result<Vec<u8>> {
        match &mut self.results {
            Some(results) => results.pack(outputs, is_empty),
            None => Ok(outputs),
        }
    }
}

fn on_cpu(task: &Task, dtype: Dtype) -> Result<Solver> {
    Ok(Solver::new(OnCpu::new(task, dtype)?, task, dtype))
}

fn is_beyond_device(error: &Error) -> bool {
    matches!(error, Error::Unsupported(_) | Error::OutOfMemory(_))
}

fn note_fallback(reason: &str) {
    output::note(&format!("note: running on the CPU: {reason}"));
}
