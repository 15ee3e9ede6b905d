//! What the shaders may assume of a wgpu device.

use super::{MAJOR, wgpu};
use crate::Profile;
use crate::config::platform::{F64, Limits, Platform};
use crate::config::table;

/// What a tuning knows its adapter by.
pub(crate) fn adapter_name(device: &wgpu::Device) -> String {
    let info = device.adapter_info();
    format!("{} [{}]", info.name, info.backend)
}

/// Whether the browser's WGSL has `subgroup_id` and `num_subgroups`, which the feature `subgroups` does not imply. wgpu
/// does not pass that language extension on.
#[cfg(all(target_arch = "wasm32", target_os = "unknown"))]
fn browser_numbers_subgroups() -> bool {
    use js_sys::{Function, Object, Reflect};
    let member = |owner: Object, name: &str| Reflect::get(&owner, &name.into()).ok().map(Object::from);
    let ask = |features: Object| {
        let has = Function::from(Reflect::get(&features, &"has".into()).ok()?);
        has.call1(&features, &"subgroup_id".into()).ok()?.as_bool()
    };
    ["navigator", "gpu", "wgslLanguageFeatures"].into_iter().try_fold(js_sys::global(), member).and_then(ask)
        == Some(true)
}

#[cfg(not(all(target_arch = "wasm32", target_os = "unknown")))]
fn browser_numbers_subgroups() -> bool {
    false
}

pub(crate) fn platform_of(device: &wgpu::Device) -> Platform {
    let (info, features, limits) = (device.adapter_info(), device.features(), device.limits());
    let is_software = info.device_type == wgpu::DeviceType::Cpu;
    let is_browser = info.backend == wgpu::Backend::BrowserWebGpu;
    Platform {
        profile: if is_software { Profile::Software } else { Profile::Hardware },
        subgroups: features.contains(wgpu::Features::SUBGROUP),
        guesses_subgroup_id: info.backend == wgpu::Backend::Dx12 || is_browser && !browser_numbers_subgroups(),
        caches_atomic_loads: matches!(info.backend, wgpu::Backend::Dx12 | wgpu::Backend::Gl),
        // Nothing names the compiler, but only DXC has subgroups.
        may_use_fxc: info.backend == wgpu::Backend::Dx12 && !features.contains(wgpu::Features::SUBGROUP),
        clears_workgroup_memory: info.backend == wgpu::Backend::Metal,
        f64: match features.contains(wgpu::Features::SHADER_F64 | wgpu::Features::SHADER_INT64) {
            true if MAJOR >= 31 => F64::Enabled,
            true => F64::Implicit,
            false => F64::Absent,
        },
        has_u64: features.contains(wgpu::Features::SHADER_INT64),
        has_f16: features.contains(wgpu::Features::SHADER_F16),
        is_browser,
        is_software,
        cuts_loops: table::cuts_loops(&info.name, &info.driver_info, is_software),
        own_longest_leaf: table::longest_leaf(&info.name).filter(|_| info.backend != wgpu::Backend::Dx12),
        limits: Limits {
            invocations: limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x),
            workgroup_bytes: limits.max_compute_workgroup_storage_size,
            granted_workgroup_bytes: limits.max_compute_workgroup_storage_size,
            workgroups: limits.max_compute_workgroups_per_dimension,
            storage_buffers: limits.max_storage_buffers_per_shader_stage,
            binding_bytes: limits.max_storage_buffer_binding_size,
            buffer_bytes: limits.max_buffer_size,
            alignment: limits
                .min_storage_buffer_offset_alignment
                .max(limits.min_uniform_buffer_offset_alignment)
                .into(),
        },
        ..Platform::typical()
    }
}
