//! A frame of 200,000 Gaussian splats in one submission: project, cull, expand into tiles, sort by tile and depth, find
//! each tile's range, and draw. No count leaves the GPU on the way, and only the drawing is a shader of its own.
//!
//! It writes a PNG to the path given, or else to the temporary directory.

use bytemuck::{Pod, Zeroable};
use std::f32::consts::TAU;
use std::mem::offset_of;
use std::path::PathBuf;
use wgpu_reduce::op::Wgsl;
use wgpu_reduce::{Context, Element, Options, Plan, Profile, Slice, blocking::Gpu, wgpu};

const SPLATS: u32 = 200_000;
/// The room for pairs of a tile and a splat.
const MOST_PAIRS: u64 = 1 << 20;
/// As in shared.wgsl.
const SCREEN: [u32; 2] = [768, 432];
const TILE: u32 = 16;
const TILES: [u32; 2] = [SCREEN[0] / TILE, SCREEN[1] / TILE];
const DEPTH_BITS: u32 = 20;

const IS_VISIBLE: &str = "fn keep(splat: OnScreen) -> bool { return splat.count > 0u; }";
const PAIR: &str = "
    fn map(splat: OnScreen, at: WrPosition) -> vec2<u32> {
        let tile = splat.corner + vec2(at.index.x % splat.across, at.index.x / splat.across);
        return vec2(((tile.y * TILES.x + tile.x) << DEPTH_BITS) | splat.depth, at.segment);
    }";

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Splat {
    colour: [f32; 4],
    position: [f32; 3],
    size: f32,
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct OnScreen {
    colour: [f32; 4],
    centre: [f32; 2],
    sigma: f32,
    depth: u32,
    corner: [u32; 2],
    across: u32,
    count: u32,
}

impl Element for Splat {}
impl Element for OnScreen {}

/// The application's buffers.
struct Frame {
    splats: Slice<Splat>,
    projected: Slice<OnScreen>,
    visible: Slice<OnScreen>,
    /// A key, and the index of a visible splat.
    pairs: Slice<[u32; 2]>,
    keys: Slice<u32>,
    order: Slice<u32>,
    offsets: Slice<u32>,
    /// How many splats are visible, how many pairs there are, and whether any found no room.
    counts: Slice<u32>,
    pixels: Slice<[u8; 4]>,
}

fn with_shared(source: &str) -> String {
    [include_str!("shared.wgsl"), source].concat()
}

fn plans(context: &Context, frame: &Frame) -> wgpu_reduce::Result<[Plan; 5]> {
    let wgsl = |name, source| Wgsl::new(name, with_shared(source));
    let [visible, pairs, overflow] = [0, 4, 8].map(|byte| frame.counts.clone().offset(byte).len(1));
    let field =
        |buffer, byte: usize, stride: usize| Slice::<u32>::new(buffer).offset(byte as u64).stride(stride as u64);
    let tiles_touched = field(frame.visible.buffer(), offset_of!(OnScreen, count), size_of::<OnScreen>());
    let [keys, indices] = [0, 4].map(|byte| field(frame.pairs.buffer(), byte, 8).len_from(&pairs));

    let project = context.map(wgsl("project", include_str!("project.wgsl"))).compile_lazily()?;
    let cull = context.select::<OnScreen>(wgsl("is-visible", IS_VISIBLE)).compile_lazily()?;
    let expand = context.expand(wgsl("pair", PAIR)).compile_lazily()?;
    let sort = context.sort::<u32>().compile_lazily()?;
    let ranges = context.bounds::<u32>().compile_lazily()?.shift(DEPTH_BITS);
    Ok([
        project.bind(&frame.splats, &frame.projected)?,
        cull.bind(&frame.projected, &frame.visible, &visible)?,
        expand.bind(&frame.visible, tiles_touched.len_from(&visible), &frame.pairs, &pairs, overflow)?,
        sort.bind_pairs(keys, indices, &frame.keys, &frame.order)?,
        ranges.bind_offsets(frame.keys.clone().len_from(&pairs), TILES[0] * TILES[1], &frame.offsets)?,
    ])
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // This stands in for the application's own device.
    let gpu = Gpu::open()?;
    let (device, splats) = (gpu.device(), Vec::from_iter((0..SPLATS).map(splat)));
    let frame = Frame {
        splats: gpu.upload(&splats)?,
        projected: gpu.allocate(SPLATS.into())?,
        visible: gpu.allocate(SPLATS.into())?,
        pairs: gpu.allocate(MOST_PAIRS)?,
        keys: gpu.allocate(MOST_PAIRS)?,
        order: gpu.allocate(MOST_PAIRS)?,
        offsets: gpu.allocate((TILES[0] * TILES[1] + 1).into())?,
        counts: gpu.allocate(3)?,
        pixels: gpu.allocate((SCREEN[0] * SCREEN[1]).into())?,
    };
    // A software adapter would otherwise get other kernels than a GPU.
    let plans = plans(&Context::new(device).with_options(&Options::new().profile(Profile::Hardware)), &frame)?;
    let (draw, bind_group) = drawing(device, &frame);

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    plans.iter().for_each(|plan| plan.record(&mut pass));
    pass.set_pipeline(&draw);
    pass.set_bind_group(0, &bind_group, &[]);
    pass.dispatch_workgroups(TILES[0], TILES[1], 1);
    drop(pass);
    gpu.queue().submit([encoder.finish()]);

    let (counts, pixels) = (gpu.read(&frame.counts)?, gpu.read(&frame.pixels)?);
    check(&splats, &gpu.read(&frame.projected)?, &counts, &gpu.read(&frame.order)?, &pixels);
    let dispatches = plans.iter().map(Plan::dispatch_count).sum::<usize>() + 1;
    assert!(dispatches <= 24, "the frame takes {dispatches} dispatches");
    println!(
        "{} splats are visible, in {} pairs with a tile: {dispatches} dispatches, and the CPU agrees",
        counts[0], counts[1]
    );

    let path = std::env::args_os().nth(1).map_or_else(|| std::env::temp_dir().join("splats.png"), PathBuf::from);
    let mut png = png::Encoder::new(std::fs::File::create(&path)?, SCREEN[0], SCREEN[1]);
    png.set_color(png::ColorType::Rgba);
    png.set_compression(png::Compression::Best);
    png.write_header()?.write_image_data(pixels.as_flattened())?;
    println!("wrote {}", path.display());
    Ok(())
}

/// One on the surface of a knotted tube, or else a mote of dust anywhere around the camera.
fn splat(number: u32) -> Splat {
    let [u, v, w] =
        [0xd1b5_4a33u32, 0xabc9_8389, 0x8cb9_2ba7].map(|step| number.wrapping_mul(step) as f32 / u32::MAX as f32);
    if number.is_multiple_of(40) {
        let position = [(u - 0.5) * 12.0, (v - 0.5) * 8.0, w * 12.0 - 3.0];
        return Splat { colour: [0.6, 0.7, 1.0, 0.5], position, size: 0.003 };
    }
    let knot = |t: f32| {
        let radius = 1.0 + 0.42 * (5.0 * t).cos();
        [radius * (2.0 * t).cos(), radius * (2.0 * t).sin(), 0.42 * (5.0 * t).sin()]
    };
    let (t, height, turn) = (u * TAU, 2.0 * v - 1.0, w * TAU);
    let outward = [(1.0 - height * height).sqrt() * turn.cos(), (1.0 - height * height).sqrt() * turn.sin(), height];
    let [x, y, z] = std::array::from_fn(|axis| knot(t)[axis] + 0.14 * outward[axis]);
    let lit = 0.15 + 0.85 * (-0.4 * outward[0] - 0.2 * outward[1] - 0.9 * outward[2]).max(0.0);
    let [red, green, blue] = [0.0, 2.1, 4.2].map(|phase| lit * (0.62 + 0.38 * (t + phase).cos()));
    Splat {
        colour: [red, green, blue, 0.55],
        position: [x, 0.64 * y + 0.77 * z - 0.17, 4.7 - 0.77 * y + 0.64 * z],
        size: 0.007,
    }
}

fn drawing(device: &wgpu::Device, frame: &Frame) -> (wgpu::ComputePipeline, wgpu::BindGroup) {
    let (label, source) = (Some("draw"), wgpu::ShaderSource::Wgsl(with_shared(include_str!("draw.wgsl")).into()));
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let buffers = [frame.visible.buffer(), frame.order.buffer(), frame.offsets.buffer(), frame.pixels.buffer()];
    let entries = buffers
        .iter()
        .zip(0..)
        .map(|(buffer, binding)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
    let (layout, entries) = (&pipeline.get_bind_group_layout(0), &Vec::from_iter(entries));
    let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries });
    (pipeline, bind_group)
}

/// Floats may round otherwise on the CPU, so the steps after the projection begin from the GPU's.
fn check(splats: &[Splat], projected: &[OnScreen], counts: &[u32], order: &[u32], pixels: &[[u8; 4]]) {
    for (Splat { position: [x, y, z], .. }, got) in splats.iter().zip(projected).filter(|(_, got)| got.count > 0) {
        let centre = [SCREEN[0] as f32 / 2.0 + 700.0 * x / z, SCREEN[1] as f32 / 2.0 + 700.0 * y / z];
        assert!((got.centre[0] - centre[0]).hypot(got.centre[1] - centre[1]) < 0.01, "a splat lies elsewhere");
    }
    let visible: Vec<&OnScreen> = projected.iter().filter(|splat| splat.count > 0).collect();
    let mut tiles = vec![Vec::new(); (TILES[0] * TILES[1]) as usize];
    for (&&OnScreen { corner: [left, top], across, count, .. }, index) in visible.iter().zip(0u32..) {
        for row in top..top + count / across {
            (left..left + across).for_each(|column| tiles[(row * TILES[0] + column) as usize].push(index));
        }
    }
    tiles.iter_mut().for_each(|tile| tile.sort_by_key(|&index| visible[index as usize].depth));
    let expected = tiles.concat();
    assert_eq!(counts, [visible.len() as u32, expected.len() as u32, 0]);
    assert!(order[..expected.len()] == expected, "the splats are in another order");

    for (got, pixel) in pixels.iter().zip(0u32..) {
        let ([x, y], mut light, mut clear) = ([pixel % SCREEN[0], pixel / SCREEN[0]], [0.0; 3], 1.0);
        for splat in tiles[(y / TILE * TILES[0] + x / TILE) as usize].iter().map(|&index| visible[index as usize]) {
            let away = (x as f32 + 0.5 - splat.centre[0]).powi(2) + (y as f32 + 0.5 - splat.centre[1]).powi(2);
            let alpha = splat.colour[3] * (-0.5 * (away / splat.sigma.powi(2)).min(40.0)).exp();
            light = std::array::from_fn(|channel| light[channel] + clear * alpha * splat.colour[channel]);
            clear *= 1.0 - alpha;
        }
        assert!(
            (0..3).all(|c| (f32::from(got[c]) - 255.0 * light[c].min(1.0)).abs() < 1.5),
            "pixel ({x}, {y}) differs"
        );
    }
}
