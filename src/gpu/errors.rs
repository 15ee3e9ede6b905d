//! Keeps wgpu's errors from its panic handler.

use super::wgpu;
use crate::{Error, Result};
use std::task::{Context, Poll, Waker};

/// Runs `work`, and returns the first error that wgpu raised during it.
///
/// A browser reports only later, and this layer may not wait. There the error is dropped: the objects are
/// invalid, and the host layer finds that their work did not run.
pub(super) fn guarded<R>(device: &wgpu::Device, work: impl FnOnce() -> Result<R>) -> Result<R> {
    match scoped(device, work) {
        (result, None) => result,
        (_, Some(error @ wgpu::Error::OutOfMemory { .. })) => Err(Error::OutOfMemory(one_line(&error))),
        (_, Some(error)) if is_lost(device) => Err(Error::DeviceLost(one_line(&error))),
        (_, Some(error)) => Err(Error::Device(one_line(&error))),
    }
}

fn scoped<R>(device: &wgpu::Device, work: impl FnOnce() -> R) -> (R, Option<wgpu::Error>) {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Internal, Validation, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let result = work();
    let mut first = None;
    // Innermost first: a failed allocation also causes validation errors, which say less.
    for scope in scopes.into_iter().rev() {
        if let Poll::Ready(error) = std::pin::pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
            first = first.or(error);
        }
    }
    (result, first)
}

/// A lost device hands out invalid objects without a word, and their use then looks like the caller's mistake.
/// The callback that would tell is the application's to set.
fn is_lost(device: &wgpu::Device) -> bool {
    let (label, usage) = (Some("wgpu-reduce probe"), wgpu::BufferUsages::MAP_WRITE);
    let probe = wgpu::BufferDescriptor { label, size: 4, usage, mapped_at_creation: true };
    matches!(scoped(device, || device.create_buffer(&probe).get_mapped_range_mut(..).is_err()), (true, None))
}

pub(super) fn one_line(error: &dyn std::fmt::Display) -> String {
    error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

// wgpu 30 describes textures differently.
#[cfg(all(test, not(feature = "wgpu-30")))]
mod tests {
    use super::super::blocking::Gpu;
    use super::*;

    #[test]
    fn an_allocation_that_fails_is_out_of_memory_and_spares_the_device() {
        let gpu = Gpu::open().unwrap();
        let limits = gpu.device().limits();
        // Within the limits, yet hundreds of gigabytes at the least.
        let side = limits.max_texture_dimension_2d;
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: limits.max_texture_array_layers },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba32Float,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        // The view of a failed texture is a validation error, which must not hide the cause.
        let create = || Ok(gpu.device().create_texture(&descriptor).create_view(&Default::default()));
        let error = guarded(gpu.device(), create).err();
        assert!(matches!(error, Some(Error::OutOfMemory(_))), "{error:?}");
        assert_eq!(gpu.read(gpu.upload(&[7u32]).unwrap()), Ok(vec![7]));
    }
}
