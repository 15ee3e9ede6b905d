//! Misuse comes back as a typed error that names the remedy. wgpu's own handler would panic, and fail these tests.

use crate::probes::{HASH, hash_of, hash_prefixes};
use crate::support::{Random, assert_same, gpu};
use std::fmt::Debug;
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::{Custom, Dot, Product, Sum, Wgsl};
use wgpu_reduce::wgpu::{self, BufferUsages as Usage};
use wgpu_reduce::{Axis, Element, Error, Grid, Kernel, Options, Profile, Readback, Result, Scalar, Slice};

/// Devices of the shared one's adapter, each with no optional feature.
pub fn own_devices<const N: usize>(limits: &wgpu::Limits) -> [Gpu; N] {
    let info = gpu().device().adapter_info();
    let open = |adapter: &wgpu::Adapter| {
        let descriptor = wgpu::DeviceDescriptor { required_limits: limits.clone(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Gpu::from_device(&device, &queue)
    };
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: info.backend.into(),
        flags: wgpu::InstanceFlags::empty().with_env(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    // An adapter may give only one device.
    std::array::from_fn(|_| {
        let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        open(adapters.iter().find(|adapter| adapter.get_info().name == info.name).unwrap())
    })
}

fn buffer(size: u64, usage: Usage, mapped_at_creation: bool) -> Slice<u32> {
    Slice::new(&gpu().device().create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation }))
}

fn words(len: u64) -> Slice<u32> {
    gpu().allocate(len).unwrap()
}

/// `kind` is the name of the error's variant.
#[track_caller]
pub fn assert_refused(result: Result<impl Debug>, kind: &str, remedy: &str) {
    let error = result.unwrap_err();
    let variant: String = format!("{error:?}").chars().take_while(char::is_ascii_alphabetic).collect();
    assert!(variant == kind && error.to_string().contains(remedy), "wanted {kind} with `{remedy}`, got {error:?}");
}

#[test]
fn bad_slices() {
    let context = gpu().context();
    let reduce = context.reduce::<u32, _>(HASH).compile_lazily().unwrap();
    let plain = || buffer(64, Usage::COPY_DST, false);
    assert_refused(reduce.bind(plain(), words(1)), "MissingUsage", "input's buffer lacks the usage STORAGE");
    assert_refused(reduce.bind(words(4), plain()), "MissingUsage", "output's buffer");
    assert_refused(reduce.bind(words(4).len_from(plain()), words(1)), "MissingUsage", "input's length");
    assert_refused(reduce.bind(words(4).len(5), words(1)), "Range", "shorten it or enlarge the buffer");
    assert_refused(reduce.bind(words(4).offset(20), words(1)), "Range", "lower its offset");
    assert_refused(reduce.bind(words(4).offset(2).len(1), words(1)), "Range", "multiples of 4");
    assert_refused(reduce.bind(words(4).stride(0), words(1)), "Range", "at least the element's 4");
    assert_refused(reduce.bind(words(4), words(0)), "Range", "make it hold 1");
    assert_refused(reduce.bind(words(4), words(1).len_from(words(1))), "Invalid", "remove its `len_from`");
    assert_refused(gpu().read(plain()), "MissingUsage", "COPY_SRC");
    assert_refused(gpu().read(words(4).len_from(words(1))), "Invalid", "read the length too");
    assert_refused(Readback::new(context, plain(), 2), "MissingUsage", "COPY_SRC");
    assert_refused(Readback::new(context, words(1), 0), "Invalid", "give it 1 to 64");

    let ragged = Slice::<u8>::new(buffer(7, Usage::STORAGE, false).buffer());
    let bytes = context.reduce::<u8, _>(Sum).compile_lazily().unwrap();
    assert_refused(bytes.bind(ragged, words(1)), "Range", "pad the buffer to a multiple of 4");
    let dot = context.reduce::<(u32, u32), _>(Dot).compile_lazily().unwrap();
    assert_refused(dot.bind(words(4).zip(words(5)), words(1)), "Range", "give them one `len`");
    assert_refused(gpu().reduce(Dot, (&[1u32], &[1u32, 2])), "Range", "give them one length");
}

#[test]
fn bad_requests() {
    let context = gpu().context();
    assert_refused(context.reduce::<u32, _>(HASH).kernel(Kernel::Sequential).compile(), "Refused", "use tuned");
    assert_refused(context.reduce::<u32, _>(HASH).grid(Grid::Atomic).compile(), "Refused", "atomic");
    let in_place = context.scan::<u32, _>(Sum).in_place().compile_lazily().unwrap();
    assert_refused(in_place.bind(words(4), words(4)), "Invalid", "pass the same range");
    assert_refused(gpu().scan_stream(&in_place), "Invalid", "leave out `in_place`");
    let scan = context.scan::<u32, _>(HASH).compile_lazily().unwrap();
    assert_refused(scan.bind(words(4), words(3)), "Range", "make it hold 4");
    assert_refused(scan.initial(words(0)).bind(words(4), words(4)), "Range", "initial value");
    assert_refused(gpu().reduce_axis(HASH, &[1, 2], &Axis::new(&[2], 1)), "Invalid", "axes count from 0");
    assert_refused(gpu().reduce_axis(HASH, &[1, 2], &Axis::new(&[3], 0)), "Range", "make them agree");
    assert_refused(gpu().reduce_segments(HASH, &[1, 2], &[]), "Invalid", "offset");
    assert_refused(gpu().reduce_runs(HASH, &[1, 2], &[7u32]), "Range", "give one for each");
    assert_refused(gpu().allocate::<u32>(u64::MAX), "Unsupported", "split them");
    assert_refused(Gpu::open_named("no such adapter"), "NoAdapter", "choose from");

    // A stride that only one element fits must not be mistaken for none.
    let rows = context.reduce_axis::<u32, _>(HASH).compile_lazily().unwrap();
    let sparse = Slice::<u32>::new(words(64).buffer()).stride(1 << 20);
    assert_refused(rows.bind(sparse, &Axis::new(&[2, 2], 1).row_pitch(16), words(2)), "Range", "make it hold 2");

    #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    struct Mislabelled([u32; 2]);
    impl Element for Mislabelled {
        fn scalars() -> Vec<Scalar> {
            vec![Scalar::F32]
        }
    }
    assert_refused(gpu().upload(&[Mislabelled([1, 2])]), "Invalid", "list every field");
    assert_refused(gpu().upload(&[[0u32; 0]]), "Invalid", "pad it");
}

#[test]
fn bad_resources() {
    let source = "
        @group(1) @binding(2) var<uniform> scale: vec4<u32>;
        fn identity() -> u32 { return 0u; }
        fn lift(x: u32) -> u32 { return x * scale.w; }
        fn combine(a: u32, b: u32) -> u32 { return a + b; }";
    let reduce =
        gpu().context().reduce::<u32, _>(Custom::<u32>::new(Wgsl::new("scaled", source))).compile_lazily().unwrap();
    let bind = |binding, slice: Slice<u32>| reduce.resource(binding, slice).bind(words(8), words(1));
    assert_refused(reduce.bind(words(8), words(1)), "Invalid", "supply it with `resource`");
    assert_refused(bind(3, words(4)), "Invalid", "remove that resource");
    assert_refused(bind(2, words(3)), "Range", "hold the 16 of its WGSL type");
    assert_refused(bind(2, words(8).stride(8).len(4)), "Invalid", "give it no stride");
    assert_refused(bind(2, words(4).offset(u64::MAX)), "Range", "lower its offset");
    assert_refused(bind(2, buffer(64, Usage::STORAGE, false)), "MissingUsage", "UNIFORM");
    assert_refused(bind(2, buffer(64, Usage::UNIFORM, false).offset(4)), "MissingUsage", "STORAGE");
    gpu().run(&bind(2, buffer(512, Usage::UNIFORM, false).offset(256)).unwrap()).unwrap();
}

#[test]
fn foreign_destroyed_and_mapped_buffers() {
    let [here, there] = own_devices(&wgpu::Limits::default());
    let reduce = here.context().reduce::<u32, _>(HASH).compile_lazily().unwrap();
    let [input, output, destroyed, foreign] = [&here, &here, &here, &there].map(|gpu| gpu.upload(&[5u32]).unwrap());
    destroyed.buffer().destroy();
    for bad in [&foreign, &destroyed] {
        let remedy = "is alive and belongs to this device";
        assert_refused(reduce.bind(bad, &output), "Device", remedy);
        assert_refused(reduce.bind(&input, bad), "Device", remedy);
        assert_refused(here.read(bad), "Device", remedy);
    }
    assert_refused(Readback::new(here.context(), &foreign, 2), "Device", "belongs to this device");
    let plan = reduce.bind(&input, &output).unwrap();
    assert_refused(there.run(&plan), "Device", "belongs to this device");
    assert_refused(there.reduce_stream(&reduce).and_then(|stream| stream.finish()), "Device", "belongs to");

    let descriptor = wgpu::BufferDescriptor { label: None, size: 4, usage: Usage::STORAGE, mapped_at_creation: true };
    let mapped = Slice::<u32>::new(&here.device().create_buffer(&descriptor));
    let over_mapped = reduce.bind(&mapped, &output).unwrap();
    assert_refused(here.run(&over_mapped), "Device", "mapped");
    // None of that has harmed the device.
    here.run(&plan).unwrap();
    assert_eq!(here.read(&output).unwrap(), [hash_of(&[5])]);
}

#[test]
fn the_smallest_limits_and_no_features_suffice() {
    let [gpu] = own_devices(&wgpu::Limits {
        max_compute_invocations_per_workgroup: 128,
        max_compute_workgroup_size_x: 128,
        max_compute_workgroup_size_y: 128,
        ..wgpu::Limits::downlevel_defaults()
    });
    let limits = gpu.device().limits();
    assert_eq!((limits.max_compute_workgroup_storage_size, limits.max_storage_buffers_per_shader_stage), (16_352, 4));
    assert!(!gpu.context().has_subgroups() && !gpu.context().has_f64());
    let values = Random(1).words(50_001);
    let prefixes = hash_prefixes(&values, None);
    for profile in [Profile::Hardware, Profile::Software] {
        let gpu = gpu.with_options(&Options::new().profile(profile));
        assert_eq!(gpu.reduce(HASH, &values).unwrap(), hash_of(&values), "{profile}");
        assert_same(&gpu.scan(HASH, &values).unwrap(), &prefixes[1..], profile);
    }
    assert_refused(gpu.reduce(Product, &[1f64]), "Unsupported", "use f32");
    // Too few storage buffers for a sort, so even many quantiles are searched for.
    let fractions: Vec<f64> = (0..=128).map(|i| f64::from(i) / 128.0).collect();
    let (ramp, lower) = (Vec::from_iter((0..=4096u32).rev()), wgpu_reduce::quantile::Rounded::Lower);
    assert_eq!(gpu.quantiles(lower, &ramp, &fractions).unwrap(), Vec::from_iter((0..=4096u32).step_by(32)));
    assert_refused(gpu.quantiles_segments(lower, &ramp, &[0, 9], &[0.5]), "Unsupported", "storage buffers");

    let [gpu] = own_devices(&wgpu::Limits { max_compute_workgroup_storage_size: 8192, ..Default::default() });
    assert_refused(gpu.top(wgpu_reduce::Extreme::Least, &[1u64], 1), "Unsupported", "10240 bytes of workgroup memory");
    let gpu = gpu.with_options(&Options::new().profile(Profile::Hardware));
    assert_refused(gpu.sort(&values, wgpu_reduce::Order::Ascending), "Unsupported", "10496 bytes of workgroup memory");

    let [gpu] = own_devices(&wgpu::Limits::downlevel_webgl2_defaults());
    assert_refused(gpu.context().reduce::<u32, _>(Sum).compile(), "Unsupported", "request at least");
}

#[test]
fn pipelines_are_created_once_and_never_by_bind() {
    let [gpu] = own_devices(&wgpu::Limits::default());
    let context = gpu.context();
    let (reduce, scan) =
        (context.reduce::<u32, _>(Sum).compile().unwrap(), context.scan::<u32, _>(Sum).compile().unwrap());
    let select = context.select::<u32>(Wgsl::new("all", "fn keep(x: u32) -> bool { return true; }")).compile().unwrap();
    let compiled = context.pipeline_count();
    assert_ne!(compiled, 0);
    let arena = gpu.allocate::<u32>(1 << 22).unwrap();
    let word = |place: u64| arena.clone().offset(4 * place).len(1);
    for (len, stride) in [(0, 4), (1, 4), (5000, 12), (1 << 20, 4)] {
        let (input, output) = (word(5).stride(stride).len(len), word(1 << 21).len(len));
        for input in [input.clone(), input.len_from(word(0))] {
            reduce.bind(&input, word(1)).unwrap();
            scan.initial(word(2)).total(word(3)).bind(&input, &output).unwrap();
            select.overflow(word(2)).bind(&input, &output, word(1)).unwrap();
        }
    }
    assert_eq!(context.pipeline_count(), compiled);

    assert_eq!(gpu.reduce(Sum, &[1u32, 2]), Ok(3));
    let called = context.pipeline_count();
    assert_eq!(gpu.reduce(Sum, &[4u32, 5, 6]), Ok(15));
    assert_eq!(context.pipeline_count(), called);
}

#[test]
fn a_top_k_compiles_what_a_small_k_needs_and_no_more() {
    let [gpu] = own_devices(&wgpu::Limits::default());
    let context = gpu.context();
    // Every operation shares the utilities that this creates.
    context.reduce::<u32, _>(Sum).compile().unwrap();
    let before = context.pipeline_count();
    let top = context.top::<f32>(wgpu_reduce::Extreme::Greatest).compile().unwrap();
    assert_eq!(context.pipeline_count(), before + 6);
    for (len, k) in [(10, 3), (3000, 100), (1 << 20, 100), (1 << 20, 256u32)] {
        let (values, positions) = (gpu.allocate::<f32>(k.into()).unwrap(), gpu.allocate::<u32>(k.into()).unwrap());
        top.bind(gpu.allocate::<f32>(len).unwrap(), k, values, positions).unwrap();
    }
    assert_eq!(context.pipeline_count(), before + 6);
}

/// It is the compiler that checks this.
#[test]
fn types_and_futures_can_cross_threads() {
    use wgpu_reduce as w;
    fn shared<T: Send + Sync + 'static>() {}
    shared::<(w::Context, w::Gpu, Gpu, w::Plan, Slice<u32>, w::Input<u32>, w::Texture, Axis, Readback<u32>, Error)>();
    shared::<(w::Builder<w::Reduce<u32, u32>>, w::Reduce<u32, u32>, w::Scan<u32, u32>, w::Select<u32, u32>)>();
    shared::<(w::ReduceAxis<u32, u32>, w::ScanSegments<u32, u32>, w::ReduceRuns<u32, u32, u32>, w::StreamState)>();
    shared::<(w::ReduceStream<u32, u32>, w::ScanStream<u32, u32>, w::blocking::ReduceStream<u32, u32>)>();

    let gpu = w::Gpu::from(gpu().clone());
    let everything = async move {
        let mut stream = gpu.reduce_stream(&gpu.context().reduce::<u32, _>(Sum).compile_lazily()?)?;
        stream.feed(&gpu.scan(Sum, &[1u32, 2]).await?).await?;
        let state = stream.state().await?;
        stream.merge(&state).await?;
        let doubled = gpu.upload(&[stream.finish().await?])?;
        Ok::<_, Error>(gpu.reduce_checked(Sum, &gpu.read(doubled).await?, w::Tolerance::Bits).await?.0)
    };
    fn sendable(_: &impl Send) {}
    sendable(&w::Gpu::open());
    assert_eq!(std::thread::spawn(|| pollster::block_on(everything)).join().unwrap(), Ok(8));
}
