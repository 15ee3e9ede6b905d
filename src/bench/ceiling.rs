//! What the adapter's memory allows: plain kernels that only read, or only copy.

use super::check::same_bits;
use super::job::Job;
use super::timer::{Timer, Work};
use super::{Ceiling, Fault, Inputs};
use crate::op::Overrides;
use crate::shader::modules::Request;
use crate::wgpu;
use std::time::Duration;

/// How a kernel deals vectors to invocations. See shaders/bench/ceilings.wgsl.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    invocations: u64,
    /// Far below the 65,535 iterations after which some versions of lavapipe end a loop.
    run: u64,
    striped: bool,
    /// Whether a vector is two u64 rather than four u32.
    wide: bool,
}

pub(super) const fn walking(invocations: u64, run: u64) -> Layout {
    Layout { invocations, run, striped: false, wide: false }
}

const fn striped(invocations: u64, run: u64) -> Layout {
    Layout { invocations, run, striped: true, wide: false }
}

const fn wide(layout: Layout) -> Layout {
    Layout { wide: true, ..layout }
}

const READS: &[Layout] = &[
    walking(32, 256),
    walking(16, 1024),
    wide(walking(32, 256)),
    wide(walking(32, 64)),
    striped(256, 16),
    striped(128, 64),
];
const COPIES: &[Layout] = &[
    walking(32, 256),
    striped(8, 1024),
    wide(walking(32, 256)),
    wide(striped(8, 1024)),
    striped(256, 4),
    striped(128, 16),
];

/// A short trial can be wrong about the winner, so this many go on to be timed in full.
const FINALISTS: usize = 3;
const TRIALS: usize = 4;
/// A kernel this many times slower than the leader drops out.
const HOPELESS: u32 = 3;

impl Layout {
    fn tile(self) -> u64 {
        self.invocations * self.run
    }

    fn describe(self) -> String {
        let order = if self.striped { "striped" } else { "adjacent" };
        let vector = if self.wide { "vec2<u64>" } else { "vec4<u32>" };
        format!("{} invocations × {} {order} {vector}", self.invocations, self.run)
    }

    pub(super) fn source(self, kind: Ceiling) -> crate::Result<String> {
        let overrides = Overrides::default().with("INVOCATIONS", self.invocations as u32).with("RUN", self.run as u32);
        let overrides = overrides.with("STRIPED", self.striped).with("WIDE", self.wide);
        let roots = &[(if kind == Ceiling::Read { "read_all" } else { "copy_all" }, "main")];
        Ok(Request { module: "bench::ceilings", roots, overrides, ..Request::default() }.resolve()?.text)
    }

    fn suits(self, device: &wgpu::Device) -> bool {
        self.invocations <= device.limits().max_compute_invocations_per_workgroup.into()
            && 16 * self.tile() <= device.limits().max_storage_buffer_binding_size
            && (!self.wide || device.features().contains(wgpu::Features::SHADER_INT64))
    }

    /// What the read kernel must write.
    fn sums(self, words: &[u32]) -> Vec<u32> {
        let (invocations, run) = (self.invocations as usize, self.run as usize);
        let mut all = Vec::new();
        for tile in words.chunks(4 * invocations * run) {
            let mut sums = vec![0u32; invocations];
            for (index, vector) in tile.chunks(4).enumerate() {
                let sum = &mut sums[if self.striped { index % invocations } else { index / run }];
                *sum = vector.iter().fold(*sum, |sum, &word| sum ^ word);
            }
            all.extend(sums);
        }
        all
    }
}

/// Checks every kernel of this kind, and returns the fastest few in order.
pub(super) fn finalists(inputs: &Inputs, kind: Ceiling, timer: &Timer) -> Result<Vec<Job>, Fault> {
    let layouts = if kind == Ceiling::Read { READS } else { COPIES };
    let mut field = Vec::new();
    for &layout in layouts.iter().filter(|layout| layout.suits(inputs.gpu.device())) {
        field.push((Duration::MAX, checked(inputs, kind, layout, &layout.source(kind)?, timer)?));
    }
    for _ in 0..TRIALS {
        for (best, job) in &mut field {
            *best = timer.time(&job.work, 1)?.wall.min(*best);
        }
        field.sort_by_key(|(best, _)| *best);
        let leader = field[0].0;
        field.retain(|(best, _)| *best <= HOPELESS * leader);
    }
    Ok(field.into_iter().take(FINALISTS).map(|(_, job)| job).collect())
}

pub(super) fn checked(
    inputs: &Inputs,
    kind: Ceiling,
    layout: Layout,
    source: &str,
    timer: &Timer,
) -> Result<Job, Fault> {
    let (gpu, words) = (&inputs.gpu, inputs.words()?);
    let (output_per_tile, outputs, written) = match kind {
        Ceiling::Read => (layout.invocations, inputs.elements.div_ceil(4 * layout.tile()) * layout.invocations, 0),
        Ceiling::Copy => (4 * layout.tile(), inputs.elements, inputs.elements),
    };
    let output = gpu.allocate::<u32>(outputs)?;
    let buffers = [(words.device.buffer(), 16 * layout.tile()), (output.buffer(), 4 * output_per_tile)];
    let (work, dispatches) = gpu.0.guarded(|| dispatches(gpu.device(), source, buffers))?;
    timer.time(&work, 1)?;
    match kind {
        Ceiling::Read => same_bits(&gpu.read(&output)?, &layout.sums(&words.host))?,
        Ceiling::Copy => same_bits(&gpu.read(&output)?, &words.host)?,
    }
    Ok(Job { dispatches, kernel: Some(layout.describe()), ..Job::new(work, inputs.elements, written) })
}

/// A dispatch for each window that fits the limits. `buffers` are the input and the output, each with the
/// bytes of it that belong to one tile.
fn dispatches(device: &wgpu::Device, source: &str, buffers: [(&wgpu::Buffer, u64); 2]) -> (Work, usize) {
    let (label, limits) = (Some("wgpu-reduce ceiling"), device.limits());
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let (input, tile_bytes) = buffers[0];
    let tiles = input.size().div_ceil(tile_bytes);
    let most =
        (limits.max_storage_buffer_binding_size / tile_bytes).min(limits.max_compute_workgroups_per_dimension.into());
    // A power of two keeps every window's offset aligned.
    let window = 1 << most.max(1).ilog2();
    let bind = |first: u64| {
        let entries = [0, 1].map(|binding| {
            let (buffer, tile_bytes) = buffers[binding as usize];
            let offset = first * tile_bytes;
            let size = wgpu::BufferSize::new((window * tile_bytes).min(buffer.size() - offset));
            let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size });
            wgpu::BindGroupEntry { binding, resource }
        });
        let layout = &pipeline.get_bind_group_layout(0);
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries: &entries });
        (bind_group, window.min(tiles - first) as u32)
    };
    let windows: Vec<(wgpu::BindGroup, u32)> = (0..tiles).step_by(window as usize).map(bind).collect();
    let count = windows.len();
    let work = Work::Gpu(Box::new(move |pass| {
        pass.set_pipeline(&pipeline);
        for (bind_group, workgroups) in &windows {
            pass.set_bind_group(0, bind_group, &[]);
            pass.dispatch_workgroups(*workgroups, 1, 1);
        }
    }));
    (work, count)
}
