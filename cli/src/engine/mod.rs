//! Runs one operation over lines of values, on the GPU or the CPU, with every type erased.

mod backend;
mod cpu;
mod gpu;
mod lines;
mod operation;
mod reference;
mod request;
mod results;
mod schedule;

pub use lines::Lines;
pub use request::{Accuracy, Op, Request};
pub use schedule::Schedule;

use crate::device::DeviceArgs;
use crate::failure::{Failure, Result, refuse};
use crate::output::{self, Record};
use backend::Backend;
use cpu::{Check, Cpu};
use operation::Operation;
use wgpu_reduce::reference::{Grouping, Verdict};
use wgpu_reduce::{Error, Tolerance};

/// Takes values, and gives packed [`Record`]s.
pub struct Engine {
    request: Request,
    operation: Operation,
    backend: Box<dyn Backend>,
    /// `None` on the CPU.
    adapter: Option<String>,
    /// The CPU may still take over: the GPU was not demanded, and has taken no values yet.
    may_fall_back: bool,
    check: Option<Check>,
    is_line_empty: bool,
    /// Empty lines are allowed though the operation has no identity, as they are among segments.
    allows_empty: bool,
}

impl Engine {
    /// An engine on the CPU.
    pub fn new(request: Request, allows_empty: bool) -> Self {
        let operation = Operation::new(&request);
        Self {
            backend: Box::new(Cpu::new(&operation)),
            adapter: None,
            may_fall_back: false,
            check: None,
            is_line_empty: true,
            allows_empty: allows_empty || request.op.has_identity(),
            request,
            operation,
        }
    }

    /// Has every output compared with the CPU reference. This demands the GPU, so it comes before the move.
    pub fn check(&mut self, tolerance: Tolerance, grouping: Grouping) -> Result<()> {
        self.check = Some(Check::new(&self.operation, tolerance, grouping)?);
        Ok(())
    }

    pub fn move_to_gpu(&mut self, device: &DeviceArgs, schedule: Schedule) -> Result<()> {
        self.may_fall_back = device.adapter.is_none() && self.check.is_none() && !schedule.is_named();
        match device.open() {
            Ok(gpu) => {
                self.adapter = Some(gpu.device().adapter_info().name);
                self.backend = gpu::backend(gpu, &self.operation, schedule);
            }
            Err(Failure::Device(reason)) if self.may_fall_back => self.fall_back(&reason),
            Err(failure) => return Err(failure),
        }
        Ok(())
    }

    pub fn is_scan(&self) -> bool {
        self.request.scan.is_some()
    }

    pub fn adapter(&self) -> Option<&str> {
        self.adapter.as_deref()
    }

    /// The verdict on every output so far, if they are being checked.
    pub fn verdict(&self) -> Option<Verdict> {
        self.check.as_ref().map(Check::verdict)
    }

    pub fn record(&self) -> Record {
        self.operation.results.record()
    }

    /// How many results of `stats` have gone without their sum, because it does not fit.
    pub fn sums_left_out(&self) -> u64 {
        self.operation.results.sums_left_out
    }

    /// Appends values to the open line. A scan returns the results that are ready.
    pub fn push(&mut self, values: &[u8]) -> Result<Vec<u8>> {
        let outputs = self.on_backend(|backend| backend.push(values))?;
        if let Some(check) = &mut self.check {
            check.push(values, &outputs)?;
        }
        self.is_line_empty = false;
        self.operation.results.pack(&outputs, |_| false)
    }

    /// Closes the line. A reduce returns its result, and a scan its remaining ones.
    pub fn end_line(&mut self) -> Result<Vec<u8>> {
        let is_empty = std::mem::replace(&mut self.is_line_empty, true);
        self.admit(is_empty)?;
        let outputs = self.on_backend(|backend| backend.end_line())?;
        if let Some(check) = &mut self.check {
            check.end_line(&outputs)?;
        }
        self.operation.results.pack(&outputs, |_| is_empty)
    }

    /// The results of whole lines, in row-major order.
    pub fn batch(&mut self, values: &[u8], lines: Lines) -> Result<Vec<u8>> {
        self.admit(values.is_empty())?;
        let outputs = self.on_backend(|backend| backend.batch(values, lines))?;
        if let Some(check) = &mut self.check {
            check.batch(values, lines, &outputs)?;
        }
        let is_scan = self.is_scan();
        self.operation.results.pack(&outputs, |index| !is_scan && lines.line(index).len == 0)
    }

    fn admit(&self, is_empty: bool) -> Result<()> {
        if is_empty && !self.allows_empty && !self.is_scan() {
            refuse!("there are no values, and {} needs at least one; check the input", self.request.op);
        }
        Ok(())
    }

    fn on_backend(&mut self, work: impl Fn(&mut dyn Backend) -> Result<Vec<u8>, Error>) -> Result<Vec<u8>> {
        let may_fall_back = std::mem::take(&mut self.may_fall_back);
        match work(&mut *self.backend) {
            Err(error @ Error::Unsupported(_)) if may_fall_back => {
                self.fall_back(&error.to_string());
                work(&mut *self.backend)
            }
            outcome => outcome,
        }
        .map_err(Failure::from)
    }

    fn fall_back(&mut self, reason: &str) {
        output::note(&format!("note: running on the CPU: {reason}"));
        (self.backend, self.adapter) = (Box::new(Cpu::new(&self.operation)), None);
    }
}
