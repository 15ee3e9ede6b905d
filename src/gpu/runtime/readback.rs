//! Brings results to the host without ever waiting for them.

use super::errors::{guarded, one_line};
use super::plan::create_filled;
use super::region::{Region, create_staging};
use super::{Context, Slice, lock, wgpu};
use crate::types::Layout;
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
    /// The words 0 and 1, from which stamps are copied.
    stamps: wgpu::Buffer,
    idle: Vec<Staging>,
    in_flight: VecDeque<PendingCopy>,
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

/// Room for the slice and then a stamp, which each copy flips. wgpu maps a buffer even when it has rejected the
/// submission that should have filled it.
#[derive(Debug)]
struct Staging {
    buffer: wgpu::Buffer,
    stamp: u8,
}

#[derive(Debug)]
struct PendingCopy {
    frame: u64,
    staging: Staging,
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
        let (stamps, idle) = guarded(device, || {
            let idle: Vec<_> =
                (0..depth).map(|_| Staging { buffer: create_staging(device, region.bytes() + 4), stamp: 0 }).collect();
            // A rehearsal, never submitted, finds a buffer that is another device's before `record` can panic.
            let label = Some("wgpu-reduce readback");
            let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
            region.copy(&mut encoder, &idle[0].buffer);
            encoder.finish();
            Ok((create_filled(device, "stamps", bytemuck::bytes_of(&[0u32, 1]), wgpu::BufferUsages::COPY_SRC)?, idle))
        })?;
        Ok(Self { region, stamps, idle, in_flight: VecDeque::new(), frames: 0, element: PhantomData })
    }

    /// Adds a copy of the slice, as it is at this point of `encoder`. If all copies are under way or
    /// untaken, it skips this frame and returns `false`.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder) -> bool {
        let frame = self.frames;
        self.frames += 1;
        let Some(staging) = self.idle.pop() else { return false };
        self.region.copy(encoder, &staging.buffer);
        let flipped = u64::from(staging.stamp ^ 1);
        encoder.copy_buffer_to_buffer(&self.stamps, 4 * flipped, &staging.buffer, self.region.bytes(), 4);
        let outcome = Arc::<Mutex<_>>::default();
        let slot = outcome.clone();
        encoder
            .map_buffer_on_submit(&staging.buffer, wgpu::MapMode::Read, .., move |result| *lock(&slot) = Some(result));
        self.in_flight.push_back(PendingCopy { frame, staging, outcome });
        true
    }

    /// The oldest copy, if it has arrived. Copies arrive when the application submits or polls.
    /// One whose encoder was dropped, or whose submission was rejected, is passed over.
    pub fn try_take(&mut self) -> Result<Option<Snapshot<T>>> {
        while let Some(pending) = self.in_flight.pop_front() {
            // Asked first, since the callback sets the outcome before it lets go.
            let is_settled = Arc::strong_count(&pending.outcome) == 1;
            let outcome = lock(&pending.outcome).take();
            if outcome.is_none() && !is_settled {
                self.in_flight.push_front(pending);
                break;
            }
            let PendingCopy { frame, mut staging, .. } = pending;
            let values = outcome.map_or(Ok(None), |outcome| self.fresh_values(outcome, &mut staging));
            self.idle.push(staging);
            if let Some(values) = values? {
                return Ok(Some(Snapshot { frame, values }));
            }
        }
        Ok(None)
    }

    /// `None` if `staging` still holds an earlier copy.
    fn fresh_values(
        &self,
        mapping: Result<(), wgpu::BufferAsyncError>,
        staging: &mut Staging,
    ) -> Result<Option<Vec<T>>> {
        mapping.map_err(|error| Error::DeviceLost(one_line(&error)))?;
        let copy = staging.buffer.get_mapped_range(..).map_err(|error| Error::DeviceLost(one_line(&error)))?;
        let stamp = copy[self.region.bytes() as usize];
        let values = (std::mem::replace(&mut staging.stamp, stamp) != stamp).then(|| self.region.elements(&copy));
        drop(copy);
        staging.buffer.unmap();
        Ok(values)
    }
}
