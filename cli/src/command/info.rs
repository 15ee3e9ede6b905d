//! `info`: the adapters, their limits, and what would be chosen on each.

use crate::device::describe;
use crate::failure::Result;
use crate::output;
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::{Kernel, Profile, ScanAlgorithm};

pub fn run() -> Result<()> {
    let adapters = Gpu::adapters()?;
    let default = match Gpu::open() {
        Ok(gpu) => Some(gpu.device().adapter_info()),
        Err(error) if adapters.is_empty() => return Err(error.into()),
        Err(error) => {
            output::note(&format!("note: there is no default adapter: {error}"));
            None
        }
    };
    for adapter in adapters {
        let info = adapter.get_info();
        let mark = if default.as_ref() == Some(&info) { " (default)" } else { "" };
        output::print(&format!("{}{mark}", describe(&info)))?;
        let driver = ("driver", format!("{} {}", info.driver, info.driver_info).trim().into());
        let facts =
            Gpu::open_adapter(&adapter).map_or_else(|error| vec![("unusable", error.to_string())], |gpu| facts(&gpu));
        for (name, fact) in [driver].into_iter().chain(facts) {
            output::print(&format!("  {name:<18}{fact}"))?;
        }
    }
    Ok(())
}

fn facts(gpu: &Gpu) -> Vec<(&'static str, String)> {
    let (context, info, limits) = (gpu.context(), gpu.device().adapter_info(), gpu.device().limits());
    let subgroups = match (context.has_subgroups(), info.subgroup_min_size, info.subgroup_max_size) {
        (false, ..) => "none; workgroup memory is used".into(),
        (true, least, most) if least == most => format!("{most} lanes"),
        (true, least, most) => format!("{least} to {most} lanes"),
    };
    let f64 = if context.has_f64() { "native" } else { "none; sums, means and extremes are emulated" };
    let fixed = ScanAlgorithm::ReduceThenScan;
    let scan = match context.profile() {
        Profile::Hardware => {
            format!("{} for short operators that are exact or built in, else {fixed}", ScanAlgorithm::LookBack)
        }
        _ => fixed.to_string(),
    };
    vec![
        ("profile", context.profile().to_string()),
        ("kernel", Kernel::default().to_string()),
        ("scan", scan),
        ("subgroups", subgroups),
        ("f64", f64.into()),
        ("invocations", format!("{} a workgroup", limits.max_compute_invocations_per_workgroup)),
        ("workgroup memory", format!("{} bytes", limits.max_compute_workgroup_storage_size)),
        ("workgroups", format!("{} a dimension", limits.max_compute_workgroups_per_dimension)),
        ("storage buffers", limits.max_storage_buffers_per_shader_stage.to_string()),
        ("largest binding", format!("{} bytes", limits.max_storage_buffer_binding_size)),
        ("largest buffer", format!("{} bytes", limits.max_buffer_size)),
    ]
}
