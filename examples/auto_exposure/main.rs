//! Auto-exposure: renders an HDR scene, meters it straight from the texture, and tone-maps it, all in one
//! submission and with no readback.
//!
//! It writes a PNG to the path given, or else to the temporary directory.

use std::error::Error;
use std::path::PathBuf;
use wgpu_reduce::op::{Map, Mean, Then, Wgsl};
use wgpu_reduce::wgpu::{self, TextureFormat as Format, TextureUsages as Usage};
use wgpu_reduce::{Context, Slice, Texture, blocking::Gpu, f16};

/// Three views of this size lie side by side, and each is metered alone.
const PANEL: [u32; 2] = [256, 192];
const WIDTH: u32 = 3 * PANEL[0];

const LOG_LUMINANCE: &str = "fn map(color: vec3<f32>) -> f32 {
    return log2(max(dot(color, vec3(0.2126, 0.7152, 0.0722)), 1e-6));
}";
/// Brings the geometric mean of the luminance to 0.25.
const EXPOSURE: &str = "fn then(mean: f32) -> f32 { return 0.25 / exp2(mean); }";

fn main() -> Result<(), Box<dyn Error>> {
    // This stands in for the application's own device.
    let gpu = Gpu::open()?;
    let device = gpu.device();
    let hdr = create_target(device, Format::Rgba16Float, PANEL[1]);
    let screen = create_target(device, Format::Rgba8UnormSrgb, 2 * PANEL[1]);
    let exposures = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("exposures"),
        size: 16,
        usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_SRC,
        mapped_at_creation: false,
    });

    // At start-up: compile.
    let mean_log = Map::<f32, _>::new(Wgsl::new("log-luminance", LOG_LUMINANCE), Mean);
    let exposure = Then::<f32, _>::new(Wgsl::new("exposure", EXPOSURE), mean_log);
    let meter = Context::new(device).reduce::<[f32; 3], _>(exposure).texture().compile()?;

    // On each resize: bind.
    let mut plans = Vec::new();
    for view in 0..3 {
        let rect = Texture::new(&hdr).rect([view * PANEL[0], 0], PANEL);
        plans.push(meter.bind(rect, Slice::new(&exposures).offset(4 * u64::from(view)))?);
    }

    let scene = create_pipeline(device, "scene", hdr.format());
    let tone_map = create_pipeline(device, "tone_map", screen.format());
    let hdr_view = hdr.create_view(&Default::default());
    let inputs = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("tone_map"),
        layout: &tone_map.get_bind_group_layout(0),
        entries: &[
            wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&hdr_view) },
            wgpu::BindGroupEntry { binding: 1, resource: exposures.as_entire_binding() },
        ],
    });

    // Each frame: record.
    let mut encoder = device.create_command_encoder(&Default::default());
    cover(&mut encoder, &hdr, &scene, None);
    let mut pass = encoder.begin_compute_pass(&Default::default());
    plans.iter().for_each(|plan| plan.record(&mut pass));
    drop(pass);
    cover(&mut encoder, &screen, &tone_map, Some(&inputs));
    gpu.queue().submit([encoder.finish()]);

    // The frame is done. The rest checks it and saves it.
    let pixels = download::<[u8; 4]>(&gpu, &screen)?;
    check(&gpu.read(Slice::new(&exposures).len(3))?, &download(&gpu, &hdr)?, &pixels);
    let path = std::env::args_os().nth(1).map_or_else(|| std::env::temp_dir().join("auto-exposure.png"), PathBuf::from);
    let file = std::fs::File::create(&path).map_err(|error| format!("cannot create {}: {error}", path.display()))?;
    let mut png = png::Encoder::new(file, screen.width(), screen.height());
    png.set_color(png::ColorType::Rgba);
    png.set_compression(png::Compression::Best);
    png.write_header()?.write_image_data(pixels.as_flattened())?;
    println!("wrote {}", path.display());
    Ok(())
}

fn create_target(device: &wgpu::Device, format: Format, height: u32) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: WIDTH, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING | Usage::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

fn create_pipeline(device: &wgpu::Device, fragment: &str, format: Format) -> wgpu::RenderPipeline {
    let panel = format!("const PANEL = vec2<u32>({}, {});", PANEL[0], PANEL[1]);
    let source = [include_str!("scene.wgsl"), include_str!("tone_map.wgsl"), &panel].concat();
    let (label, source) = (Some(fragment), wgpu::ShaderSource::Wgsl(source.into()));
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(fragment),
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}

/// Draws one triangle over all of `target`.
fn cover(
    encoder: &mut wgpu::CommandEncoder,
    target: &wgpu::Texture,
    pipeline: &wgpu::RenderPipeline,
    inputs: Option<&wgpu::BindGroup>,
) {
    let (view, ops) = (&target.create_view(&Default::default()), Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops,
        })],
        ..Default::default()
    });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, inputs, &[]);
    pass.draw(0..3, 0..1);
}

fn download<T: wgpu_reduce::Element + bytemuck::Pod>(
    gpu: &Gpu,
    texture: &wgpu::Texture,
) -> wgpu_reduce::Result<Vec<T>> {
    let texels = gpu.allocate::<T>((WIDTH * texture.height()).into())?;
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(WIDTH * size_of::<T>() as u32), ..Default::default() };
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let target = wgpu::TexelCopyBufferInfo { buffer: texels.buffer(), layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size());
    gpu.queue().submit([encoder.finish()]);
    gpu.read(texels)
}

/// The mean of `value` over one view of an image as high as a view.
fn mean<T>(image: &[T], view: usize, value: impl Fn(&T) -> f64) -> f64 {
    image.chunks(PANEL[0] as usize).skip(view).step_by(3).flatten().map(value).sum::<f64>() / (image.len() / 3) as f64
}

fn check(exposures: &[f32], hdr: &[[f16; 4]], screen: &[[u8; 4]]) {
    let luminance = |[r, g, b, _]: &[f16; 4]| 0.2126 * r.to_f64() + 0.7152 * g.to_f64() + 0.0722 * b.to_f64();
    for (view, name) in ["night", "sunset", "noon"].into_iter().enumerate() {
        let exposure = f64::from(exposures[view]);
        let expected = 0.25 / mean(hdr, view, |color| luminance(color).max(1e-6).log2()).exp2();
        assert!((exposure / expected - 1.0).abs() < 1e-3, "{name}: the exposure is {exposure}, not {expected}");
        let [fixed, metered] = [screen, &screen[hdr.len()..]].map(|row| mean(&row[..hdr.len()], view, |p| p[1].into()));
        assert!((100.0..160.0).contains(&metered), "{name}: the picture's mean level is {metered}");
        println!("{name:6}  exposure {exposure:7.3}  mean level {fixed:3.0} when fixed, {metered:3.0} when metered");
    }
}
