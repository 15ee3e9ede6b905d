//! The queue. All work is done by the time that a call returns.

use super::buffer::range_of;
use super::objects::{CommandBuffer, own};
use super::wgpu::{self, custom::*};
use crate::Model;
use crate::command::write;

by_version! {
    30 => { type Submission = u64; type Staging<'a> = &'a DispatchQueueWriteBuffer; }
    31 => { type Submission = Option<u64>; type Staging<'a> = DispatchQueueWriteBuffer; }
}

#[derive(Debug)]
pub struct Queue(pub Model);

impl QueueInterface for Queue {
    fn write_buffer(&self, buffer: &DispatchBuffer, offset: u64, data: &[u8]) {
        self.0.noting_faults(write(&range_of(buffer, offset, Some(data.len() as u64)), data));
    }

    fn submit(&self, buffers: &mut dyn Iterator<Item = DispatchCommandBuffer>) -> Submission {
        buffers.for_each(|buffer| self.0.submit(&own(buffer.as_custom::<CommandBuffer>()).0));
        Submission::from(0u64)
    }

    fn on_submitted_work_done(&self, callback: BoxSubmittedWorkDoneCallback) {
        callback();
    }

    absent! {
        create_staging_buffer(wgpu::BufferSize) -> Option<DispatchQueueWriteBuffer>;
        validate_write_buffer(&DispatchBuffer, u64, wgpu::BufferSize) -> Option<()>;
        write_staging_buffer(&DispatchBuffer, u64, Staging<'_>);
        write_texture(wgpu::TexelCopyTextureInfo<'_>, &[u8], wgpu::TexelCopyBufferLayout, wgpu::Extent3d);
        get_timestamp_period() -> f32;
        compact_blas(&DispatchBlas) -> (Option<u64>, DispatchBlas);
        present(&DispatchSurfaceOutputDetail);
    }
}
