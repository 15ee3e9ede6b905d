//! What the adapter's memory allows: plain kernels that only read, or only copy.

use crate::failure::{Fault, same_bits};
use crate::inputs::Inputs;
use crate::timer::{Timer, unstable};
use crate::work::{Checked, Work};
use wgpu_reduce::wgpu;

/// A speed that the adapter's memory allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ceiling {
    /// Reading the input once.
    Read,
    /// Reading it once and writing it once.
    Copy,
}

/// How a kernel deals vectors to invocations. See tile.wgsl.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    invocations: u64,
    /// The vectors that each invocation loads: a multiple of 4, and far below the 65,535 iterations after which some
    /// versions of lavapipe end a loop.
    run: u64,
    /// Whether neighbouring invocations load neighbouring vectors. Otherwise each loads adjacent ones.
    striped: bool,
    /// Whether a vector is two u64 rather than four u32. Lavapipe pays for each component, whatever its width.
    wide: bool,
}

pub(crate) const fn walking(invocations: u64, run: u64) -> Layout {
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

impl Layout {
    fn tile(self) -> u64 {
        self.invocations * self.run
    }

    fn vector(self) -> &'static str {
        if self.wide { "vec2<u64>" } else { "vec4<u32>" }
    }

    fn describe(self) -> String {
        let order = if self.striped { "striped" } else { "adjacent" };
        format!("{} invocations × {} {order} {}", self.invocations, self.run, self.vector())
    }

    pub(crate) fn source(self, kind: Ceiling) -> String {
        let Self { invocations, run, striped, wide } = self;
        let xor = if wide { "u32(v.x ^ v.y) ^ u32((v.x ^ v.y) >> 32u)" } else { "v.x ^ v.y ^ v.z ^ v.w" };
        let prelude = format!(
            "const INVOCATIONS = {invocations}u; const RUN = {run}u; const STRIPED = {striped};
            fn xor_of_words(v: Vector) -> u32 {{ return {xor}; }}\n"
        );
        let kernel = if kind == Ceiling::Read { include_str!("read.wgsl") } else { include_str!("copy.wgsl") };
        // Not an `alias`, since naga makes invalid SPIR-V and HLSL of those.
        (prelude + include_str!("tile.wgsl") + kernel).replace("Vector", self.vector())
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

/// Every kernel of this kind that suits the device, checked.
pub(crate) fn all(inputs: &Inputs, kind: Ceiling, timer: &Timer) -> Result<Vec<Checked>, Fault> {
    let layouts = if kind == Ceiling::Read { READS } else { COPIES };
    let suitable = layouts.iter().filter(|layout| layout.suits(inputs.gpu.device()));
    suitable.map(|&layout| checked(inputs, kind, layout, &layout.source(kind), timer)).collect()
}

pub(crate) fn checked(
    inputs: &Inputs,
    kind: Ceiling,
    layout: Layout,
    source: &str,
    timer: &Timer,
) -> Result<Checked, Fault> {
    let (gpu, words) = (&inputs.gpu, inputs.words()?);
    let (output_per_tile, outputs, written) = match kind {
        Ceiling::Read => (layout.invocations, inputs.elements.div_ceil(4 * layout.tile()) * layout.invocations, 0),
        Ceiling::Copy => (4 * layout.tile(), inputs.elements, inputs.elements),
    };
    let output = gpu.allocate::<u32>(outputs.next_multiple_of(4))?.len(outputs);
    let (device, input) = (gpu.device(), (words.device.buffer(), 16 * layout.tile()));
    let pipeline = unstable(gpu).guarded(|| pipeline(device, source))?;
    let writing = |output| unstable(gpu).guarded(|| dispatches(device, &pipeline, [input, output]));
    let (mut work, dispatches) = writing((output.buffer(), 4 * output_per_tile))?;
    timer.time(&work, 1)?;
    match kind {
        Ceiling::Read => same_bits(&gpu.read(&output)?, &layout.sums(&words.host))?,
        Ceiling::Copy => same_bits(&gpu.read(&output)?, &words.host)?,
    }
    if kind == Ceiling::Read {
        // Given no room for its sums, the kernel does not store them, so that only the reads are timed.
        work = writing((output.buffer(), 0))?.0;
    }
    Ok(Checked { dispatches, kernel: Some(layout.describe()), ..Checked::new(work, inputs.elements, written) })
}

const LABEL: Option<&str> = Some("wgpu-reduce ceiling");

fn pipeline(device: &wgpu::Device, source: &str) -> wgpu::ComputePipeline {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: LABEL,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: LABEL, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}

/// A dispatch for each window that fits the limits. `buffers` are the input and the output, each with the
/// bytes of it that belong to one tile. Where those are none, one word is bound.
fn dispatches(
    device: &wgpu::Device,
    pipeline: &wgpu::ComputePipeline,
    buffers: [(&wgpu::Buffer, u64); 2],
) -> (Work, usize) {
    let (label, limits, pipeline) = (LABEL, device.limits(), pipeline.clone());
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
            let size = wgpu::BufferSize::new((window * tile_bytes).clamp(4, buffer.size() - offset));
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
