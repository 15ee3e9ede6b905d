//! The workgroup reduce, all-reduce and scans, joined to an application's own shader.

use crate::probes::{HASH, hash_of, hash_prefixes, running, tree};
use crate::support::{Random, Setup, assert_same, gpu};
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::{Max, Sum};
use wgpu_reduce::{Error, Profile, wgpu};

/// Workgroup `g` reduces the first `g` values of its own row, so one dispatch tries every count.
const SHADER: &str = "
    @group(0) @binding(0) var<storage, read> values: array<u32>;
    @group(0) @binding(1) var<storage, read_write> results: array<vec4<u32>>;

    fn work(count: u32, zero: u32, rank: u32, lanes: u32) {
        let place = count * SIZE + rank;
        let first = hash_reduce(values[place], rank, lanes, count, zero);
        let everywhere = hash_all_reduce(~values[place], rank, lanes, count, zero);
        let again = hash_reduce(values[place] + 1u, rank, lanes, count, zero);
        let sum = sum_all_reduce(bitcast<f32>(values[place]), rank, lanes, count, zero);
        let leading = select(vec2(0u), vec2(first, again), rank == 0u);
        results[place] = vec4(leading, everywhere, bitcast<u32>(sum));
    }";

const PLAIN: &str = "
    @compute @workgroup_size(SIZE)
    fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
        work(group.x, group.y, local, 1u);
    }";

const WITH_SUBGROUPS: &str = "
    @compute @workgroup_size(SIZE)
    fn main(
        @builtin(workgroup_id) group: vec3<u32>,
        @builtin(local_invocation_index) local: u32,
        @builtin(subgroup_invocation_id) lane: u32,
        @builtin(subgroup_id) subgroup: u32,
        @builtin(subgroup_size) size: u32,
        @builtin(num_subgroups) subgroups: u32,
    ) {
        let lanes = hash_usable_lanes(size, subgroups);
        work(group.x, group.y, hash_rank_of(local, lane, subgroup, lanes), lanes);
    }";

pub fn run(gpu: &Gpu, source: &str, values: &[f32], groups: usize) -> Vec<[u32; 4]> {
    let device = gpu.device();
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let (input, output) = (gpu.upload(values).unwrap(), gpu.allocate(values.len() as u64).unwrap());
    let entries = &[(0, input.buffer()), (1, output.buffer())]
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
    let layout = &pipeline.get_bind_group_layout(0);
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }), &[]);
    pass.dispatch_workgroups(groups as u32, 1, 1);
    drop(pass);
    gpu.queue().submit([encoder.finish()]);
    gpu.read(&output).unwrap()
}

#[test]
fn every_count_gives_the_carry_tree_in_every_invocation() {
    for (size, subgroups, profile) in [
        (1, false, Profile::Hardware),
        (2, true, Profile::Hardware),
        (32, false, Profile::Software),
        (64, true, Profile::Software),
        (256, false, Profile::Hardware),
        (256, true, Profile::Hardware),
    ] {
        let gpu = Setup { subgroups, ..Setup::full(profile) }.gpu();
        let context = gpu.context();
        let entry = if context.has_subgroups() { WITH_SUBGROUPS } else { PLAIN };
        let source = format!("const SIZE = {size}u;{SHADER}{entry}");
        let source = context.workgroup_wgsl::<u32, _>(HASH, "hash", size as u32, &source).unwrap();
        let source = context.workgroup_wgsl::<f32, _>(Sum, "sum", size as u32, &source).unwrap();

        // The last count is too large, and stands for the whole workgroup.
        let values = Random(size as u64).floats(size * (size + 2));
        let mut expected = Vec::new();
        for (count, row) in values.chunks(size).enumerate() {
            let row = &row[..count.min(size)];
            let hash = |change: fn(u32) -> u32| hash_of(&row.iter().map(|x| change(x.to_bits())).collect::<Vec<_>>());
            let (everywhere, sum) = (hash(|x| !x), tree(row, |a, b| a + b).unwrap_or(0.0).to_bits());
            expected.push([hash(|x| x), hash(|x| x + 1), everywhere, sum]);
            expected.extend(vec![[0, 0, everywhere, sum]; size - 1]);
        }
        assert_same(&run(&gpu, &source, &values, size + 2), &expected, (size, subgroups, profile));
    }
}

#[test]
fn a_workgroups_scans_have_the_bits_of_whole_scans() {
    let shader = "
        @group(0) @binding(0) var<storage, read> values: array<u32>;
        @group(0) @binding(1) var<storage, read_write> results: array<vec4<u32>>;

        fn work(group: u32, zero: u32, rank: u32, lanes: u32) {
            let x = values[rank];
            let sums = vec2(sum_scan(bitcast<f32>(x), rank, lanes, zero), sum_exclusive_scan(bitcast<f32>(x), rank, lanes, zero));
            results[rank] = vec4(hash_scan(x, rank, lanes, zero), hash_exclusive_scan(x, rank, lanes, zero), bitcast<vec2<u32>>(sums));
        }";
    for (size, subgroups) in [(1, false), (16, true), (128, false), (128, true)] {
        let gpu = Setup { subgroups, ..Setup::full(Profile::Hardware) }.gpu();
        let (context, values) = (gpu.context(), Random(size as u64).floats(size));
        let source =
            format!("const SIZE = {size}u;{shader}{}", if context.has_subgroups() { WITH_SUBGROUPS } else { PLAIN });
        let source = context.workgroup_wgsl::<u32, _>(HASH, "hash", size as u32, &source).unwrap();
        let source = context.workgroup_wgsl::<f32, _>(Sum, "sum", size as u32, &source).unwrap();
        let hashes = hash_prefixes(bytemuck::cast_slice(&values), None);
        let sums: Vec<u32> =
            [vec![0.0], running(&values, |a, b| a + b)].concat().into_iter().map(f32::to_bits).collect();
        let expected: Vec<[u32; 4]> = (0..size).map(|i| [hashes[i + 1], hashes[i], sums[i + 1], sums[i]]).collect();
        assert_same(&run(&gpu, &source, &values, 1), &expected, (size, subgroups));
    }
    let join = |source: &str| gpu().context().workgroup_wgsl::<f32, _>(Sum, "sum", 64, source);
    join("fn sum_scan() {} fn other() { sum_scan(); }").unwrap();
    let too_few = join("@compute @workgroup_size(32) fn main() { _ = sum_scan(1.0, 0u, 1u, 0u); }");
    assert!(matches!(too_few, Err(Error::Refused(_))), "{too_few:?}");
}

#[test]
fn directives_come_first_and_the_shader_keeps_its_line_numbers() {
    let context = gpu().context();
    let own = "diagnostic(off, derivative_uniformity);\n\nfn f() -> u32 { return 17u; }";
    let mut source = own.to_owned();
    // Where the device has f64, each of these needs a directive.
    for prefix in ["first", "second"] {
        source = context.workgroup_wgsl::<f64, _>(Sum, prefix, 64, &source).unwrap();
    }
    naga::front::wgsl::parse_str(&source).unwrap();
    assert_eq!(source.lines().nth(2), own.lines().nth(2));
    let error = context.workgroup_wgsl::<f64, _>(Sum, "first", 64, &own.replace("17u", "missing")).unwrap_err();
    assert!(matches!(&error, Error::Wgsl { message, .. } if message.contains("wgsl:3:")), "{error}");
}

#[test]
fn a_bad_prefix_or_size_is_refused() {
    for (prefix, size) in [("", 64), ("2x", 64), ("a b", 64), ("p", 0), ("p", 48), ("p", 1 << 20), ("p", 1 << 31)] {
        let result = gpu().context().workgroup_wgsl::<u32, _>(Max, prefix, size, "");
        assert!(matches!(&result, Err(Error::Invalid(message)) if message.contains("; use ")), "`{prefix}`, {size}");
    }
}
