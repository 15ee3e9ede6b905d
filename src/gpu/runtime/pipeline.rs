//! Turns a shader into a pipeline.

use super::errors::compiling;
use super::wgpu;
use crate::plan::Steps;
use crate::wgsl::{Binding, Resource, Shader, TextureType};
use crate::{Result, Scalar};

#[derive(Clone, Debug)]
pub(crate) struct Pipeline {
    pub pipeline: wgpu::ComputePipeline,
    /// Group 0, and group 1 if the operator has buffers of its own.
    pub layouts: Vec<wgpu::BindGroupLayout>,
}

fn buffer(ty: wgpu::BufferBindingType, least_bytes: u64) -> wgpu::BindingType {
    wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: wgpu::BufferSize::new(least_bytes) }
}

fn binding_type(binding: Binding) -> wgpu::BindingType {
    let storage = |read_only| buffer(wgpu::BufferBindingType::Storage { read_only }, 0);
    match binding {
        Binding::Scratch | Binding::Output | Binding::SecondOutput => storage(false),
        Binding::Resource(resource) if resource.is_uniform => {
            buffer(wgpu::BufferBindingType::Uniform, resource.least_bytes)
        }
        Binding::Resource(Resource { texture: Some(texture), .. }) => texture_type(texture),
        Binding::Words(_) | Binding::Vectors(_) | Binding::Table | Binding::Resource(_) => storage(true),
        // Depth is bound as a float too, which the GLSL backend needs.
        Binding::Texture { scalar, multisampled } => {
            texture_type(TextureType { scalar: Some(scalar), dimensions: 2, is_array: false, multisampled })
        }
    }
}

fn texture_type(TextureType { scalar, dimensions, is_array, multisampled }: TextureType) -> wgpu::BindingType {
    let sample_type = match scalar {
        None => wgpu::TextureSampleType::Depth,
        Some(Scalar::U32) => wgpu::TextureSampleType::Uint,
        Some(Scalar::I32) => wgpu::TextureSampleType::Sint,
        Some(_) => wgpu::TextureSampleType::Float { filterable: false },
    };
    let view_dimension = match dimensions {
        1 => wgpu::TextureViewDimension::D1,
        2 if is_array => wgpu::TextureViewDimension::D2Array,
        2 => wgpu::TextureViewDimension::D2,
        _ => wgpu::TextureViewDimension::D3,
    };
    wgpu::BindingType::Texture { sample_type, view_dimension, multisampled }
}

impl Pipeline {
    pub fn new(device: &wgpu::Device, shader: &Shader, cache: Option<&wgpu::PipelineCache>) -> Result<Self> {
        let label = format!("wgpu-reduce {}", shader.label);
        let label = Some(label.as_str());
        let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty,
            count: None,
        };
        let mut groups = [vec![entry(0, buffer(wgpu::BufferBindingType::Uniform, Steps::PARAMS_BYTES))], vec![]];
        for &binding in &shader.bindings {
            let (group, number) = binding.place();
            groups[group as usize].push(entry(number, binding_type(binding)));
        }
        compiling(device, &shader.label, || {
            let layouts: Vec<_> = (groups.iter().filter(|entries| !entries.is_empty()))
                .map(|entries| device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries }))
                .collect();
            let bind_group_layouts = &layouts.iter().map(Some).collect::<Vec<_>>();
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts,
                immediate_size: 0,
            });
            let source = wgpu::ShaderSource::Wgsl(shader.text.as_str().into());
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&layout),
                module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
                entry_point: Some("main"),
                compilation_options: wgpu::PipelineCompilationOptions {
                    // No kernel reads what it has not written, and where Metal needs zeros the shader writes them.
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache,
            });
            Ok(Self { pipeline, layouts })
        })
    }
}
