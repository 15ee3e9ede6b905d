//! What lets one plan's results be the next one's arguments, and an application's own data be an operator's.

use crate::key_data::{assert_refused, picked, stable_order};
use crate::probes::{HASH, hash_of, hash_prefixes};
use crate::support::{Guarded, Random, Setup, assert_same, gpu, write};
use crate::textures::descriptor;
use wgpu_reduce::op::{Dot, Sum, Wgsl};
use wgpu_reduce::wgpu::{self, util::DeviceExt};
use wgpu_reduce::{Element, Profile, Scalar, Slice, f16};

#[test]
fn either_or_both_of_two_slices_may_have_a_length_on_the_gpu() {
    let (gpu, mut random) = (Setup::tiny(Profile::Hardware).gpu(), Random(230));
    let (keys, values): (Vec<u32>, _) = ((0..3000).map(|_| random.below(7) as u32).collect(), random.words(3000));
    let (context, lengths) = (gpu.context(), gpu.upload(&[2500, 900]).unwrap());
    let with = |data: &[u32], word: Option<u64>| {
        let slice = gpu.upload(data).unwrap();
        word.map_or(slice.clone(), |word| slice.len_from(lengths.clone().offset(4 * word).len(1)))
    };
    for (of_keys, of_values, live) in [
        (Some(0), None, 2500),
        (None, Some(0), 2500),
        (Some(0), Some(0), 2500),
        (Some(0), Some(1), 900),
        (Some(1), Some(0), 900),
    ] {
        let (key_slice, value_slice, case) = (with(&keys, of_keys), with(&values, of_values), (of_keys, of_values));
        let (keys, values) = (&keys[..live], &values[..live]);
        let [sorted_keys, sorted] = [(); 2].map(|()| Guarded::<u32>::new(&gpu, 3000, 0, 0));
        let sort = context.sort::<u32>().compile_lazily().unwrap();
        gpu.run(&sort.bind_pairs(&key_slice, &value_slice, &sorted_keys.slice, &sorted.slice).unwrap()).unwrap();
        assert_same(&sorted.read_first(&gpu, live), &picked(values, &stable_order(keys, false)), case);

        let of_key = |key| Vec::from_iter(keys.iter().zip(values).filter(|pair| *pair.0 == key).map(|pair| *pair.1));
        let expected: Vec<u32> = (0..7).map(|key| hash_of(&of_key(key))).collect();
        let (output, count) = (gpu.allocate(3000).unwrap(), gpu.allocate(1).unwrap());
        let groups = context.reduce_groups::<u32, u32, _>(HASH).compile_lazily().unwrap();
        let bins = context.reduce_bins::<u32, u32, _>(HASH).compile_lazily().unwrap();
        for plan in
            [groups.bind(&value_slice, &key_slice, &output, &count), bins.bind(&value_slice, &key_slice, 7, &output)]
        {
            write(&gpu, &output, &[0; 7]);
            gpu.run(&plan.unwrap()).unwrap();
            assert_same(&gpu.read(output.clone().len(7)).unwrap(), &expected, case);
        }
        let dot = context.reduce::<(u32, u32), _>(Dot).compile_lazily().unwrap();
        gpu.run(&dot.bind(key_slice.zip(value_slice), &count).unwrap()).unwrap();
        let products = keys.iter().zip(values).map(|(key, value)| key.wrapping_mul(*value));
        assert_eq!(gpu.read(&count).unwrap(), [products.fold(0, u32::wrapping_add)], "{case:?}");
    }
}

#[test]
fn a_selects_indices_and_count_are_the_starts_of_segments() {
    for (profile, len) in [(Profile::Hardware, 100), (Profile::Hardware, 9000), (Profile::Software, 9000)] {
        let (gpu, values) = (Setup::tiny(profile).gpu(), Random(231).words(len));
        let (context, live) = (gpu.context(), gpu.allocate(1).unwrap());
        let input = gpu.upload(&values).unwrap().len_from(&live);
        let [starts, totals, prefixes] = [(); 3].map(|()| gpu.allocate::<u32>(len as u64).unwrap());
        let heads =
            Wgsl::new("heads", "fn keep(x: u32, at: WrPosition) -> bool { return at.index.x == 0u || x % 9u == 0u; }");
        let count = gpu.allocate(1).unwrap();
        let offsets = starts.clone().starts().len_from(&count);
        let plans = [
            context.select::<u32>(heads).indices().compile_lazily().unwrap().bind(&input, &starts, &count),
            context.reduce_segments::<u32, _>(Sum).compile_lazily().unwrap().bind(&input, &offsets, &totals),
            context.scan_segments::<u32, _>(HASH).compile_lazily().unwrap().bind(&input, &offsets, &prefixes),
        ];
        for used in [len, len / 2, 1, 0] {
            write(&gpu, &live, &[used as u32]);
            plans.iter().for_each(|plan| gpu.run(plan.as_ref().unwrap()).unwrap());
            let segments: Vec<&[u32]> = values[..used].chunk_by(|_, next| next % 9 != 0).collect();
            let sums: Vec<u32> =
                segments.iter().map(|segment| segment.iter().copied().fold(0, u32::wrapping_add)).collect();
            assert_same(&gpu.read(&totals).unwrap()[..sums.len()], &sums, (profile, used));
            let first = segments.first().map_or(Vec::new(), |segment| hash_prefixes(segment, None)[1..].to_vec());
            assert_same(&gpu.read(&prefixes).unwrap()[..first.len()], &first, (profile, used));
        }
    }
}

#[test]
fn each_start_needs_room_for_a_total() {
    let gpu = gpu();
    let (values, starts) = (gpu.upload(&[1u32, 2, 3, 4, 5]).unwrap(), gpu.upload(&[0u32, 2, 4]).unwrap().starts());
    let reduce = gpu.context().reduce_segments::<u32, _>(Sum).compile_lazily().unwrap();
    let totals = gpu.allocate::<u32>(3).unwrap();
    assert_refused(reduce.bind(&values, &starts, totals.clone().len(2)), "one for each segment");
    gpu.run(&reduce.bind(&values, &starts, &totals).unwrap()).unwrap();
    assert_eq!(gpu.read(&totals).unwrap(), [3, 7, 5]);
}

#[test]
fn no_starts_are_no_segments() {
    for (profile, len) in [(Profile::Hardware, 0), (Profile::Hardware, 9000), (Profile::Software, 9000)] {
        let (gpu, values) = (Setup::tiny(profile).gpu(), Random(232).words(len));
        let (context, input) = (gpu.context(), gpu.upload(&values).unwrap());
        let reduce = context.reduce_segments::<u32, _>(Sum).compile_lazily().unwrap();
        let scan = context.scan_segments::<u32, _>(HASH).compile_lazily().unwrap();
        let sort = context.sort::<u32>().compile_lazily().unwrap();
        let [by_starts, by_offsets] = [gpu.allocate::<u32>(0).unwrap().starts(), gpu.upload(&[len as u32]).unwrap()]
            .map(|offsets| {
                let outputs = [(); 3].map(|()| gpu.upload(&vec![7u32; len]).unwrap());
                gpu.run(&reduce.bind(&input, &offsets, &outputs[0]).unwrap()).unwrap();
                gpu.run(&scan.bind(&input, &offsets, &outputs[1]).unwrap()).unwrap();
                gpu.run(&sort.segments(&offsets).bind(&input, &outputs[2]).unwrap()).unwrap();
                outputs.map(|output| gpu.read(&output).unwrap())
            });
        assert!(by_starts == by_offsets && by_starts[0] == vec![7; len], "{profile} {len}");
    }
}

#[test]
fn a_predicate_culls_against_a_depth_pyramid() {
    let gpu = gpu();
    // A level of 2 × 2 texels, and one of their farthest.
    let descriptor =
        wgpu::TextureDescriptor { mip_level_count: 2, ..descriptor(wgpu::TextureFormat::R32Float, [2, 2]) };
    let depths = bytemuck::cast_slice(&[1f32, 2.0, 3.0, 4.0, 4.0]);
    let pyramid = gpu.device().create_texture_with_data(gpu.queue(), &descriptor, Default::default(), depths);
    let source = "
        @group(1) @binding(3) var pyramid: texture_2d<f32>;
        fn keep(b: vec4<f32>) -> bool { return b.w < textureLoad(pyramid, vec2<u32>(b.xy), u32(b.z)).r; }";
    let select = gpu.context().select::<[f32; 4]>(Wgsl::new("visible", source)).indices().compile_lazily().unwrap();
    let boxes =
        [[0f32, 0.0, 0.0, 2.5], [0.0, 1.0, 0.0, 2.5], [1.0, 0.0, 0.0, 2.5], [0.0, 0.0, 1.0, 3.5], [0.0, 0.0, 1.0, 4.5]];
    let (boxes, visible, count) = (gpu.upload(&boxes).unwrap(), gpu.allocate(5).unwrap(), gpu.allocate(1).unwrap());
    let view = pyramid.create_view(&Default::default());
    gpu.run(&select.texture_resource(3, &view).bind(&boxes, &visible, &count).unwrap()).unwrap();
    assert_eq!((gpu.read(&count).unwrap(), gpu.read(visible.clone().len(2)).unwrap()), (vec![2], vec![1, 3]));

    assert_refused(
        select.resource(3, Slice::<u32>::new(count.buffer())).bind(&boxes, &visible, &count),
        "`texture_resource`",
    );
    let integers = gpu.device().create_texture(&crate::textures::descriptor(wgpu::TextureFormat::R32Uint, [2, 2]));
    let mistyped = select.texture_resource(3, &integers.create_view(&Default::default()));
    assert_refused(mistyped.bind(&boxes, &visible, &count), "sample type");
    let sampled =
        Wgsl::new("sampled", "@group(1) @binding(0) var s: sampler; fn keep(x: u32) -> bool { return true; }");
    assert_refused(gpu.select(sampled, &[1u32]), "with no sampler");
}

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Splat {
    size: f16,
    opacity: f16,
    depth: f32,
}

impl Element for Splat {
    fn scalars() -> Vec<Scalar> {
        vec![Scalar::F16, Scalar::F16, Scalar::F32]
    }
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Late([u32; 2]);

impl Element for Late {
    fn scalars() -> Vec<Scalar> {
        vec![Scalar::U16, Scalar::F16, Scalar::F32]
    }
}

#[test]
fn a_struct_may_have_f16_fields() {
    let splat = |size, opacity, depth| Splat { size: f16::from_f32(size), opacity: f16::from_f32(opacity), depth };
    let (splats, expected) =
        ([splat(1.5, -0.25, 7.0), splat(3.0, 2.0, -1.0)], [splat(-0.25, 1.5, 8.5), splat(2.0, 3.0, 2.0)]);
    let packed = "
        struct Splat { halves: u32, depth: f32 }
        fn map(s: Splat) -> Splat { let h = unpack2x16float(s.halves); return Splat(pack2x16float(h.yx), s.depth + h.x); }";
    assert_eq!(gpu().map::<Splat, Splat>(Wgsl::new("packed", packed), &splats).unwrap(), expected);
    let native = "
        enable f16;
        struct Splat { size: f16, opacity: f16, depth: f32 }
        fn map(s: Splat) -> Splat { return Splat(s.opacity, s.size, s.depth + f32(s.size)); }";
    let swapped = gpu().map::<Splat, Splat>(Wgsl::new("native", native), &splats);
    if gpu().device().features().contains(wgpu::Features::SHADER_F16) {
        assert_eq!(swapped.unwrap(), expected);
        // A lone f16 is widened, so its word is an f32.
        let narrow = Wgsl::new("narrow", "enable f16; fn map(x: f16) -> f32 { return f32(x); }");
        assert_refused(gpu().map::<f16, f32>(narrow, &[f16::ONE]), "nothing converts it");
        let early = "enable f16; struct Late { half: f16, depth: f32 } fn map(s: Late) -> f32 { return f32(s.half); }";
        assert_refused(gpu().map::<Late, f32>(Wgsl::new("early", early), &[Late([0; 2])]), "two other bytes before");
    } else {
        assert_refused(swapped, "request SHADER_F16");
    }
    let widened = Wgsl::new("widened", "fn map(s: vec2<f32>) -> f32 { return s.x; }");
    assert_refused(gpu().map::<Splat, f32>(widened, &splats), "an f16 at byte 0");
}
