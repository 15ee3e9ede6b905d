use wgpu_reduce::wgpu::{self, util::DeviceExt};
use wgpu_reduce_model::{Counts, Fault, Lanes, Model, Order};

/// A kernel over `input` and `output`, whose body sees its global index `i` and its local index `local`.
pub struct Kernel<'a> {
    pub declarations: &'a str,
    pub body: &'a str,
    pub element: &'a str,
    pub invocations: u32,
    pub workgroups: u32,
    /// Of each buffer. The input's count up from 0.
    pub words: u32,
    pub lanes: Lanes,
    pub order: Order,
    pub zeroes: bool,
}

pub const KERNEL: Kernel = Kernel {
    declarations: "",
    body: "",
    element: "u32",
    invocations: 64,
    workgroups: 1,
    words: 64,
    lanes: Lanes::Narrow,
    order: Order::Forward,
    zeroes: false,
};

impl Kernel<'_> {
    pub fn run(&self) -> Result<(Vec<u32>, Counts), Fault> {
        let Self { declarations, body, element, invocations, .. } = self;
        let source = format!(
            "@group(0) @binding(0) var<storage> input: array<{element}>;
            @group(0) @binding(1) var<storage, read_write> output: array<{element}>;
            {declarations}
            @compute @workgroup_size({invocations})
            fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) local: u32) {{
                let i = id.x;
                {body}
            }}"
        );
        let model = Model::new(self.lanes, self.order);
        let (device, queue) = wgpu_reduce_model::wgpu_31::open(&model);
        let buffers = [(0..self.words).collect(), vec![0; self.words as usize]].map(|words: Vec<u32>| {
            let (contents, usage) = (bytemuck::cast_slice(&words), wgpu::BufferUsages::STORAGE);
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        });
        let (_, steps) = model.count(|| {
            let source = wgpu::ShaderSource::Wgsl(source.into());
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("test"),
                layout: None,
                module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: self.zeroes,
                    ..Default::default()
                },
                cache: None,
            });
            let entry =
                |binding| wgpu::BindGroupEntry { binding, resource: buffers[binding as usize].as_entire_binding() };
            let (layout, entries) = (&pipeline.get_bind_group_layout(0), &[entry(0), entry(1)]);
            let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
            let mut encoder = device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(self.workgroups, 1, 1);
            drop(pass);
            queue.submit([encoder.finish()]);
        })?;
        buffers[1].map_async(wgpu::MapMode::Read, .., |_| {});
        Ok((bytemuck::pod_collect_to_vec(&buffers[1].get_mapped_range(..).unwrap()), Counts::of(&steps)))
    }

    pub fn counts(&self) -> Counts {
        self.run().unwrap().1
    }

    pub fn output(&self) -> Vec<u32> {
        self.run().unwrap().0
    }
}
