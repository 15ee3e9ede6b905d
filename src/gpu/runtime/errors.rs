//! Keeps wgpu's errors from its panic handler.

use super::wgpu;
use crate::{Error, Result};
use std::task::{Context, Poll, Waker};

/// Runs `work`, and returns the first error that wgpu raised during it.
///
/// A browser reports only later, and this layer may not wait. There the error is dropped: the objects are
/// invalid, and the host layer finds that their work did not run.
pub(crate) fn guarded<R>(device: &wgpu::Device, work: impl FnOnce() -> Result<R>) -> Result<R> {
    let (result, error) = scoped(device, work);
    error.map_or(result, |error| Err(classified(device, &error)))
}

/// As [`guarded`], for work that creates the pipeline of the shader called `label`.
pub(crate) fn compiling<R>(device: &wgpu::Device, label: &str, work: impl FnOnce() -> Result<R>) -> Result<R> {
    match scoped(device, work) {
        (result, None) => result,
        // wgpu has validated the shader by then, and passes on what the backend's compiler said.
        (_, Some(error @ wgpu::Error::Internal { .. })) if !is_lost(device) => {
            Err(rejection(label, &error.to_string()))
        }
        (_, Some(error)) => Err(classified(device, &error)),
    }
}

fn classified(device: &wgpu::Device, error: &wgpu::Error) -> Error {
    match error {
        wgpu::Error::OutOfMemory { .. } => Error::OutOfMemory(one_line(error)),
        _ if is_lost(device) => Error::DeviceLost(one_line(error)),
        _ => Error::Device(one_line(error)),
    }
}

/// A compiler's log may hold pages of warnings before its first error.
fn rejection(label: &str, log: &str) -> Error {
    let diagnostic = |line: &str| line.find(": error").map(|at| line[at + 2..].to_owned());
    let last_line = || log.lines().rfind(|line| line.contains(char::is_alphanumeric)).unwrap_or_default().to_owned();
    let first = one_line(&log.lines().find_map(diagnostic).unwrap_or_else(last_line));
    let remedy = match log.contains("FXC") {
        true if first.contains("X3500") || first.contains("X3511") => {
            "FXC cannot store by a run-time index into a vector or a struct's array, so fill a local array, or use DXC \
             through the feature `static-dxc`"
        }
        true => "use DXC in place of FXC, through the feature `static-dxc` or `dxcompiler.dll`",
        false => "update the driver, choose another backend, or simplify the operator",
    };
    Error::Compiler(format!("the backend's shader compiler rejected the {label}; {remedy} ({first})"))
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
pub(crate) fn is_lost(device: &wgpu::Device) -> bool {
    let (label, usage) = (Some("wgpu-reduce probe"), wgpu::BufferUsages::MAP_WRITE);
    let probe = wgpu::BufferDescriptor { label, size: 4, usage, mapped_at_creation: true };
    matches!(scoped(device, || device.create_buffer(&probe).get_mapped_range_mut(..).is_err()), (true, None))
}

pub(crate) fn one_line(error: &dyn std::fmt::Display) -> String {
    error.to_string().replace(char::is_control, " ").split_whitespace().collect::<Vec<_>>().join(" ")
}

// wgpu 30 describes textures differently.
#[cfg(all(test, not(feature = "wgpu-30")))]
mod tests {
    use super::super::blocking::Gpu;
    use super::*;

    #[test]
    fn a_rejected_shader_is_reported_with_the_first_error_alone() {
        let fxc = "Internal Error\n\nCaused by:\n  In Device::create_compute_pipeline\n    Internal error: FXC D3DCompile \
                   error (Unspecified error (0x80004005)): C:\\scan(7,1-9): warning X3571: pow\n\
                   C:\\scan(9,5-20): error X3663: thread sync\nC:\\scan(12,1): error X3000: syntax\n\0";
        let message = rejection("scan of sum", fxc).to_string();
        assert!(message.contains("rejected the scan of sum") && message.contains("static-dxc"), "{message}");
        assert!(message.ends_with("(error X3663: thread sync)"), "{message}");
        assert!(rejection("scan", &fxc.replace("X3663", "X3511")).to_string().contains("fill a local array"));
        let message = rejection("scan", "Caused by:\n  Internal error: MSL: Validation\0\n\0").to_string();
        assert!(message.ends_with("operator (Internal error: MSL: Validation)"), "{message}");
    }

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
