//! The hardware profile's access pattern, seen by running the shipped shader with a log of its vector loads.

use crate::support::{Setup, gpu};
use crate::translate::SHADERS;
use wgpu_reduce::{Profile, wgpu};

const LOG: &str = "
    @group(0) @binding(9) var<storage, read_write> load_log: array<vec2<u32>>;
    var<private> own_rank: u32;
    var<private> loads_so_far: u32;";

/// Where a field lies in the shader's uniform.
fn word_of(module: &naga::Module, path: &str) -> usize {
    let mut globals = module.global_variables.iter().map(|(_, global)| global);
    let uniform = globals.find(|global| global.space == naga::AddressSpace::Uniform).unwrap();
    let (_, bytes) = path.split('.').fold((uniform.ty, 0), |(ty, offset), name| {
        let naga::TypeInner::Struct { members, .. } = &module.types[ty].inner else { panic!("{path}") };
        let member = members.iter().find(|member| member.name.as_deref() == Some(name)).expect(path);
        (member.ty, offset + member.offset)
    });
    bytes as usize / 4
}

/// For each vector of one tile: the rank that loaded it, and which of that rank's loads it was, from 1.
fn loads(name: &str, tile: u32) -> Vec<[u32; 2]> {
    let mut source = SHADERS.iter().find(|shader| shader.name == name).expect(name).source.clone() + LOG;
    for (anchor, addition) in [
        ("fn wr_reduce_multi_pass(group: u32, rank: u32, lanes: u32) {", "own_rank = rank;"),
        (
            "fn wr_a_vector(index: u32) -> vec4<u32> {",
            "loads_so_far++; load_log[index] = vec2(own_rank, loads_so_far);",
        ),
    ] {
        assert!(source.contains(anchor), "{anchor}");
        source = source.replace(anchor, &format!("{anchor} {addition}"));
    }
    let mut params = [0; 64];
    let module = naga::front::wgsl::parse_str(&source).unwrap();
    for (path, value) in [("count", tile), ("input.step_a", 4), ("input.has_vectors", 1)] {
        params[word_of(&module, path)] = value;
    }

    let (gpu, device) = (gpu(), gpu().device());
    let (params, log) = (gpu.upload(&params).unwrap(), gpu.allocate((tile / 4).into()).unwrap());
    let [input, scratch, output] = [tile, 4, 4].map(|len| gpu.allocate::<u32>(len.into()).unwrap());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    let (label, layout, entry_point, compilation_options, cache) = Default::default();
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout,
        module,
        entry_point,
        compilation_options,
        cache,
    });
    let buffers = [(0, &params), (1, &input), (2, &input), (5, &scratch), (6, &output)]
        .map(|(binding, slice)| (binding, slice.buffer()));
    let entries: Vec<_> = (buffers.into_iter().chain([(9, log.buffer())]))
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        .collect();
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    gpu.queue().submit([encoder.finish()]);
    gpu.read(&log).unwrap()
}

/// Whether each aligned `width` vectors are one load instruction of as many neighbouring invocations.
fn is_striped(loads: &[[u32; 2]], width: u32) -> bool {
    let is_stripe = |stripe: &[[u32; 2]]| {
        stripe[0][1] > 0 && stripe.iter().zip(0..).all(|(load, i)| *load == [stripe[0][0] + i, stripe[0][1]])
    };
    loads.chunks(width as usize).all(is_stripe)
}

#[test]
fn neighbouring_invocations_load_neighbouring_vectors() {
    let tile = |profile| {
        Setup::full(profile).gpu().context().reduce::<f32, _>(wgpu_reduce::op::Sum).compile_lazily().unwrap().tiles()[0]
            as u32
    };
    let (hardware, software) = (tile(Profile::Hardware), tile(Profile::Software));
    assert!(is_striped(&loads("hardware-tuned-multi-pass-reduce-of-sum-f32-no-subgroups", hardware), 256));
    // Played subgroups are as wide as a GPU's, and need no feature of the device.
    assert!(is_striped(&loads("hardware-tuned-multi-pass-reduce-of-hash-emulated-subgroups", hardware), 32));
    assert!(!is_striped(&loads("software-tuned-multi-pass-reduce-of-sum-f32-no-subgroups", software), 2));
}
