//! Checks of what every kernel assumes of the device: that pinned floats round, and that a workgroup can broadcast.

use super::super::{Gpu, Input, wgpu};
use super::check::*;
use super::load::{load, race};
use super::trial::{Stop, Trial};
use crate::plan::{Dispatch, Spec};
use crate::types::Layout;
use crate::verify::probes::Chain;
use crate::{Result, reference};
use std::iter::repeat_n;

pub(super) fn checks() -> Vec<Check> {
    vec![
        fixed_tree("pinning", OWN, OWN).run(|t| Box::pin(pinning(t))),
        exact("broadcast", HARDWARE, BOTH).varies_by_device().run(|t| Box::pin(broadcast(t))),
    ]
}

async fn pinning(trial: &mut Trial) -> Result<(), Stop> {
    let residues = trial.floats.pinned_residues();
    trial.same("a pinned sum and product less their rounded values", &residues, &[0.0; 2])
}

/// One invocation hands a value to its whole workgroup, which has several subgroups. There are so many workgroups that
/// each inherits memory with an earlier one's value in it, so a read that comes too early shows.
async fn broadcast(trial: &mut Trial) -> Result<(), Stop> {
    let linked = Spec::of(&Chain)?.link(trial.gpu.context().platform())?;
    let shader = linked.broadcast_probe()?;
    let (workgroup, mut values) = (shader.geometry.workgroup as usize, load(trial));
    values.truncate((values.len() / workgroup).min(4096));
    // Every fourth workgroup leaves without writing.
    let seen = |(ticket, &x): (usize, &u32)| if ticket % 4 == 3 { [0; 2] } else { reference::reduce(Chain, &[x]) };
    let expected: Vec<_> = values.iter().enumerate().flat_map(|drawn| repeat_n(seen(drawn), workgroup)).collect();
    let (input, output) = (trial.gpu.upload(&values)?, trial.gpu.allocate(expected.len() as u64)?);
    let plan = trial.gpu.context().bind(|binder| {
        let source = binder.source(&Input::from(&input).raw, &linked)?;
        let view = binder.view("output", &output.raw, Layout::of::<[u32; 2]>()?)?;
        let planner = &mut binder.planner;
        let dispatch = Dispatch::new(&shader, source.len).read(&source, &planner.limits).write(view, &planner.limits);
        let dispatch = planner.with_protocol(dispatch, source.len.capacity, 0)?;
        planner.push(dispatch)
    })?;
    race(trial, &[(plan, output, expected)]).await
}

/// Adapters state only a range of subgroup sizes, and browsers may state none, so a shader is asked.
pub(super) async fn lanes(gpu: &Gpu) -> Result<u32> {
    if let Some(lanes) = gpu.context().platform().switches.emulated_lanes {
        return Ok(lanes);
    }
    let (device, output, label) = (gpu.device(), gpu.allocate::<u32>(1)?, Some("wgpu-reduce lanes"));
    let directive = if gpu.context().platform().is_browser { "enable subgroups;\n" } else { "" };
    let source = directive.to_owned() + include_str!("../../verify/wgsl/lanes.wgsl");
    gpu.submit_recorded(|encoder| {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: Some("main"),
            compilation_options: Default::default(),
            cache: None,
        });
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: output.buffer().as_entire_binding() }];
        let layout = &pipeline.get_bind_group_layout(0);
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes: None });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries }), &[]);
        pass.dispatch_workgroups(1, 1, 1);
    })?;
    Ok(gpu.read(output).await?[0])
}
