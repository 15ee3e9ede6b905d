//! The host layer: data in, results out. It is built on the embedded one.

#[cfg(not(target_family = "wasm"))]
pub(crate) mod blocking;
pub(super) mod calls;
pub(super) mod feeder;
mod open;
mod submit;
mod upload;
#[cfg(not(target_family = "wasm"))]
mod waiters;

use super::errors::guarded;
use super::plan::create_buffer;
use super::region::Region;
use super::slice::{HOST_USAGE, usage_for};
use super::{Context, Input, Plan, Slice, wgpu};
use crate::types::Layout;
use crate::{Element, Error, Options, Result};
use bytemuck::Pod;
use submit::Submitter;

/// A device and its queue, for data that lives on the host. [`blocking::Gpu`](blocking::Gpu) is its
/// twin without futures.
///
/// Each operation of [`Context`] is a call of the same name here, with its arguments in the same order. For a
/// named schedule or another choice of a [`Builder`](super::Builder), [`upload`](Self::upload) the data, bind it,
/// and then [`run`](Self::run) and [`read`](Self::read).
///
/// A result is returned only with proof that all the work behind it ran. Dropping a future cancels its
/// call, and leaves the `Gpu` usable. Clones share the device and its pipelines, and may be used from many threads.
/// Dropping the last one waits for the device work that a cancelled call was waiting for.
///
/// ```
/// use wgpu_reduce::{Gpu, op::Sum};
///
/// # pollster::block_on(async {
/// let gpu = Gpu::open().await?;
/// assert_eq!(gpu.reduce(Sum, &[1.0f32, 2.0, 3.5]).await?, 6.5);
/// # Ok::<(), wgpu_reduce::Error>(())
/// # }).unwrap();
/// ```
#[derive(Clone, Debug)]
pub struct Gpu {
    #[cfg(not(target_family = "wasm"))]
    waiters: std::sync::Arc<waiters::Waiters>,
    context: Context,
    queue: wgpu::Queue,
    /// Whether a future may wait for the device on the thread that polls it.
    #[cfg_attr(target_family = "wasm", allow(dead_code, reason = "nothing blocks there"))]
    may_block: bool,
}

/// A place for results whose type may be known only at run time.
pub(crate) struct Output<T> {
    pub slice: Slice<T>,
    pub layout: Layout,
}

impl<T> Output<T> {
    pub(crate) fn region(&self) -> Result<Region> {
        Region::new(&self.slice.raw, self.layout)
    }

    pub(crate) fn first(self, len: u32) -> Self {
        Self { slice: self.slice.len(len.into()), ..self }
    }
}

impl Gpu {
    /// Works on a device that the application already has.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, op::Sum};
    /// # let opened = Gpu::open().await?;
    /// # let (device, queue) = (opened.device().clone(), opened.queue().clone());
    /// let gpu = Gpu::from_device(&device, &queue);
    /// assert_eq!(gpu.reduce(Sum, &[3u32, 1, 7]).await?, 11);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub fn from_device(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            #[cfg(not(target_family = "wasm"))]
            waiters: Default::default(),
            context: Context::new(device),
            queue: queue.clone(),
            may_block: false,
        }
    }

    /// The same device, with these options in place of any earlier ones.
    #[must_use]
    pub fn with_options(&self, options: &Options) -> Self {
        Self { context: self.context.with_options(options), ..self.clone() }
    }

    /// The same device, with [`Context::with_pipeline_cache`].
    #[must_use]
    pub fn with_pipeline_cache(&self, cache: &wgpu::PipelineCache) -> Self {
        Self { context: self.context.with_pipeline_cache(cache), ..self.clone() }
    }

    /// The embedded layer on this device.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        self.context.device()
    }

    /// Its queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The bytes of `len` elements, if one buffer can hold them.
    pub(crate) fn buffer_size(&self, element: usize, len: u64) -> Result<u64> {
        let most = self.context.platform().limits.buffer_bytes / 16 * 16;
        len.checked_mul(element as u64).filter(|&bytes| bytes <= most).ok_or_else(|| {
            Error::Unsupported(format!(
                "{len} elements of {element} bytes do not fit the device's largest buffer of {most}; split them, or use a stream"
            ))
        })
    }

    /// `len` zeroed elements in a new buffer like [`upload`](Self::upload)'s.
    pub fn allocate<T: Element>(&self, len: u64) -> Result<Slice<T>> {
        self.allocate_sized(size_of::<T>(), len)
    }

    fn allocate_sized<T>(&self, size: usize, len: u64) -> Result<Slice<T>> {
        Ok(Slice::new(&self.create_exact("results", self.buffer_size(size, len)?)?).len(len))
    }

    pub(crate) fn output<T>(&self, layout: Layout, len: u64) -> Result<Output<T>> {
        Ok(Output { slice: self.allocate_sized(layout.size as usize, len)?, layout })
    }

    /// Runs `plan` if there is one, and reads `output` as `R`: its own type, or bytes.
    pub(crate) async fn collect<T, R: Pod>(&self, plan: Option<&Plan>, output: &Output<T>) -> Result<Vec<R>> {
        Submitter::new(self)?.collect(plan, Some(&output.region()?)).await
    }

    pub(crate) fn create(&self, name: &str, bytes: u64) -> Result<wgpu::Buffer> {
        guarded(self.device(), || Ok(create_buffer(self.device(), name, bytes.max(1).next_multiple_of(16), HOST_USAGE)))
    }

    /// One that the caller gets to see, and so with no more padding than it must have.
    fn create_exact(&self, name: &str, bytes: u64) -> Result<wgpu::Buffer> {
        let size = bytes.max(1).next_multiple_of(4);
        guarded(self.device(), || Ok(create_buffer(self.device(), name, size, usage_for(bytes))))
    }

    pub(crate) fn submit_recorded(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<()> {
        guarded(self.device(), || {
            let descriptor = wgpu::CommandEncoderDescriptor { label: Some("wgpu-reduce") };
            let mut encoder = self.device().create_command_encoder(&descriptor);
            record(&mut encoder);
            self.queue.submit([encoder.finish()]);
            Ok(())
        })
    }

    /// Submits `plan`, and waits until it has run.
    pub async fn run(&self, plan: &Plan) -> Result<()> {
        Submitter::new(self)?.collect::<u32>(Some(plan), None).await.map(drop)
    }

    /// The elements of `slice`, once all submitted work is done. Its buffer needs the `COPY_SRC` usage.
    pub async fn read<T: Element + Pod>(&self, slice: impl Into<Slice<T>>) -> Result<Vec<T>> {
        self.run_and_read(None, &slice.into()).await
    }

    pub(crate) async fn run_and_read<T: Element + Pod>(&self, plan: Option<&Plan>, slice: &Slice<T>) -> Result<Vec<T>> {
        self.collect(plan, &Output { slice: slice.clone(), layout: Layout::of::<T>()? }).await
    }
}

/// For the benchmarks, which submit by themselves.
#[cfg(all(feature = "unstable", not(target_family = "wasm")))]
#[doc(hidden)]
impl Gpu {
    /// Submits what `record` encodes, and blocks until the device is idle.
    pub fn submit_and_wait(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<()> {
        self.submit_recorded(record)?;
        submit::wait_for(self.device(), None)
    }

    /// Runs `work`, and returns any error that wgpu raised during it.
    pub fn guarded<R>(&self, work: impl FnOnce() -> R) -> Result<R> {
        guarded(self.device(), || Ok(work()))
    }
}
