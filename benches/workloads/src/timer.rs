//! Times one submission, by the wall clock and by the device's own.

use crate::work::Work;
use std::time::{Duration, Instant};
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::{Result, Slice, wgpu};

/// What measured a report's GPU rows. CPU rows always use the wall clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    /// From recording the work until the device is idle.
    Wall,
    /// Timestamp queries around the pass, used only if they agree with the wall clock.
    Timestamps,
}

/// The time of one run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub wall: Duration,
    pub timestamps: Option<Duration>,
}

/// The async twin of `gpu`, which has the hidden methods that submit work and catch wgpu's errors.
pub(crate) fn unstable(gpu: &Gpu) -> wgpu_reduce::Gpu {
    gpu.clone().into()
}

#[derive(Clone)]
pub(crate) struct Timer {
    gpu: Gpu,
    queries: Option<(wgpu::QuerySet, wgpu::Buffer)>,
}

impl Timer {
    /// A software adapter works on the CPU, so it is timed by the wall clock alone.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Self::with_timestamps(gpu, !gpu.context().is_software())
    }

    pub fn with_timestamps(gpu: &Gpu, wanted: bool) -> Result<Self> {
        let (device, label) = (gpu.device(), Some("wgpu-reduce timestamps"));
        let create = || {
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            (
                device.create_query_set(&wgpu::QuerySetDescriptor { label, ty: wgpu::QueryType::Timestamp, count: 2 }),
                device.create_buffer(&wgpu::BufferDescriptor { label, size: 16, usage, mapped_at_creation: false }),
            )
        };
        let has_queries = wanted && device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        Ok(Self { gpu: gpu.clone(), queries: unstable(gpu).guarded(|| has_queries.then(create))? })
    }

    /// Runs `work` `repeats` times over, on the GPU in one pass, and returns the mean.
    pub fn time(&self, work: &Work, repeats: u32) -> Result<Sample> {
        let start = Instant::now();
        let record = match work {
            Work::Gpu(record) => record,
            Work::Cpu(run) => {
                (0..repeats).for_each(|_| run());
                return Ok(Sample { wall: start.elapsed() / repeats, timestamps: None });
            }
        };
        let label = Some("wgpu-reduce benchmark");
        unstable(&self.gpu).submit_and_wait(|encoder| {
            let timestamp_writes = self.queries.as_ref().map(|(query_set, _)| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(0),
                end_of_pass_write_index: Some(1),
            });
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes });
            (0..repeats).for_each(|_| record(&mut pass));
        })?;
        let wall = start.elapsed() / repeats;
        Ok(Sample { wall, timestamps: self.between_timestamps()?.map(|time| time / repeats) })
    }

    fn between_timestamps(&self) -> Result<Option<Duration>> {
        let Some((query_set, resolved)) = &self.queries else { return Ok(None) };
        unstable(&self.gpu).submit_and_wait(|encoder| encoder.resolve_query_set(query_set, 0..2, resolved, 0))?;
        let ticks = self.gpu.read(Slice::<u64>::new(resolved))?;
        let nanoseconds = ticks[1].saturating_sub(ticks[0]) as f64 * f64::from(self.gpu.queue().get_timestamp_period());
        Ok(Some(Duration::from_nanos(nanoseconds as u64)))
    }

    /// Fails if the device has been lost, after which submissions end at once and raise no error.
    pub fn confirm_alive(&self) -> Result<()> {
        self.gpu.read(self.gpu.upload(&[0u32])?).map(drop)
    }
}
