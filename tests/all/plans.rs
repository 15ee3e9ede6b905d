//! What a plan tells of itself, and what it may read of its own last run.

use crate::misuse::assert_refused;
use crate::probes::{HASH, hash_of};
use crate::support::{Random, Setup, assert_same, gpu};
use wgpu_reduce::op::{Custom, Dot, Sum, Then, Wgsl};
use wgpu_reduce::quantile::Rounded;
use wgpu_reduce::{Axis, Extreme, Input, Profile, Slice};

#[test]
fn a_plan_of_whole_buffers_has_a_label_and_tells_its_costs() {
    let (gpu, values) = (Setup::tiny(Profile::Hardware).gpu(), Random(190).words(40_000));
    let (input, output) = (gpu.upload(&values).unwrap(), gpu.allocate::<u32>(1).unwrap());
    let reduce = gpu.context().reduce::<u32, _>(HASH).compile_lazily().unwrap();
    let plan = reduce.bind(input.buffer(), output.buffer()).unwrap().label("a \"label\"\0 \n");
    gpu.run(&plan).unwrap();
    assert_eq!(gpu.read(&output).unwrap(), [hash_of(&values)]);

    let short = reduce.bind(input.clone().len(5), &output).unwrap();
    assert!(short.dispatch_count() == 1 && plan.dispatch_count() > 3);
    let one_window = 4 * 16_384 / reduce.tiles()[0];
    assert!(short.scratch_bytes() <= 16 && (one_window..4 * one_window).contains(&plan.scratch_bytes()), "{plan:?}");
    let dot = gpu.context().reduce::<(u32, u32), _>(Dot).compile_lazily().unwrap();
    assert_refused(dot.bind(input.buffer(), &output), "Invalid", "`zip` two");
}

#[test]
fn a_thousand_elements_take_one_dispatch() {
    let gpu = Setup::full(Profile::Hardware).gpu();
    let (context, input) = (gpu.context(), gpu.upload(&Random(194).words(1000)).unwrap());
    let (output, count) = (gpu.allocate::<u32>(1000).unwrap(), gpu.allocate::<u32>(1).unwrap());
    let offsets = gpu.upload(&(0..=1000).collect::<Vec<u32>>()).unwrap();
    let second = gpu.allocate::<u32>(1000).unwrap();
    let axes = context.reduce_axis::<u32, _>(HASH).compile_lazily().unwrap();
    let odd = Wgsl::new("odd", "fn keep(x: u32) -> bool { return x % 2u == 1u; }");
    let plans = [
        axes.bind(&input, &Axis::new(&[125, 8], 0), &output),
        axes.bind(&input, &Axis::over(&[20, 50], &[0, 1]).strides(&[1, 20]), &output),
        context.scan::<u32, _>(HASH).compile_lazily().unwrap().bind(&input, &output),
        context.select::<u32>(odd).compile_lazily().unwrap().bind(&input, &output, &count),
        context.reduce_segments::<u32, _>(HASH).compile_lazily().unwrap().bind(&input, &offsets, &output),
        context.scan_segments::<u32, _>(HASH).compile_lazily().unwrap().bind(&input, &offsets, &output),
        context.sort::<u32>().compile_lazily().unwrap().bind_pairs(&input, offsets.clone().len(1000), &output, &second),
        context.top::<u32>(Extreme::Least).compile_lazily().unwrap().bind(&input, 100, &output, &second),
        context.quantiles::<u32, _>(Rounded::Lower).compile_lazily().unwrap().bind(&input, &[0.5], &output),
    ];
    assert_eq!(plans.map(|plan| plan.unwrap().dispatch_count()), [1; 9]);
}

#[test]
fn a_then_reads_the_results_of_the_run_before() {
    let (gpu, rows) = (Setup::tiny(Profile::Software).gpu(), 6000);
    // Each line reads another's result, which an earlier dispatch of the same run may have replaced.
    let source = "
        @group(1) @binding(0) var<storage, read> before: array<u32>;
        fn then(sum: u32, at: WrPosition) -> u32 { return sum + 3u * before[arrayLength(&before) - 1u - at.segment]; }";
    let blend = gpu.context().reduce_axis::<u32, _>(Then::<u32, _>::new(Wgsl::new("blend", source), Sum));
    let (values, mut expected) = (Random(191).words(rows * 5), Random(192).words(rows));
    let output = gpu.upload(&expected).unwrap();
    let blend = blend.compile_lazily().unwrap().resource(0, &output);
    let plan = blend.bind(gpu.upload(&values).unwrap(), &Axis::new(&[rows as u64, 5], 1), &output).unwrap();
    for run in 0..3 {
        gpu.run(&plan).unwrap();
        let blend =
            |(row, before): (&[u32], &u32)| row.iter().fold(before.wrapping_mul(3), |sum, &x| sum.wrapping_add(x));
        expected = values.chunks(5).zip(expected.iter().rev()).map(blend).collect();
        assert_same(&gpu.read(&output).unwrap(), &expected, run);
    }
}

#[test]
fn pinned_vectors_keep_each_rounding() {
    let source = "
        fn identity() -> vec4<f32> { return vec4(0.0); }
        fn combine(a: vec4<f32>, b: vec4<f32>) -> vec4<f32> { return a + b; }
        fn finish(x: vec4<f32>) -> array<f32, 3> {
            let lost = array(wr_pin_vec2(x.xx + x.yz) - x.xx, (wr_pin_vec3(x.xxx + x.yzw) - x.xxx).xz, (wr_pin_vec4(x.x + x) - x.x).yw);
            return array(lost[0].x + lost[0].y, lost[1].x + lost[1].y, lost[2].x + lost[2].y);
        }";
    let lost = gpu().reduce(Custom::<[f32; 3]>::new(Wgsl::new("lost", source)), &[[1e8f32, 1.0, 9.0, 17.0]]);
    assert_eq!(lost, Ok([8.0, 16.0, 16.0]));
}

#[test]
fn a_stream_is_fed_from_buffers() {
    let (gpu, values) = (Setup::tiny(Profile::Hardware).gpu(), Random(193).words(70_000));
    let (input, reduce) =
        (gpu.upload(&values).unwrap(), gpu.context().reduce::<u32, _>(HASH).compile_lazily().unwrap());
    let part = |first: u64, end: u64| input.clone().offset(4 * first).len(end - first);
    let mut stream = gpu.reduce_stream(&reduce).unwrap();
    stream.feed(&values[..13]).unwrap();
    stream.feed_buffer(part(13, 50_001)).unwrap();
    assert_refused(stream.feed_buffer(part(0, 9).len_from(part(0, 1))), "Invalid", "remove the `len_from`");
    assert_refused(stream.feed_buffer(part(9, 80_000)), "Range", "shorten it");
    stream.feed_buffer(part(5, 5)).unwrap();
    stream.feed(&values[50_001..]).unwrap();
    assert_eq!(stream.finish(), Ok(hash_of(&values)));
    assert_eq!(Input::from(Slice::<u64>::new(input.buffer()).offset(8).stride(16)).element_count(), Ok(17_500));
}
