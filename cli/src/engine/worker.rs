//! Where work runs, and when the CPU takes over from the GPU.

use crate::device::DeviceArgs;
use crate::failure::{Failure, Result};
use crate::output;
use wgpu_reduce::Error;
use wgpu_reduce::blocking::Gpu;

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

/// A backend `B`, and the way to one on the CPU.
pub(super) struct Worker<B> {
    backend: Option<B>,
    on_cpu: Box<dyn Fn() -> Result<B, Error>>,
    /// `None` on the CPU.
    adapter: Option<String>,
    /// The CPU may still take over: the GPU was not demanded, and has taken no values yet.
    may_fall_back: bool,
}

impl<B> Worker<B> {
    pub fn on_cpu(on_cpu: impl Fn() -> Result<B, Error> + 'static) -> Self {
        Self { backend: None, on_cpu: Box::new(on_cpu), adapter: None, may_fall_back: false }
    }

    pub fn move_to(&mut self, processor: &Processor, on_gpu: impl FnOnce(Gpu) -> Result<B, Error>) -> Result<()> {
        let Processor::Gpu { gpu, is_demanded } = processor else { return Ok(()) };
        match on_gpu(gpu.clone()) {
            Ok(backend) => {
                (self.backend, self.may_fall_back) = (Some(backend), !is_demanded);
                self.adapter = Some(gpu.device().adapter_info().name);
            }
            Err(error) if !is_demanded && is_beyond_device(&error) => note_fallback(&error.to_string()),
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    pub fn adapter(&self) -> Option<&str> {
        self.adapter.as_deref()
    }

    /// The CPU's is made only now, since it can be large.
    pub fn backend(&mut self) -> Result<&mut B> {
        let backend = self.backend.take().map_or_else(&self.on_cpu, Ok)?;
        Ok(self.backend.insert(backend))
    }

    pub fn run<R>(&mut self, work: impl Fn(&mut B) -> Result<R, Error>) -> Result<R> {
        let may_fall_back = std::mem::take(&mut self.may_fall_back);
        match work(self.backend()?) {
            Err(error) if may_fall_back && is_beyond_device(&error) => {
                note_fallback(&error.to_string());
                (self.backend, self.adapter) = (None, None);
                work(self.backend()?)
            }
            outcome => outcome,
        }
        .map_err(Failure::from)
    }
}

fn is_beyond_device(error: &Error) -> bool {
    matches!(error, Error::Unsupported(_) | Error::OutOfMemory(_))
}

fn note_fallback(reason: &str) {
    output::note(&format!("note: running on the CPU: {reason}"));
}
