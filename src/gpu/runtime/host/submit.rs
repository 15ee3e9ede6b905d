//! Submits plans, waits for them, and proves that they ran.

use super::super::errors::{guarded, one_line};
use super::super::region::{Region, create_staging};
use super::{Gpu, Plan, Slice, wgpu};
use crate::plan::Utility;
use crate::types::Layout;
use crate::wgsl::{Binding, alarm};
use crate::{Error, Result};
use bytemuck::Pod;
use futures_intrusive::channel::shared::{OneshotReceiver, OneshotSender, oneshot_channel};
use std::sync::Arc;
use std::task::Poll;

/// Absent if the submission failed.
type Submission = Option<wgpu::SubmissionIndex>;

/// A buffer that a submission fills, on its way to the host.
///
/// Every wait is for one of these. `on_submitted_work_done` would attach to the queue's latest submission, which may be
/// that of another thread that never polls.
#[derive(Debug)]
struct Pending {
    staging: wgpu::Buffer,
    submission: Submission,
    sender: std::sync::Weak<OneshotSender<Result<()>>>,
    receiver: OneshotReceiver<Result<()>>,
}

impl Pending {
    /// If wgpu drops the callback uncalled, the wait ends in an error.
    fn new(device: &wgpu::Device, staging: wgpu::Buffer, submission: Submission) -> Result<Self> {
        let (sender, receiver) = oneshot_channel();
        let held = Arc::new(sender);
        let sender = Arc::downgrade(&held);
        let report = move |result: Result<(), _>| drop(held.send(result.map_err(|error| lost(&error))));
        let requested = guarded(device, || {
            staging.map_async(wgpu::MapMode::Read, .., report);
            Ok(())
        });
        requested.map_err(|error| lost(&error)).map(|()| Self { staging, submission, sender, receiver })
    }

    async fn wait<R>(self, gpu: &Gpu, read: impl FnOnce(&[u8]) -> R) -> Result<R> {
        yield_once().await;
        // A browser calls back by itself. Natively someone must poll, and an executor's thread should not.
        drive(gpu, self.submission, self.sender);
        self.receiver.receive().await.unwrap_or_else(|| Err(Error::DeviceLost("it dropped the request".into())))?;
        self.staging.get_mapped_range(..).map(|bytes| read(&bytes)).map_err(|error| lost(&error))
    }
}

/// Gives the executor a turn, so that a long call can be cancelled even if the device always keeps up.
async fn yield_once() {
    let mut has_yielded = false;
    std::future::poll_fn(|task| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        task.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

#[cfg(target_family = "wasm")]
fn drive(_: &Gpu, _: Submission, _: std::sync::Weak<OneshotSender<Result<()>>>) {}

/// Blocks until `submission` is done, or without one the latest.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn wait_for(device: &wgpu::Device, submission: Submission) -> Result<()> {
    let wait = wgpu::PollType::Wait { submission_index: submission, timeout: None };
    // wgpu panics when the driver reports a lost device during a wait.
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| device.poll(wait))) {
        Ok(status) => status.map(drop).map_err(|error| lost(&error)),
        Err(_) => Err(lost(&"waiting for it failed")),
    }
}

#[cfg(not(target_family = "wasm"))]
fn drive(gpu: &Gpu, submission: Submission, sender: std::sync::Weak<OneshotSender<Result<()>>>) {
    let device = gpu.device().clone();
    let poll = move || {
        if let (Err(error), Some(sender)) = (wait_for(&device, submission), sender.upgrade()) {
            let _already_answered = sender.send(Err(error));
        }
    };
    if gpu.may_block || gpu.waiters.spawn(poll.clone()).is_err() {
        poll();
    }
}

/// The submissions behind one result. Each ends with a dispatch that counts it.
#[derive(Debug)]
pub(crate) struct Submitter {
    pub gpu: Gpu,
    seal: Plan,
    /// The submissions that ran to their end, and the latest alarm that any raised.
    sealed: Slice<u32>,
    submitted: u32,
    previous: Option<Pending>,
    /// From, to and bytes: what the next submission begins by copying.
    copy: Option<(wgpu::Buffer, wgpu::Buffer, u64)>,
}

impl Submitter {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let sealed = gpu.allocate(2)?;
        let seal = gpu.context.bind(|binder| {
            let view = binder.single("seal", &sealed.raw, Layout::WORD)?;
            let (binding, _) = view.binding(&binder.planner.limits);
            binder.planner.push(binder.planner.utility(Utility::Seal, 1u32)?.bind(Binding::Output, binding))
        })?;
        Ok(Self { gpu: gpu.clone(), seal, sealed, submitted: 0, previous: None, copy: None })
    }

    pub fn copy_first(&mut self, from: wgpu::Buffer, to: wgpu::Buffer, bytes: u64) {
        self.copy = Some((from, to, bytes));
    }

    /// Submits `plan`, the seal, and then whatever `after` records. The seal's words are what is pending.
    fn submit(&mut self, plan: Option<&Plan>, after: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<Pending> {
        let (device, label) = (self.gpu.device(), Some("wgpu-reduce"));
        self.submitted = self.submitted.wrapping_add(1);
        let (staging, submission) = guarded(device, || {
            let staging = create_staging(device, 8);
            let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
            if let Some((from, to, bytes)) = self.copy.take() {
                encoder.copy_buffer_to_buffer(&from, 0, &to, 0, bytes);
            }
            // The alarm passes through each plan's scratch buffer, so that it lasts as long as the submitter and no longer.
            let (sealed, watched) = (self.sealed.buffer(), plan.and_then(|plan| plan.watched.as_ref()));
            if let Some(scratch) = watched {
                encoder.copy_buffer_to_buffer(sealed, 4, scratch, scratch.size() - 4, 4);
            }
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes: None });
            plan.into_iter().chain([&self.seal]).for_each(|plan| plan.record(&mut pass));
            drop(pass);
            if let Some(scratch) = watched {
                encoder.copy_buffer_to_buffer(scratch, scratch.size() - 4, sealed, 4, 4);
            }
            after(&mut encoder);
            encoder.copy_buffer_to_buffer(sealed, 0, &staging, 0, 8);
            #[allow(clippy::useless_conversion, reason = "wgpu 30 always gives an index")]
            Ok((staging, self.gpu.queue.submit([encoder.finish()]).into()))
        })?;
        Pending::new(device, staging, submission)
    }

    /// Submits `plan`, and waits only for the submission before it. The host then prepares the next chunk
    /// while the device works on this one, and no more than two are ever in memory.
    pub async fn enqueue(&mut self, plan: &Plan) -> Result<()> {
        self.pace(Some(plan)).await
    }

    /// The same for the writes that are queued, and no plan.
    pub async fn enqueue_writes(&mut self) -> Result<()> {
        self.pace(None).await
    }

    async fn pace(&mut self, plan: Option<&Plan>) -> Result<()> {
        let pending = self.submit(plan, |_| ())?;
        match self.previous.replace(pending) {
            Some(previous) => previous.wait(&self.gpu, |_| ()).await,
            None => Ok(()),
        }
    }

    /// Submits `plan`, and returns the elements of `region` once every submission is proven to have run.
    pub async fn collect<T: Pod>(&mut self, plan: Option<&Plan>, region: Option<&Region>) -> Result<Vec<T>> {
        self.download(plan, region.cloned())?.wait(&self.gpu).await
    }

    /// The first half of that, after which more may be submitted.
    pub fn download(&mut self, plan: Option<&Plan>, region: Option<Region>) -> Result<Download> {
        let (device, bytes) = (self.gpu.device().clone(), region.as_ref().map_or(0, Region::bytes));
        let staging = guarded(&device, || Ok(create_staging(&device, bytes.max(4))))?;
        let seal = self.submit(plan, |encoder| region.iter().for_each(|region| region.copy(encoder, &staging)))?;
        let copy = Pending::new(&device, staging, seal.submission.clone())?;
        Ok(Download { seal, copy, region, submitted: self.submitted })
    }
}

/// Results on their way to the host.
pub(crate) struct Download {
    seal: Pending,
    copy: Pending,
    region: Option<Region>,
    submitted: u32,
}

impl Download {
    pub async fn wait<T: Pod>(self, gpu: &Gpu) -> Result<Vec<T>> {
        let [finished, raised]: [u32; 2] = self.seal.wait(gpu, bytemuck::pod_read_unaligned).await?;
        if finished != self.submitted {
            return Err(Error::Incomplete);
        }
        alarm::check(raised)?;
        self.copy.wait(gpu, |bytes| self.region.map_or_else(Vec::new, |region| region.elements(bytes))).await
    }
}

fn lost(cause: &dyn std::fmt::Display) -> Error {
    Error::DeviceLost(one_line(cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_submission_that_never_ran_gives_no_result() {
        let gpu = pollster::block_on(Gpu::open()).unwrap();
        let region = Region::new(&gpu.upload(&[7u32]).unwrap().raw, Layout::WORD).unwrap();
        let mut submitter = Submitter::new(&gpu).unwrap();
        assert_eq!(pollster::block_on(submitter.collect::<u32>(None, Some(&region))), Ok(vec![7]));
        // As when a driver kills a command buffer and reports success.
        submitter.submitted += 1;
        assert_eq!(pollster::block_on(submitter.collect::<u32>(None, Some(&region))), Err(Error::Incomplete));
    }
}
