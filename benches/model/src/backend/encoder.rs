//! Records commands.

use super::buffer::range_of;
use super::objects::{BindGroup, CommandBuffer, Pipeline, own};
use super::wgpu::{self, custom::*};
use crate::Fault;
use crate::command::{self, Command, Grid};
use crate::fault::Result;
use crate::program::Program;
use crate::run::lock;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug, Default)]
pub struct Encoder(Arc<Mutex<Vec<Command>>>);

impl CommandEncoderInterface for Encoder {
    fn copy_buffer_to_buffer(
        &self,
        from: &DispatchBuffer,
        start: u64,
        to: &DispatchBuffer,
        at: u64,
        size: Option<u64>,
    ) {
        let from = range_of(from, start, size);
        lock(&self.0).push(Command::Copy { to: range_of(to, at, Some(from.size)), from });
    }

    fn clear_buffer(&self, buffer: &DispatchBuffer, offset: u64, size: Option<u64>) {
        lock(&self.0).push(Command::Clear(range_of(buffer, offset, size)));
    }

    fn begin_compute_pass(&self, _: &wgpu::ComputePassDescriptor<'_>) -> DispatchComputePass {
        let program = Err(Fault::Invalid("a dispatch has no pipeline".into()));
        DispatchComputePass::custom(Pass { encoder: self.clone(), program, groups: BTreeMap::new() })
    }

    fn finish(&mut self) -> DispatchCommandBuffer {
        DispatchCommandBuffer::custom(CommandBuffer(std::mem::take(&mut lock(&self.0))))
    }

    fn insert_debug_marker(&self, _: &str) {}

    fn push_debug_group(&self, _: &str) {}

    fn pop_debug_group(&self) {}

    /// Nothing overlaps, so no barrier is needed.
    fn transition_resources<'a>(
        &mut self,
        _: &mut dyn Iterator<Item = wgpu::BufferTransition<&'a DispatchBuffer>>,
        _: &mut dyn Iterator<Item = wgpu::TextureTransition<&'a DispatchTexture>>,
    ) {
    }

    fn mark_acceleration_structures_built<'a>(
        &self,
        _: &mut dyn Iterator<Item = &'a wgpu::Blas>,
        _: &mut dyn Iterator<Item = &'a wgpu::Tlas>,
    ) {
        panic!("the model traces no rays")
    }

    fn build_acceleration_structures<'a>(
        &self,
        _: &mut dyn Iterator<Item = &'a wgpu::BlasBuildEntry<'a>>,
        _: &mut dyn Iterator<Item = &'a wgpu::Tlas>,
    ) {
        panic!("the model traces no rays")
    }

    absent! {
        copy_buffer_to_texture(wgpu::TexelCopyBufferInfo<'_>, wgpu::TexelCopyTextureInfo<'_>, wgpu::Extent3d);
        copy_texture_to_buffer(wgpu::TexelCopyTextureInfo<'_>, wgpu::TexelCopyBufferInfo<'_>, wgpu::Extent3d);
        copy_texture_to_texture(wgpu::TexelCopyTextureInfo<'_>, wgpu::TexelCopyTextureInfo<'_>, wgpu::Extent3d);
        begin_render_pass(&wgpu::RenderPassDescriptor<'_>) -> DispatchRenderPass;
        clear_texture(&DispatchTexture, &wgpu::ImageSubresourceRange);
        write_timestamp(&DispatchQuerySet, u32);
        resolve_query_set(&DispatchQuerySet, u32, u32, &DispatchBuffer, u64);
    }

    by_version! { 30 => {} 31 => {
        absent! { begin_ray_tracing_pass(&wgpu::RayTracingPassDescriptor<'_>) -> DispatchRayTracingPass; }
    } }
}

#[derive(Debug)]
struct Pass {
    encoder: Encoder,
    program: Result<Arc<Program>>,
    groups: BTreeMap<u32, command::BindGroup>,
}

impl Pass {
    fn dispatch(&self, grid: Grid) {
        let (program, groups) = (self.program.clone(), self.groups.clone());
        lock(&self.encoder.0).push(Command::Dispatch { program, groups, grid });
    }
}

/// wgpu requires `Drop` of a pass, although there is nothing to end.
impl Drop for Pass {
    fn drop(&mut self) {}
}

impl ComputePassInterface for Pass {
    fn set_pipeline(&mut self, pipeline: &DispatchComputePipeline) {
        self.program = own(pipeline.as_custom::<Pipeline>()).0.clone();
    }

    fn set_bind_group(&mut self, index: u32, group: Option<&DispatchBindGroup>, offsets: &[u32]) {
        assert!(offsets.is_empty(), "the model has no dynamic offsets");
        let group = group.map(|group| own(group.as_custom::<BindGroup>()).0.clone());
        self.groups.insert(index, group.unwrap_or_default());
    }

    fn dispatch_workgroups(&mut self, x: u32, y: u32, z: u32) {
        self.dispatch(Grid::Direct([x, y, z]));
    }

    fn dispatch_workgroups_indirect(&mut self, buffer: &DispatchBuffer, offset: u64) {
        self.dispatch(Grid::Indirect(range_of(buffer, offset, Some(12))));
    }

    fn insert_debug_marker(&mut self, _: &str) {}

    fn push_debug_group(&mut self, _: &str) {}

    fn pop_debug_group(&mut self) {}

    fn transition_resources<'a>(
        &mut self,
        _: &mut dyn Iterator<Item = wgpu::BufferTransition<&'a DispatchBuffer>>,
        _: &mut dyn Iterator<Item = wgpu::TextureTransition<&'a DispatchTextureView>>,
    ) {
    }

    fn set_immediates(&mut self, _: u32, _: &[u8]) {
        panic!("the model has no immediates")
    }

    fn write_timestamp(&mut self, _: &DispatchQuerySet, _: u32) {
        panic!("the model has no clock")
    }

    fn begin_pipeline_statistics_query(&mut self, _: &DispatchQuerySet, _: u32) {
        panic!("the model has no queries")
    }

    fn end_pipeline_statistics_query(&mut self) {}
}
