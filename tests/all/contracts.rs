//! Uses that would give a wrong result with no error are made right, or refused with the remedy.

use crate::support::{Random, Setup, assert_same, gpu};
use std::fmt::Debug;
use wgpu_reduce::op::*;
use wgpu_reduce::quantile::Linear;
use wgpu_reduce::{Edges, Error, Profile, Result, Slice, bf16, f16, reference};

#[track_caller]
fn assert_refused(result: Result<impl Debug>, remedy: &str) {
    assert!(matches!(&result, Err(Error::Refused(message)) if message.contains(remedy)), "{result:?}");
}

#[test]
fn a_predicate_that_rounds_is_evaluated_once() {
    let cull = Wgsl::new(
        "cull",
        "
        @group(1) @binding(0) var<uniform> m: mat4x4<f32>;
        fn keep(p: vec4<f32>, at: WrPosition) -> bool { return (m * p).w > 0.0 && at.index.x % 97u != 5u; }",
    );
    // It stands for a copy of the code that rounds otherwise: its answer depends on what its invocation did before.
    let fickle = Wgsl::new(
        "fickle",
        "
        var<private> calls: f32;
        fn keep(p: vec4<f32>) -> bool { calls += 1.0; return p.x + 3.0 * calls > 20.0; }",
    );
    let mut random = Random(244);
    let points: Vec<[f32; 4]> = (0..9001).map(|_| [0; 4].map(|_| random.below(41) as f32 - 20.0)).collect();
    let matrix = [1.0f32, -2.0, 3.0, 0.5].map(|w| [0.0, 0.0, 0.0, w]);
    let is_seen = |&i: &u32| {
        let [x, y, z, w] = points[i as usize];
        x - 2.0 * y + 3.0 * z + 0.5 * w > 0.0 && i % 97 != 5
    };
    let seen: Vec<[f32; 4]> = (0..8999).filter(is_seen).map(|i| points[i as usize]).collect();

    let stalled = [Profile::Hardware, Profile::Software].map(|p| Setup::tiny(p).with(|switches| switches.withhold = 2));
    for setup in stalled.into_iter().chain([Setup::full(Profile::Hardware)]) {
        let gpu = setup.gpu();
        let (input, count) = (gpu.upload(&points).unwrap(), gpu.allocate(1).unwrap());
        let (kept, indices) = (gpu.allocate(9001).unwrap(), gpu.upload(&[u32::MAX; 9001]).unwrap());
        let select = gpu.context().select::<[f32; 4]>(cull.clone()).compile_lazily().unwrap();
        let live = input.clone().len_from(gpu.upload(&[8999u32]).unwrap());
        gpu.run(&select.resource(0, gpu.upload(&matrix).unwrap()).bind(live, &kept, &count).unwrap()).unwrap();
        assert_same(&gpu.read(kept.len(gpu.read(&count).unwrap()[0].into())).unwrap(), &seen, setup);

        let select = gpu.context().select::<[f32; 4]>(fickle.clone()).indices().compile_lazily().unwrap();
        gpu.run(&select.bind(&input, &indices, &count).unwrap()).unwrap();
        let (indices, count) = (gpu.read(&indices).unwrap(), gpu.read(&count).unwrap()[0] as usize);
        assert!(count > 1000 && indices[..count].is_sorted_by(|a, b| a < b), "{setup:?}");
        assert_eq!(indices.iter().position(|&index| index == u32::MAX), Some(count), "{setup:?}");

        // The same for a compaction that is made by hand.
        let places = gpu.scan(Filter::new(fickle.clone(), Count), &points).unwrap();
        assert!(places[9000] > 1000 && places.is_sorted_by(|a, b| a == b || a + 1 == *b), "{setup:?}");
    }
}

#[test]
fn a_predicate_that_only_compares_still_takes_one_pass() {
    let (values, kept, count) =
        (gpu().upload(&[1.0f32]).unwrap(), gpu().allocate(1).unwrap(), gpu().allocate(1).unwrap());
    let dispatches = |test: &str| {
        let source =
            format!("fn twice(x: f32) -> f32 {{ return x + x; }} fn keep(x: f32) -> bool {{ return {test}; }}");
        let select = gpu().context().select::<f32>(Wgsl::new("test", source)).compile_lazily().unwrap();
        select.bind(&values, &kept, &count).unwrap().dispatch_count()
    };
    assert_eq!(["-abs(x) < -1.0", "twice(x) > 1.0", "sqrt(x) > 1.0", "u32(x) > 1u"].map(dispatches), [1, 2, 2, 2]);
}

#[test]
fn an_output_that_may_be_too_small_needs_a_flag() {
    let (gpu, context) = (gpu(), gpu().context());
    let (keys, count) = (gpu.upload(&[4u32, 3, 2, 1]).unwrap(), gpu.allocate(1).unwrap());
    let (short, long) = (gpu.allocate::<u32>(2).unwrap(), gpu.allocate::<u32>(4).unwrap());
    let select = context.select_flagged::<u32, u32>().compile_lazily().unwrap();
    assert_refused(select.bind(keys.clone().zip(&keys), &short, &count), "`overflow`");
    let runs = context.reduce_runs::<u32, u32, _>(Sum).compile_lazily().unwrap();
    assert_refused(runs.bind(&keys, &keys, &short, &count), "`overflow`");
    assert_refused(runs.run_keys(&short).bind(&keys, &keys, &long, &count), "`overflow`");
    let groups = context.reduce_groups::<u32, u32, _>(Sum).compile_lazily().unwrap();
    assert_refused(groups.bind(&keys, &keys, &short, &count), "`overflow`");

    // Keys of `bool` make two groups at most.
    let groups = context.reduce_groups::<u32, bool, _>(Sum).compile_lazily().unwrap();
    gpu.run(&groups.bind(&keys, gpu.upload(&[true, false, true, true]).unwrap(), &short, &count).unwrap()).unwrap();
    assert_eq!(gpu.read(&short), Ok(vec![3, 7]));
}

#[test]
fn states_with_no_place_do_not_merge_if_their_operator_reads_indices() {
    let reduce = gpu().context().reduce::<u32, _>(ArgMax).compile_lazily().unwrap();
    let state = |start: Option<u64>| {
        let mut stream = start.map_or(gpu().reduce_stream(&reduce), |at| gpu().reduce_stream_at(&reduce, at)).unwrap();
        stream.feed(&[9, 0]).unwrap();
        stream.state().unwrap()
    };
    let (mut stream, mut on_cpu) =
        (gpu().reduce_stream(&reduce).unwrap(), reference::ReduceStream::new(ArgMax).unwrap());
    stream.feed(&[1, 2, 3]).unwrap();
    on_cpu.feed(&[1u32, 2, 3]).unwrap();
    assert_refused(stream.merge(&state(None)), "`reduce_stream_at`");
    assert_refused(on_cpu.merge(&state(None)), "`reduce_stream_at`");
    stream.merge(&state(Some(3))).unwrap();
    assert_eq!(stream.finish(), Ok(3));
}

#[test]
fn a_quantile_stream_notices_other_values() {
    for (later, is_same) in [([3u32, 1, 2], true), ([100, 200, 300], false), ([2, 2, 2], false)] {
        let mut stream = gpu().quantile_stream::<u32, _>(Linear, &[0.5]).unwrap();
        stream.feed(&[1, 2, 3]).unwrap();
        assert_eq!(stream.end_pass(), Ok(None));
        stream.feed(&later).unwrap();
        let outcome = stream.end_pass().map_err(|error| error.to_string().contains("feed the same"));
        assert_eq!(outcome, if is_same { Ok(None) } else { Err(true) });
    }
}

#[test]
fn padding_is_never_taken_for_elements() {
    let (gpu, least) = (gpu(), gpu().allocate::<f32>(1).unwrap());
    let min = gpu.context().reduce::<f32, _>(Min).compile_lazily().unwrap();
    gpu.run(&min.bind(gpu.upload(&[5.0f32, 6.0, 7.0]).unwrap().buffer(), &least).unwrap()).unwrap();
    assert_eq!(gpu.read(&least), Ok(vec![5.0]));
    assert_eq!(gpu.read::<f32>(gpu.allocate::<f32>(5).unwrap().buffer()), Ok(vec![0.0; 5]));
    assert_refused(min.bind(gpu.upload::<f32>(&[]).unwrap().buffer(), &least), "`len`");

    let halves = gpu.upload(&[f16::ONE; 3]).unwrap();
    let min = gpu.context().reduce::<f16, _>(Min).compile_lazily().unwrap();
    assert_refused(min.bind(halves.buffer(), &least), "`len`");
    assert_refused(gpu.read::<f16>(halves.buffer()), "`len`");
    gpu.run(&min.bind(Slice::new(halves.buffer()).len(3), &least).unwrap()).unwrap();
    assert_eq!(gpu.read(&least), Ok(vec![1.0]));
}

#[test]
fn floats_and_integers_are_not_taken_for_each_other_unless_asked() {
    let map = |input: &str, body: &str| Wgsl::new("own", format!("fn map(x: {input}) -> u32 {{ return {body}; }}"));
    let summed = |wgsl: Wgsl| Map::<u32, _>::new(wgsl, Sum);
    assert_refused(gpu().reduce(summed(map("u32", "x")), &[1.0f32]), "raw_bits");
    assert_eq!(gpu().reduce(summed(map("u32", "x").raw_bits()), &[1.0f32]), Ok(1f32.to_bits()));
    assert_refused(gpu().reduce(Map::<f32, _>::new(map("u32", "x"), Sum), &[1u32]), "result");
    assert_refused(gpu().reduce(summed(map("vec2<f32>", "1u")), &[[1u32; 2]]), "byte 0");
    assert_refused(gpu().reduce(summed(map("vec2<f32>", "1u")), (&[1.0f32], &[1u32])), "byte 4");
    assert_refused(gpu().reduce(summed(map("vec2<f32>", "1u")), &[1.0f64]), "an f64");
    let above =
        Wgsl::new("above", "@group(1) @binding(0) var<uniform> t: f32; fn keep(x: f32) -> bool { return x > t; }");
    let (select, one) =
        (gpu().context().select::<f32>(above).compile_lazily().unwrap(), gpu().allocate::<u32>(1).unwrap());
    for select in
        [select.resource(0, gpu().upload(&[2.0f64]).unwrap()), select.resource(0, gpu().upload(&[2]).unwrap())]
    {
        assert_refused(select.bind(one.buffer(), one.buffer(), &one), "resource 0");
    }
    assert_refused(gpu().select(Wgsl::new("odd", "fn keep(x: u32) -> bool { return x > 1u; }"), &[1.0f32]), "raw_bits");
}

#[test]
fn a_joined_reduce_is_refused_in_a_workgroup_of_another_size() {
    let shader = |size: &str| {
        format!(
            "override SIZE = 128u;
            @group(0) @binding(0) var<storage, read_write> data: array<u32>;
            fn work(i: u32, zero: u32) {{ data[i] = sum_reduce(peak_all_reduce(data[i], i, 1u, 128u, zero), i, 1u, 128u, zero); }}
            @compute @workgroup_size({size})
            fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) id: vec3<u32>) {{ work(i, id.z); }}
            @compute @workgroup_size(1) fn other() {{ data[0] = 0u; }}"
        )
    };
    let join = |size: &str, first: u32| {
        let once = gpu().context().workgroup_wgsl::<u32, _>(Max, "peak", first, &shader(size))?;
        gpu().context().workgroup_wgsl::<u32, _>(Sum, "sum", 128, &once).map(drop)
    };
    assert_eq!((join("128", 128), join("16, 8", 128)), (Ok(()), Ok(())));
    assert_refused(join("256", 128), "`main` has 256");
    assert_refused(join("128", 64), "`peak_reduce` was joined for workgroups of 64");
    assert_refused(join("SIZE", 128), "`override`");
}

#[test]
fn a_plan_holds_no_loop_that_the_driver_could_cut_unseen() {
    let (gpu, total) = (gpu(), gpu().allocate::<u32>(1).unwrap());
    let ones = gpu.upload(&[1u32; 4096]).unwrap();
    for (end, declared, turns, is_known) in [
        ("30000u", None, 30_000, false),
        ("30000u", Some(10), 30_000, false),
        ("30000u * x", None, 30_000, false),
        ("200u", None, 200, true),
        ("200u * x", Some(200), 200, true),
    ] {
        let source =
            format!("fn map(x: u32) -> u32 {{ var n = 0u; for (var i = 0u; i < {end}; i++) {{ n += x; }} return n; }}");
        let wgsl = declared.into_iter().fold(Wgsl::new("loops", source), Wgsl::loop_steps);
        let reduce = gpu.context().reduce::<u32, _>(Map::<u32, _>::new(wgsl, Sum)).compile_lazily().unwrap();
        match reduce.bind(&ones, &total) {
            Ok(plan) => {
                let mut encoder = gpu.device().create_command_encoder(&Default::default());
                plan.record(&mut encoder.begin_compute_pass(&Default::default()));
                gpu.queue().submit([encoder.finish()]);
                assert_eq!(gpu.read(&total), Ok(vec![4096 * turns]), "{end}");
            }
            Err(error) => assert!(!is_known && error.to_string().contains("loop_steps"), "{end}: {error}"),
        }
    }
}

#[test]
fn a_key_functions_loops_count_too() {
    let source =
        "fn key(x: u32) -> u32 { var n = 0u; for (var i = 0u; i < 100000u * x; i++) { n++; } return n / 100000u; }";
    let (key, sums) = (Wgsl::new("slow", source).loop_steps(100_000), gpu().allocate(2).unwrap());
    match gpu().context().reduce_bins_by::<u32, _>(key, Sum).compile_lazily() {
        Ok(bins) => {
            gpu().run(&bins.bind(gpu().upload(&[1u32]).unwrap(), 2, &sums).unwrap()).unwrap();
            assert_eq!(gpu().read(&sums), Ok(vec![0, 1]));
        }
        Err(error) => assert!(error.to_string().contains("may loop 100000 times"), "{error}"),
    }
}

#[test]
fn edges_are_rounded_to_the_elements_type() {
    fn counts<T: wgpu_reduce::Element>(values: &[T], edges: Result<Edges>) -> (Vec<u64>, u64) {
        let (edges, gpu) = (edges.unwrap(), crate::operators_oracle::small_tiles());
        let got = gpu.histogram(values, &edges).unwrap();
        assert_eq!(got, reference::histogram(values, &edges).unwrap());
        (got.results, got.left_out)
    }
    assert_eq!(counts(&[0.0f32, 0.05, 0.1], Edges::even(2, 0.0, 0.1)), (vec![1, 2], 0));
    assert_eq!(counts(&[0.7f32, 0.9], Edges::even(10, 0.0, 1.0)), (vec![0, 0, 0, 0, 0, 0, 0, 1, 0, 1], 0));
    assert_eq!(counts(&[-0.1f32, 0.1, 0.1f32.next_up()], Edges::new(&[-0.1, 0.1])), (vec![2], 1));
    // Each value lies on its own lower edge, which rounding has moved by much more than an f32's error.
    let lower_edges = (0..100).map(|i| f64::from(i) / 100.0);
    let (halves, brains): (Vec<f16>, Vec<bf16>) = lower_edges.map(|x| (f16::from_f64(x), bf16::from_f64(x))).unzip();
    assert_eq!(counts(&halves, Edges::even(100, 0.0, 1.0)), (vec![1; 100], 0));
    assert_eq!(counts(&brains, Edges::even(100, 0.0, 1.0)), (vec![1; 100], 0));
    // An edge that the type cannot hold does not become its infinity.
    assert_eq!(counts(&[f16::MAX, f16::INFINITY], Edges::even(1, 0.0, 1e6)), (vec![1], 1));
}
