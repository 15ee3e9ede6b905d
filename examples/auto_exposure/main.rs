//! Auto-exposure: renders an HDR scene, takes a percentile of its luminance straight from the texture, and tone-maps
//! it by that, all in one submission and with no readback.
//!
//! It writes a PNG to the path given, or else to the temporary directory.

use std::error::Error;
use std::path::PathBuf;
use wgpu_reduce::quantile::Rounded;
use wgpu_reduce::wgpu::{self, TextureFormat as Format, TextureUsages as Usage};
use wgpu_reduce::{Context, Slice, Texture, blocking::Gpu, f16};

/// Three views of this size lie side by side, and each is metered alone.
const PANEL: [u32; 2] = [256, 192];
const WIDTH: u32 = 3 * PANEL[0];

/// The 90th percentile. Unlike a mean or a maximum, it is the same however bright the sun's disc is.
const HIGHLIGHT: f64 = 0.9;
/// Where the scene leaves its luminance.
const ALPHA: u32 = 3;

fn main() -> Result<(), Box<dyn Error>> {
    // This stands in for the application's own device.
    let gpu = Gpu::open()?;
    let device = gpu.device();
    let hdr = create_target(device, Format::Rgba16Float, PANEL[1]);
    let screen = create_target(device, Format::Rgba8UnormSrgb, 2 * PANEL[1]);
    let highlights = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("highlights"),
        size: 16,
        usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_SRC,
        mapped_at_creation: false,
    });

    // At start-up: compile.
    let meter = Context::new(device).quantiles::<f32, _>(Rounded::Lower).texture().compile()?;

    // On each resize: bind.
    let mut plans = Vec::new();
    for view in 0..3 {
        let luminance = Texture::new(&hdr).rect([view * PANEL[0], 0], PANEL).channel(ALPHA);
        plans.push(meter.bind(luminance, &[HIGHLIGHT], Slice::new(&highlights).offset(4 * u64::from(view)))?);
    }

    let scene = create_pipeline(device, "scene", hdr.format());
    let tone_map = create_pipeline(device, "tone_map", screen.format());
    let hdr_view = hdr.create_view(&Default::default());
    let inputs = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("tone_map"),
        layout: &tone_map.get_bind_group_layout(0),
        entries: &[
            wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&hdr_view) },
            wgpu::BindGroupEntry { binding: 1, resource: highlights.as_entire_binding() },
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
    check(&gpu.read(Slice::new(&highlights).len(3))?, &download(&gpu, &hdr)?, &pixels);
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

/// The pixels of one view, in an image as high as a view.
fn panel<T>(image: &[T], view: usize) -> impl Iterator<Item = &T> {
    image.chunks(PANEL[0] as usize).skip(view).step_by(3).flatten()
}

fn check(highlights: &[f32], hdr: &[[f16; 4]], screen: &[[u8; 4]]) {
    for (view, name) in ["night", "sunset", "noon"].into_iter().enumerate() {
        let mut luminances: Vec<f32> = panel(hdr, view).map(|texel| texel[ALPHA as usize].into()).collect();
        luminances.sort_by(f32::total_cmp);
        let (highlight, pixels) = (highlights[view], luminances.len());
        assert_eq!(highlight, luminances[(HIGHLIGHT * (pixels - 1) as f64) as usize], "{name}");
        let mean_level = |row: &[[u8; 4]]| panel(row, view).map(|pixel| usize::from(pixel[1])).sum::<usize>() / pixels;
        let (fixed, metered) = (mean_level(&screen[..hdr.len()]), mean_level(&screen[hdr.len()..]));
        assert!((100..160).contains(&metered), "{name}: the picture's mean level is {metered}");
        println!("{name:6}  highlight {highlight:7.3}  mean level {fixed:3} when fixed, {metered:3} when metered");
    }
}
