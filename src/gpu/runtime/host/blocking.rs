//! The device and its queue, without futures. `host_calls!` adds the operations.

use super::super::{Context, Plan, Slice, wgpu};
use crate::{Element, Options, Result};
use bytemuck::Pod;
use pollster::block_on;

/// The blocking twin of [`Gpu`](super::Gpu).
///
/// ```
/// use wgpu_reduce::{Tolerance, blocking::Gpu, op::{ArgMax, Sum}};
///
/// let gpu = Gpu::open()?;
/// let values = [0.5f32, 4.0, -1.25];
/// let (sum, verdict) = gpu.reduce_checked(Sum, &values, Tolerance::Bits)?;
/// assert!(sum == 3.25 && verdict.passed());
/// assert_eq!(gpu.reduce(ArgMax, &values)?, 1);
/// assert_eq!(gpu.scan(Sum, &values)?, [0.5, 4.5, 3.25]);
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Gpu(pub(crate) super::Gpu);

impl From<super::Gpu> for Gpu {
    fn from(mut gpu: super::Gpu) -> Self {
        gpu.may_block = true;
        Self(gpu)
    }
}

impl From<Gpu> for super::Gpu {
    fn from(mut gpu: Gpu) -> Self {
        gpu.0.may_block = false;
        gpu.0
    }
}

impl Gpu {
    /// Waits for [`Gpu::open`](super::Gpu::open).
    pub fn open() -> Result<Self> {
        block_on(super::Gpu::open()).map(Self::from)
    }

    /// Waits for [`Gpu::open_named`](super::Gpu::open_named).
    pub fn open_named(name: &str) -> Result<Self> {
        block_on(super::Gpu::open_named(name)).map(Self::from)
    }

    /// Waits for [`Gpu::open_adapter`](super::Gpu::open_adapter).
    pub fn open_adapter(adapter: &wgpu::Adapter) -> Result<Self> {
        block_on(super::Gpu::open_adapter(adapter)).map(Self::from)
    }

    /// Waits for [`Gpu::adapters`](super::Gpu::adapters).
    pub fn adapters() -> Result<Vec<wgpu::Adapter>> {
        block_on(super::Gpu::adapters())
    }

    /// Works on a device that the application already has.
    pub fn from_device(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        super::Gpu::from_device(device, queue).into()
    }

    /// The same device, with these options in place of any earlier ones.
    #[must_use]
    pub fn with_options(&self, options: &Options) -> Self {
        Self(self.0.with_options(options))
    }

    /// The same device, with [`Context::with_pipeline_cache`].
    #[must_use]
    pub fn with_pipeline_cache(&self, cache: &wgpu::PipelineCache) -> Self {
        Self(self.0.with_pipeline_cache(cache))
    }

    /// The embedded layer on this device.
    pub fn context(&self) -> &Context {
        self.0.context()
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        self.0.device()
    }

    /// Its queue.
    pub fn queue(&self) -> &wgpu::Queue {
        self.0.queue()
    }

    /// As [`Gpu::upload`](super::Gpu::upload), waiting for the chunks of a large upload.
    pub fn upload<T: Element>(&self, values: &[T]) -> Result<Slice<T>> {
        block_on(self.0.upload_paced(values))
    }

    /// As [`Gpu::allocate`](super::Gpu::allocate).
    pub fn allocate<T: Element>(&self, len: u64) -> Result<Slice<T>> {
        self.0.allocate(len)
    }

    /// Waits for [`Gpu::run`](super::Gpu::run).
    pub fn run(&self, plan: &Plan) -> Result<()> {
        block_on(self.0.run(plan))
    }

    /// Waits for [`Gpu::read`](super::Gpu::read).
    pub fn read<T: Element + Pod>(&self, slice: impl Into<Slice<T>>) -> Result<Vec<T>> {
        block_on(self.0.read(slice))
    }
}
