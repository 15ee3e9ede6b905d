//! Textures as a source: which texels are read, in which order, and as what.

use crate::custom::{MIX, both_profiles};
use crate::probes::{HASH, hash_of, hash_prefixes, mix, tree};
use crate::support::{Guarded, Random, assert_same, gpu};
use bytemuck::Pod;
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::{Custom, Operator, Sum, Wgsl};
use wgpu_reduce::wgpu::{self, TextureFormat as Format, TextureUsages as Usage};
use wgpu_reduce::{Axis, Element, Error, Plan, Slice, Texture, f16};

pub fn descriptor(format: Format, [width, height]: [u32; 2]) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usage::TEXTURE_BINDING | Usage::COPY_DST,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

fn fill<T: Pod>(texture: &wgpu::Texture, mip_level: u32, layer: u32, texels: &[T]) {
    let size = texture.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
    let origin = wgpu::Origin3d { x: 0, y: 0, z: layer };
    let bytes_per_row = Some(size_of_val(texels) as u32 / size.height);
    gpu().queue().write_texture(
        wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() },
        bytemuck::cast_slice(texels),
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None },
        wgpu::Extent3d { depth_or_array_layers: 1, ..size },
    );
}

fn filled<T: Pod>(format: Format, size: [u32; 2], texels: &[T]) -> wgpu::Texture {
    let texture = gpu().device().create_texture(&descriptor(format, size));
    fill(&texture, 0, 0, texels);
    texture
}

fn crop(texels: &[u32], pitch: u32, [x, y]: [u32; 2], [width, height]: [u32; 2]) -> Vec<u32> {
    (y..y + height).flat_map(|row| (x..x + width).map(move |column| texels[(row * pitch + column) as usize])).collect()
}

fn results<O: Element + Pod>(gpu: &Gpu, len: usize, bind: impl FnOnce(&Slice<O>) -> Result<Plan, Error>) -> Vec<O> {
    let output = Guarded::new(gpu, len, 1, 0);
    gpu.run(&bind(&output.slice).unwrap()).unwrap();
    output.read(gpu)
}

fn reduced<T: Element, O: Operator<T>>(gpu: &Gpu, op: O, texture: Texture) -> O::Output {
    let reduce = gpu.context().reduce::<T, _>(op).texture().compile_lazily().unwrap();
    results(gpu, 1, |output| reduce.bind(texture, output))[0]
}

#[test]
fn any_rectangle_of_any_level_and_layer_is_read_in_row_major_order() {
    let mut descriptor = descriptor(Format::R32Uint, [301, 203]);
    (descriptor.mip_level_count, descriptor.size.depth_or_array_layers) = (3, 2);
    let texture = gpu().device().create_texture(&descriptor);
    let mut random = Random(1);
    for (level, layer) in [(0, 0), (0, 1), (1, 1), (2, 0)] {
        let [width, height] = [301 >> level, 203 >> level];
        let texels = random.words((width * height) as usize);
        fill(&texture, level, layer, &texels);
        let source = Texture::new(&texture).mip_level(level).layer(layer);
        for gpu in both_profiles() {
            assert_eq!(reduced::<u32, _>(&gpu, HASH, source.clone()), hash_of(&texels), "level {level}, layer {layer}");
            for (origin, size) in [
                ([3, 5], [width - 3, height - 6]),
                ([width - 1, 0], [1, height]),
                ([0, height - 1], [width, 1]),
                ([7, 7], [0, 9]),
                ([width, height], [0, 0]),
            ] {
                let got = reduced::<u32, _>(&gpu, HASH, source.clone().rect(origin, size));
                assert_eq!(got, hash_of(&crop(&texels, width, origin, size)), "{size:?} at {origin:?}, level {level}");
            }
        }
    }
}

#[test]
fn scans_and_axes_read_textures_too() {
    let texels = Random(2).words(150 * 90);
    let (origin, size) = ([11, 4], [131, 83]);
    let source = Texture::new(&filled(Format::R32Uint, [150, 90], &texels)).rect(origin, size);
    let values = crop(&texels, 150, origin, size);
    let rows: Vec<u32> = values.chunks(131).map(hash_of).collect();
    let column = |x: u32| hash_of(&crop(&values, 131, [x, 0], [1, 83]));
    for gpu in both_profiles() {
        let (context, profile) = (gpu.context(), gpu.context().profile());
        let scan = context.scan::<u32, _>(HASH).texture().compile_lazily().unwrap();
        let prefixes = results(&gpu, values.len(), |output| scan.bind(source.clone(), output));
        assert_same(&prefixes, &hash_prefixes(&values, None)[1..], profile);

        let lines = context.reduce_axis::<u32, _>(HASH).texture().compile_lazily().unwrap();
        for (axis, expected) in [(1, rows.clone()), (0, (0..131).map(column).collect())] {
            let got =
                results(&gpu, expected.len(), |out| lines.bind(source.clone(), &Axis::new(&[83, 131], axis), out));
            assert_same(&got, &expected, (axis, profile));
        }
    }
}

#[test]
fn each_format_reads_as_its_channels() {
    let bytes: Vec<[u8; 4]> = bytemuck::pod_collect_to_vec(&Random(3).words(13 * 7));
    let sums = |value: &dyn Fn(u8) -> f32| [0, 1, 2].map(|c| bytes.iter().map(|texel| value(texel[c])).sum::<f32>());
    let linear = |byte: u8| match f32::from(byte) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    };
    let floats: Vec<[f32; 4]> = bytes.iter().map(|texel| texel.map(f32::from)).collect();
    let halves: Vec<[f16; 4]> = bytes.iter().map(|texel| texel.map(f16::from)).collect();
    let [red, green, blue] = sums(&|byte| f32::from(byte) / 255.0);
    for (texture, expected, tolerance) in [
        (filled(Format::Rgba32Float, [13, 7], &floats), sums(&f32::from), 0.0),
        (filled(Format::Rgba16Float, [13, 7], &halves), sums(&f32::from), 0.0),
        (filled(Format::Rgba8Unorm, [13, 7], &bytes), [red, green, blue], 1e-3),
        (filled(Format::Bgra8Unorm, [13, 7], &bytes), [blue, green, red], 1e-3),
        (filled(Format::Rgba8UnormSrgb, [13, 7], &bytes), sums(&linear), 0.2),
    ] {
        let got = reduced::<[f32; 3], _>(gpu(), Sum, Texture::new(&texture));
        let is_close = got.iter().zip(expected).all(|(got, expected)| (got - expected).abs() <= tolerance);
        assert!(is_close, "{:?} gave {got:?} for {expected:?}", texture.format());
    }
    let signed = Texture::new(&filled(Format::Rgba8Sint, [13, 7], &bytes));
    assert_eq!(reduced::<[i32; 3], _>(gpu(), Sum, signed), sums(&|byte| f32::from(byte as i8)).map(|sum| sum as i32));
}

/// Gives each sample a value of its own, a multiple of 1/4096, as its colour or its depth.
fn rendered(format: Format, samples: u32) -> wgpu::Texture {
    let source = "
        fn value(at: vec4<f32>, sample: u32) -> f32 { return f32(u32(at.x) * 64u + u32(at.y) * 4u + sample) / 4096.0; }
        @vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4<f32> {
            return vec4(f32(i & 1u) * 4.0 - 1.0, f32(i >> 1u) * 4.0 - 1.0, 0.0, 1.0);
        }
        @fragment fn color(@builtin(position) at: vec4<f32>, @builtin(sample_index) s: u32) -> @location(0) vec4<f32> {
            return vec4(value(at, s));
        }
        @fragment fn depth(@builtin(position) at: vec4<f32>) -> @builtin(frag_depth) f32 { return value(at, 0u); }";
    let (device, is_depth) = (gpu().device(), format.has_depth_aspect());
    let usage = Usage::TEXTURE_BINDING | Usage::RENDER_ATTACHMENT;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        sample_count: samples,
        usage,
        ..descriptor(format, [21, 13])
    });
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        primitive: Default::default(),
        depth_stencil: is_depth.then(|| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(if is_depth { "depth" } else { "color" }),
            compilation_options: Default::default(),
            targets: &[(!is_depth).then(|| format.into())],
        }),
        multiview_mask: None,
        cache: None,
    });
    let view = &texture.create_view(&Default::default());
    let color =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
    let depth = wgpu::RenderPassDepthStencilAttachment { view, depth_ops: Some(Default::default()), stencil_ops: None };
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[(!is_depth).then_some(color)],
        depth_stencil_attachment: is_depth.then_some(depth),
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    pass.draw(0..3, 0..1);
    drop(pass);
    gpu().queue().submit([encoder.finish()]);
    texture
}

#[test]
fn depth_and_every_sample_are_read_with_their_coordinates() {
    let source = "
        fn identity() -> u32 { return 0u; }
        fn lift(x: f32, at: WrPosition) -> u32 {
            return mixed(u32(round(x * 4096.0)), (at.texel.x << 16u) | (at.texel.y << 8u) | at.texel.z);
        }
        fn combine(a: u32, b: u32) -> u32 { return mixed(a, b); }";
    let located = Custom::<u32>::new(Wgsl::new("located", [MIX, source].concat()));
    for (format, samples) in [
        (Format::Depth32Float, 1),
        (Format::Depth16Unorm, 1),
        (Format::Depth24PlusStencil8, 1),
        (Format::Depth32Float, 4),
        (Format::R16Float, 4),
    ] {
        let texture = Texture::new(&rendered(format, samples)).rect([2, 1], [18, 11]);
        let places = (1..12).flat_map(|y| (2..20).flat_map(move |x| (0..samples).map(move |s| (x, y, s))));
        let value = |x: u32, y: u32, s: u32| x * 64 + y * 4 + if format.has_depth_aspect() { 0 } else { s };
        let lifted: Vec<u32> = places.map(|(x, y, s)| mix(value(x, y, s), x << 16 | y << 8 | s)).collect();
        for gpu in both_profiles() {
            let builder = gpu.context().reduce::<f32, _>(&located);
            let reduce = if samples > 1 { builder.multisampled_texture() } else { builder.texture() };
            let reduce = reduce.compile_lazily().unwrap();
            let got = results(&gpu, 1, |output| reduce.bind(texture.clone(), output));
            assert_eq!(Some(got[0]), tree(&lifted, mix), "{format:?} × {samples}, {:?}", gpu.context());
        }
    }
}

#[test]
fn a_texture_that_cannot_be_read_is_refused_with_the_remedy() {
    let (context, output) = (gpu().context(), gpu().allocate::<u32>(1).unwrap());
    let reduce = context.reduce::<u32, _>(HASH).texture().compile_lazily().unwrap();
    let plain = descriptor(Format::R32Uint, [8, 8]);
    let create = |descriptor: &wgpu::TextureDescriptor| Texture::new(&gpu().device().create_texture(descriptor));
    let destroyed = gpu().device().create_texture(&plain);
    destroyed.destroy();
    for (texture, remedy) in [
        (create(&wgpu::TextureDescriptor { usage: Usage::COPY_DST, ..plain }), "lacks the usage TEXTURE_BINDING"),
        (create(&wgpu::TextureDescriptor { dimension: wgpu::TextureDimension::D3, ..plain }), "only 2D"),
        (create(&descriptor(Format::R32Float, [8, 8])), "reads as 1 of f32"),
        (create(&descriptor(Format::Rg8Sint, [8, 8])), "reads as 2 of i32"),
        (Texture::new(&rendered(Format::R16Float, 4)), "compile with `multisampled_texture()`"),
        (create(&plain).mip_level(1), "no level 1"),
        (create(&plain).mip_level(u32::MAX).layer(u32::MAX), "count from 0"),
        (create(&plain).rect([1, 0], [8, 8]), "shrink it"),
        (create(&plain).rect([u32::MAX; 2], [u32::MAX; 2]), "shrink it"),
        (Texture::new(&destroyed), "is alive"),
    ] {
        let error = reduce.bind(texture, &output).unwrap_err();
        assert!(error.to_string().contains(remedy), "{remedy}: {error}");
    }
    let from_buffers = context.reduce::<u32, _>(HASH).compile_lazily().unwrap();
    for (error, remedy) in [
        (reduce.bind(gpu().allocate(4).unwrap(), &output).unwrap_err(), "pass a `Texture`"),
        (from_buffers.bind(create(&plain), &output).unwrap_err(), "compile with `texture()`"),
        (context.reduce::<u8, _>(Sum).texture().compile().unwrap_err(), "one to four of f32, u32 or i32"),
        (gpu().reduce_stream(&reduce).unwrap_err(), "without `texture()`"),
    ] {
        assert!(matches!(&error, Error::Invalid(message) if message.contains(remedy)), "{remedy}: {error}");
    }
}
