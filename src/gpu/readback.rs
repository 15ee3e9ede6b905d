//! Brings results to the host without ever waiting for them.

use super::errors::{guarded, one_line};
use super::region::{Region, create_staging};
use super::{Context, Slice, lock, wgpu};
use crate::element::Layout;
use crate::{Element, Error, Result};
use bytemuck::Pod;
use std::collections::VecDeque;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

/// Reads a slice back a few frames late, so that the application never stalls for it.
///
/// ```
/// use wgpu_reduce::{Readback, wgpu};
/// # let gpu = wgpu_reduce::blocking::Gpu::open()?;
/// # let (device, queue, context) = (gpu.device(), gpu.queue(), gpu.context());
/// # let statistics = gpu.upload(&[1.5f32])?;
///
/// let mut readback = Readback::new(context, &statistics, 3)?;
/// // Each frame, after the passes that write `statistics`:
/// let mut encoder = device.create_command_encoder(&Default::default());
/// readback.record(&mut encoder);
/// queue.submit([encoder.finish()]);
/// # device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
/// # let mut seen = 0;
/// while let Some(snapshot) = readback.try_take()? {
///     assert_eq!((snapshot.frame, snapshot.values), (0, vec![1.5]));
/// #   seen += 1;
/// }
/// # assert_eq!(seen, 1);
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
#[derive(Debug)]
pub struct Readback<T> {
    region: Region,
    idle: Vec<wgpu::Buffer>,
    in_flight: VecDeque<Request>,
    frames: u64,
    element: PhantomData<fn() -> T>,
}

/// One copy that a [`Readback`] brought to the host.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Snapshot<T> {
    /// The number of the [`record`](Readback::record) that asked for it, from 0. Skipped ones count.
    pub frame: u64,
    /// The slice's elements as they were then.
    pub values: Vec<T>,
}

#[derive(Debug)]
struct Request {
    frame: u64,
    staging: wgpu::Buffer,
    /// Filled in by the mapping's callback, which holds the only other reference.
    outcome: Arc<Mutex<Option<Result<(), wgpu::BufferAsyncError>>>>,
}

impl<T: Element + Pod> Readback<T> {
    /// Prepares to read `slice`, whose buffer needs the `COPY_SRC` usage, with up to `depth` copies under way.
    pub fn new(context: &Context, slice: impl Into<Slice<T>>, depth: usize) -> Result<Self> {
        if !(1..=64).contains(&depth) {
            return Err(Error::Invalid(format!("a readback cannot have {depth} copies under way; give it 1 to 64")));
        }
        let (region, device) = (Region::new(&slice.into().raw, Layout::of::<T>()?)?, context.device());
        let idle = guarded(device, || {
            let idle: Vec<_> = (0..depth).map(|_| create_staging(device, region.bytes().max(4))).collect();
            // A rehearsal, never submitted, finds a buffer that is another device's before `record` can panic.
            let label = Some("wgpu-reduce readback");
            let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
            region.copy(&mut encoder, &idle[0]);
            encoder.finish();
            Ok(idle)
        })?;
        Ok(Self { region, idle, in_flight: VecDeque::new(), frames: 0, element: PhantomData })
    }

    /// Adds a copy of the slice, as it is at this point of `encoder`. If all copies are under way or
    /// untaken, it skips this frame and returns `false`.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder) -> bool {
        let frame = self.frames;
        self.frames += 1;
        let Some(staging) = self.idle.pop() else { return false };
        self.region.copy(encoder, &staging);
        let outcome = Arc::<Mutex<_>>::default();
        let slot = outcome.clone();
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| *lock(&slot) = Some(result));
        self.in_flight.push_back(Request { frame, staging, outcome });
        true
    }

    /// The oldest copy, if it has arrived. Copies arrive when the application submits or polls.
    /// One whose encoder was dropped is passed over.
    pub fn try_take(&mut self) -> Result<Option<Snapshot<T>>> {
        while let Some(request) = self.in_flight.pop_front() {
            // Asked first, since the callback sets the outcome before it lets go.
            let is_settled = Arc::strong_count(&request.outcome) == 1;
            let outcome = lock(&request.outcome).take();
            if outcome.is_none() && !is_settled {
                self.in_flight.push_front(request);
                break;
            }
            self.idle.push(request.staging.clone());
            if let Some(outcome) = outcome {
                outcome.map_err(|error| Error::DeviceLost(one_line(&error)))?;
                let copy = request.staging.get_mapped_range(..).map_err(|error| Error::DeviceLost(one_line(&error)))?;
                let values = self.region.elements(&copy);
                drop(copy);
                request.staging.unmap();
                return Ok(Some(Snapshot { frame: request.frame, values }));
            }
        }
        Ok(None)
    }
}
