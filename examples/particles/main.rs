//! Particles: each frame compacts the live ones, finds their bounding box and draws them indirectly. Their number
//! never leaves the GPU on the way. Statistics reach the host a few frames late, without a stall.

use bytemuck::{Pod, Zeroable};
use std::collections::VecDeque;
use std::mem::offset_of;
use wgpu::BufferUsages as Usage;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu_reduce::op::{MinMax, Sum, Wgsl};
use wgpu_reduce::{Context, Element, Readback, Slice, Snapshot, Texture, blocking::Gpu, wgpu};

const PARTICLES: u32 = 20_000;
const FRAMES: u64 = 60;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Particle {
    position: [f32; 2],
    velocity: [f32; 2],
    /// In frames.
    life: f32,
    padding: f32,
}

impl Element for Particle {}

const PARTICLE: &str = "struct Particle { position: vec2<f32>, velocity: vec2<f32>, life: f32 }";
const IS_ALIVE: &str = "fn keep(particle: Particle) -> bool { return particle.life > 0.0; }";

/// One small buffer is the draw's arguments, the camera's uniform and the statistics.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Frame {
    /// Each live particle is a point.
    vertex_count: u32,
    instance_count: u32,
    first_vertex_and_instance: [u32; 2],
    /// The least x and y, then the greatest.
    bounds: [[f32; 2]; 2],
    /// The sum over the picture, to which each particle that is drawn adds 1.
    light: f32,
}

impl Element for Frame {}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // This stands in for the application's own device.
    let gpu = Gpu::open()?;
    let (device, queue) = (gpu.device(), gpu.queue());
    let create = |label, contents: &[u8], usage| {
        device.create_buffer_init(&BufferInitDescriptor { label: Some(label), contents, usage: Usage::STORAGE | usage })
    };
    let burst: Vec<Particle> = (0..PARTICLES).map(spawn).collect();
    let all = create("all", bytemuck::cast_slice(&burst), Usage::empty());
    let live = create("live", bytemuck::cast_slice(&burst), Usage::VERTEX);
    let first = Frame { instance_count: 1, ..Frame::zeroed() };
    let frame = create("frame", bytemuck::bytes_of(&first), Usage::INDIRECT | Usage::UNIFORM | Usage::COPY_SRC);
    let renderer = Renderer::new(device, &all, &frame);

    let context = Context::new(device);
    let count = Slice::<u32>::new(&frame).offset(offset_of!(Frame, vertex_count) as u64);
    let compact = context.select::<Particle>(Wgsl::new("is-alive", [PARTICLE, IS_ALIVE].concat())).compile()?;
    let compact = compact.bind(Slice::new(&all), Slice::new(&live), &count)?;
    // One field of each struct, and only as many as the select has just written.
    let positions = Slice::<[f32; 2]>::new(&live).stride(size_of::<Particle>() as u64).len_from(&count);
    let bounds = Slice::new(&frame).offset(offset_of!(Frame, bounds) as u64);
    let bound = context.reduce(MinMax).compile()?.bind(positions, bounds)?;
    let light = Slice::new(&frame).offset(offset_of!(Frame, light) as u64);
    let meter = context.reduce::<f32, _>(Sum).texture().compile()?.bind(Texture::new(&renderer.picture), light)?;
    let mut statistics = Readback::<Frame>::new(&context, Slice::new(&frame), 4)?;

    let (mut submissions, mut checked) = (VecDeque::new(), 0);
    for now in 0..FRAMES {
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        renderer.simulate(&mut pass);
        compact.record(&mut pass);
        bound.record(&mut pass);
        drop(pass);
        renderer.draw(&mut encoder, &live, &frame);
        meter.record(&mut encoder.begin_compute_pass(&Default::default()));
        statistics.record(&mut encoder);
        submissions.push_back(queue.submit([encoder.finish()]));

        // A window's swapchain would keep the host from running more than two frames ahead.
        if submissions.len() > 2 {
            device.poll(wgpu::PollType::Wait { submission_index: submissions.pop_front().flatten(), timeout: None })?;
        }
        while let Some(Snapshot { frame: then, values: got, .. }) = statistics.try_take()? {
            assert_eq!(got[0], expected(&burst, then), "frame {then}");
            checked += 1;
            if then % 10 == 0 {
                let Frame { vertex_count, bounds, .. } = got[0];
                println!("frame {now:2} hears of frame {then:2}: {vertex_count:5} alive within {bounds:?}");
            }
        }
    }
    assert!(checked >= FRAMES - 2, "only {checked} frames came back");
    println!("{checked} frames agree with the CPU");
    Ok(())
}

/// All numbers are multiples of 1/64, so that the CPU and the GPU move particles to the very same places.
fn spawn(number: u32) -> Particle {
    let [a, b, c, _] = number.wrapping_mul(0x9e37_79b9).to_be_bytes().map(f32::from);
    Particle { position: [0.0; 2], velocity: [(a - 128.0) / 64.0, b / 64.0], life: 1.0 + c / 4.0, padding: 0.0 }
}

fn expected(burst: &[Particle], frame: u64) -> Frame {
    let time = (frame + 1) as f32;
    let mut result = Frame { instance_count: 1, bounds: [[f32::INFINITY; 2], [-f32::INFINITY; 2]], ..Frame::zeroed() };
    for particle in burst.iter().filter(|particle| particle.life > time) {
        let [x, y] = [particle.velocity[0] * time, particle.velocity[1] * time - time * (time + 1.0) / 16.0];
        let [low, high] = result.bounds;
        result.bounds = [[low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]];
        result.vertex_count += 1;
        result.light += 1.0;
    }
    result
}

/// The application's own pipelines, which know nothing of the library.
struct Renderer {
    simulate: (wgpu::ComputePipeline, wgpu::BindGroup),
    draw: (wgpu::RenderPipeline, wgpu::BindGroup),
    picture: wgpu::Texture,
}

impl Renderer {
    fn new(device: &wgpu::Device, particles: &wgpu::Buffer, frame: &wgpu::Buffer) -> Self {
        let (label, format) = (Some("particles"), wgpu::TextureFormat::R16Float);
        let source = wgpu::ShaderSource::Wgsl([include_str!("particles.wgsl"), PARTICLE].concat().into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let simulate = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
        let blend = Some(wgpu::BlendState { color: add, alpha: add });
        let draw = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(wgpu::VertexBufferLayout {
                    array_stride: size_of::<Particle>() as u64,
                    step_mode: wgpu::VertexStepMode::Vertex,
                    attributes: &wgpu::vertex_attr_array![0 => Float32x2],
                })],
            },
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::PointList, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
            }),
            multiview_mask: None,
            cache: None,
        });
        let bind = |layout: wgpu::BindGroupLayout, binding, buffer: &wgpu::Buffer| {
            let entries = &[wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }];
            device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout: &layout, entries })
        };
        let particles = bind(simulate.get_bind_group_layout(0), 0, particles);
        let camera = bind(draw.get_bind_group_layout(0), 1, frame);
        let picture = device.create_texture(&wgpu::TextureDescriptor {
            label,
            size: wgpu::Extent3d { width: 256, height: 256, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        Self { simulate: (simulate, particles), draw: (draw, camera), picture }
    }

    fn simulate(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.simulate.0);
        pass.set_bind_group(0, &self.simulate.1, &[]);
        pass.dispatch_workgroups(PARTICLES.div_ceil(64), 1, 1);
    }

    fn draw(&self, encoder: &mut wgpu::CommandEncoder, live: &wgpu::Buffer, arguments: &wgpu::Buffer) {
        let (view, ops) = (&self.picture.create_view(&Default::default()), Default::default());
        let target = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(target)],
            ..Default::default()
        });
        pass.set_pipeline(&self.draw.0);
        pass.set_bind_group(0, &self.draw.1, &[]);
        pass.set_vertex_buffer(0, live.slice(..));
        pass.draw_indirect(arguments, 0);
    }
}
