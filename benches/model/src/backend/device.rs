//! The device. It calls itself an NVIDIA card on Vulkan, since some crates keep their best kernels for those.

use super::buffer::Buffer;
use super::encoder::Encoder;
use super::objects::{BindGroup, Layout, Pipeline, Shader, error_of, own};
use super::wgpu::{self, custom::*};
use crate::Model;
use crate::compile::{PipelineSource, compile};
use std::pin::Pin;
use std::sync::Arc;

const NVIDIA: u32 = 0x10de;

#[derive(Debug)]
pub struct Device(pub Model);

impl DeviceInterface for Device {
    fn features(&self) -> wgpu::Features {
        wgpu::Features::SUBGROUP
    }

    fn limits(&self) -> wgpu::Limits {
        wgpu::Limits {
            max_compute_invocations_per_workgroup: 1024,
            max_compute_workgroup_size_x: 1024,
            max_compute_workgroup_storage_size: 48 << 10,
            max_storage_buffer_binding_size: 1 << 30,
            max_buffer_size: 1 << 32,
            max_sampled_textures_per_shader_stage: 0,
            ..wgpu::Limits::defaults()
        }
    }

    fn adapter_info(&self) -> wgpu::AdapterInfo {
        wgpu::AdapterInfo {
            name: "model of a GPU".into(),
            vendor: NVIDIA,
            subgroup_min_size: self.0.lanes as u32,
            subgroup_max_size: self.0.lanes as u32,
            ..wgpu::AdapterInfo::new(wgpu::DeviceType::DiscreteGpu, wgpu::Backend::Vulkan)
        }
    }

    fn create_shader_module(
        &self,
        descriptor: wgpu::ShaderModuleDescriptor<'_>,
        _: wgpu::ShaderRuntimeChecks,
    ) -> DispatchShaderModule {
        let wgpu::ShaderSource::Wgsl(source) = descriptor.source else { panic!("the model takes only WGSL") };
        DispatchShaderModule::custom(Shader(source.into_owned()))
    }

    fn create_compute_pipeline(&self, descriptor: &wgpu::ComputePipelineDescriptor<'_>) -> DispatchComputePipeline {
        let program = compile(&PipelineSource {
            label: descriptor.label.unwrap_or("shader"),
            source: &own(descriptor.module.as_custom::<Shader>()).0,
            entry_point: descriptor.entry_point,
            overrides: descriptor.compilation_options.constants,
            zeroes_workgroup_memory: descriptor.compilation_options.zero_initialize_workgroup_memory,
        });
        let program = program.map(Arc::new);
        self.0.noting_faults(program.clone());
        DispatchComputePipeline::custom(Pipeline(program))
    }

    fn create_bind_group_layout(&self, _: &wgpu::BindGroupLayoutDescriptor<'_>) -> DispatchBindGroupLayout {
        DispatchBindGroupLayout::custom(Layout)
    }

    fn create_pipeline_layout(&self, _: &wgpu::PipelineLayoutDescriptor<'_>) -> DispatchPipelineLayout {
        DispatchPipelineLayout::custom(Layout)
    }

    fn create_bind_group(&self, descriptor: &wgpu::BindGroupDescriptor<'_>) -> DispatchBindGroup {
        let range = |entry: &wgpu::BindGroupEntry<'_>| {
            let wgpu::BindingResource::Buffer(part) = &entry.resource else { panic!("the model binds only buffers") };
            (entry.binding, own(part.buffer.as_custom::<Buffer>()).range(part.offset, part.size.map(u64::from)))
        };
        DispatchBindGroup::custom(BindGroup(Arc::new(descriptor.entries.iter().map(range).collect())))
    }

    fn create_buffer(&self, descriptor: &wgpu::BufferDescriptor<'_>) -> DispatchBuffer {
        DispatchBuffer::custom(Buffer::new(&self.0, descriptor.size, descriptor.usage))
    }

    fn create_command_encoder(&self, _: &wgpu::CommandEncoderDescriptor<'_>) -> DispatchCommandEncoder {
        DispatchCommandEncoder::custom(Encoder::default())
    }

    fn push_error_scope(&self, _: wgpu::ErrorFilter) -> u32 {
        0
    }

    /// The innermost scope takes a fault, whatever its filter.
    fn pop_error_scope(&self, _: u32) -> Pin<Box<dyn PopErrorScopeFuture>> {
        Box::pin(std::future::ready(self.0.take_fault().map(error_of)))
    }

    fn poll(&self, _: wgpu::wgt::PollType<u64>) -> Result<wgpu::PollStatus, wgpu::PollError> {
        Ok(wgpu::PollStatus::QueueEmpty)
    }

    absent! {
        #[unsafe] create_shader_module_passthrough(&wgpu::ShaderModuleDescriptorPassthrough<'_>) -> DispatchShaderModule;
        #[unsafe] create_pipeline_cache(&wgpu::PipelineCacheDescriptor<'_>) -> DispatchPipelineCache;
        #[unsafe] start_graphics_debugger_capture();
        #[unsafe] stop_graphics_debugger_capture();
        create_render_pipeline(&wgpu::RenderPipelineDescriptor<'_>) -> DispatchRenderPipeline;
        create_mesh_pipeline(&wgpu::MeshPipelineDescriptor<'_>) -> DispatchRenderPipeline;
        create_texture(&wgpu::TextureDescriptor<'_>) -> DispatchTexture;
        create_external_texture(&wgpu::ExternalTextureDescriptor<'_>, &[&wgpu::TextureView]) -> DispatchExternalTexture;
        create_blas(&wgpu::CreateBlasDescriptor<'_>, wgpu::BlasGeometrySizeDescriptors) -> (Option<u64>, DispatchBlas);
        create_tlas(&wgpu::CreateTlasDescriptor<'_>) -> DispatchTlas;
        create_sampler(&wgpu::SamplerDescriptor<'_>) -> DispatchSampler;
        create_query_set(&wgpu::QuerySetDescriptor<'_>) -> DispatchQuerySet;
        create_render_bundle_encoder(&wgpu::RenderBundleEncoderDescriptor<'_>) -> DispatchRenderBundleEncoder;
        set_device_lost_callback(BoxDeviceLostCallback);
        on_uncaptured_error(Arc<dyn wgpu::UncapturedErrorHandler>);
        get_internal_counters() -> wgpu::InternalCounters;
        generate_allocator_report() -> Option<wgpu::AllocatorReport>;
        destroy();
    }

    by_version! { 30 => {} 31 => {
        absent! {
            is_surface_supported(&DispatchSurface) -> bool;
            queue() -> DispatchQueue;
            create_ray_tracing_pipeline(&wgpu::RayTracingPipelineDescriptor<'_>) -> DispatchRayTracingPipeline;
        }
    } }
}
