//! Shaders, pipelines, layouts, bind groups and command buffers: the objects that are only data.

use super::wgpu::{self, custom::*};
use crate::command::{self, Command};
use crate::fault::Result;
use crate::program::Program;
use std::pin::Pin;
use std::sync::Arc;

/// A layout of either kind. The shader says all that the model needs.
#[derive(Debug)]
pub struct Layout;
impl BindGroupLayoutInterface for Layout {}
impl PipelineLayoutInterface for Layout {}

#[derive(Debug)]
pub struct BindGroup(pub command::BindGroup);
impl BindGroupInterface for BindGroup {}

#[derive(Debug)]
pub struct CommandBuffer(pub Vec<Command>);
impl CommandBufferInterface for CommandBuffer {}

#[derive(Debug)]
pub struct Shader(pub String);
impl ShaderModuleInterface for Shader {
    absent! { get_compilation_info() -> Pin<Box<dyn ShaderCompilationInfoFuture>>; }
}

#[derive(Debug)]
pub struct Pipeline(pub Result<Arc<Program>>);
impl ComputePipelineInterface for Pipeline {
    fn get_bind_group_layout(&self, _: u32) -> DispatchBindGroupLayout {
        DispatchBindGroupLayout::custom(Layout)
    }

    by_version! { 30 => {} 31 => { absent! { get_subgroup_size() -> Option<u32>; } } }
}

/// The model's own object behind one of wgpu's.
pub fn own<T>(object: Option<&T>) -> &T {
    object.expect("an object of another device was given to the model")
}

pub fn error_of(fault: crate::Fault) -> wgpu::Error {
    wgpu::Error::Validation { description: fault.to_string(), source: Box::new(fault) }
}
