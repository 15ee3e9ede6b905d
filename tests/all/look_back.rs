//! The scan in one pass: its order, its protocol, and the dispatches that it takes.

use crate::probes::{HASH, Intervals, hash_prefixes, interval_prefixes, running};
use crate::scan::{Case, cases, check, compile};
use crate::support::{Random, Setup, assert_same, write};
use wgpu_reduce::op::{Map, Sum, Wgsl};
use wgpu_reduce::{Profile, ScanAlgorithm};

fn check_order(setup: Setup, exclusive: bool, cases: &[Case]) {
    let (gpu, values) = (setup.gpu(), Random(36).words(cases.iter().map(|case| case.len).max().unwrap() + 4));
    let scan = compile(&gpu, HASH, ScanAlgorithm::LookBack, exclusive);
    check(&gpu, (&scan, exclusive), &values, cases, hash_prefixes, setup);
}

fn plain(lengths: &[usize]) -> Vec<Case> {
    lengths.iter().map(|&len| Case { len, offset: 0, gap: 0, initial: (len % 2 == 1).then_some(1) }).collect()
}

/// The hardware profile as a GPU gets it, with no windows for the sake of a loop limit.
fn unthrottled() -> Setup {
    Setup::full(Profile::Hardware).with(|switches| switches.no_loop_limit = true)
}

#[test]
fn one_pass_has_the_fixed_order() {
    for setup in Setup::all().filter(|setup| setup.subgroups || setup.profile == Profile::Hardware) {
        let (short, longest) = if setup.switches.tiny_tiles { (140, 1 << 15) } else { (9, 1 << 14) };
        check_order(setup, !setup.subgroups, &cases(short, longest));
    }
    // More tiles than two levels hold.
    check_order(unthrottled(), false, &plain(&[(1 << 22) + (1 << 17) + 4099]));
    // Windows of one tile, and of less than one.
    for binding in [16 << 10, 4 << 10] {
        check_order(unthrottled().with(|s| s.binding_limit = Some(binding)), false, &plain(&[4096, 29_001]));
    }
}

#[test]
fn one_pass_has_the_fixed_order_with_the_subgroups_of_gpus() {
    for (lanes, withhold) in [(32, 0), (64, 5), (128, 0)] {
        let setup =
            unthrottled().with(|s| (s.emulated_lanes, s.scrambled_lanes, s.withhold) = (Some(lanes), true, withhold));
        check_order(setup, false, &plain(&[5, 4096, 34 * 4096 + 77]));
    }
}

#[test]
fn look_back_rebuilds_what_is_withheld_with_the_same_bits() {
    let (cases, floats) = (plain(&[1, 257, 3000, 4096, 9001]), Random(37).floats(9001));
    let sums: Vec<u32> = running(&floats, |a, b| a + b).into_iter().map(f32::to_bits).collect();
    for every in [2, 7, 1] {
        let withheld = |profile| Setup::tiny(profile).with(|switches| switches.withhold = every);
        check_order(withheld(Profile::Hardware), false, &cases);
        check_order(withheld(Profile::Software), false, &cases);
        // A built-in's rebuilt nodes are published at every level.
        let got = withheld(Profile::Hardware).gpu().scan(Sum, &floats).unwrap();
        assert_same(bytemuck::cast_slice(&got), &sums, every);
    }
}

#[test]
fn look_back_reads_what_is_published() {
    let (values, setup) = ((2..1026).collect::<Vec<u32>>(), Setup::tiny(Profile::Hardware));
    let is_right = |setup: Setup| {
        let gpu = setup.gpu();
        let mut stream = gpu.scan_stream(&compile(&gpu, Intervals, ScanAlgorithm::LookBack, false)).unwrap();
        [stream.feed(&values).unwrap(), stream.finish().unwrap()].concat() == interval_prefixes(&values, None)[1..]
    };
    // A total that is still on its way may be recomputed, but then the same slot is poisoned again.
    assert!(!(0..8).all(|_| is_right(setup.with(|s| s.poison = 1))));
    assert!(is_right(setup.with(|s| (s.poison, s.withhold) = (1, 2))));
}

#[test]
fn one_look_back_plan_replays_a_thousand_times() {
    let (gpu, mut random) = (Setup::tiny(Profile::Hardware).gpu(), Random(33));
    let (input, len) = (gpu.allocate::<u32>(5000).unwrap(), gpu.allocate(1).unwrap());
    let output = gpu.allocate(5000).unwrap();
    let plan =
        compile(&gpu, Intervals, ScanAlgorithm::LookBack, false).bind(input.clone().len_from(&len), &output).unwrap();
    for replay in 0..1000 {
        let (first, count) = (1 + random.below(1 << 30) as u32, random.below(5001));
        let values: Vec<u32> = (first..).take(count).collect();
        write(&gpu, &input, &values);
        write(&gpu, &len, &[count as u32]);
        gpu.run(&plan).unwrap();
        assert_same(
            &gpu.read(output.clone().len(count as u64)).unwrap(),
            &interval_prefixes(&values, None)[1..],
            replay,
        );
    }
}

#[test]
fn a_gpu_scans_and_selects_in_one_dispatch_after_the_clear() {
    let (gpu, len) = (unthrottled().gpu(), 1 << 24);
    let (input, output) = (gpu.allocate::<u32>(len).unwrap(), gpu.allocate::<u32>(len).unwrap());
    let (context, count) = (gpu.context(), gpu.allocate(1).unwrap());
    let floats = |words: &wgpu_reduce::Slice<u32>| wgpu_reduce::Slice::<f32>::new(words.buffer());
    let odd = Wgsl::new("odd", "fn keep(x: u32) -> bool { return x % 2u == 1u; }");
    let plans = [
        context.scan::<u32, _>(Sum).compile_lazily().unwrap().bind(&input, &output),
        context.scan::<f32, _>(Sum).compile_lazily().unwrap().bind(floats(&input), floats(&output)),
        context.select::<u32>(odd).compile_lazily().unwrap().bind(&input, &output, &count),
    ];
    assert_eq!(plans.map(|plan| plan.unwrap().dispatch_count()), [2, 2, 2]);
}

#[test]
fn auto_rebuilds_no_total_through_a_users_map() {
    let gpu = unthrottled().gpu();
    let (input, output) = (gpu.allocate::<u32>(1 << 16).unwrap(), gpu.allocate::<u32>(1 << 16).unwrap());
    // A compiler may fuse this in one copy and not in another, though the sum that takes it is exact.
    let scaled = Wgsl::new("scaled", "fn map(x: u32) -> u32 { return u32(f32(x) * 0.1 + 0.7); }");
    let dispatches = |algorithm| {
        let op = Map::<u32, _>::new(scaled.clone(), Sum);
        let scan = gpu.context().scan::<u32, _>(op).algorithm(algorithm).compile_lazily().unwrap();
        scan.bind(&input, &output).unwrap().dispatch_count()
    };
    let algorithms = [ScanAlgorithm::LookBack, ScanAlgorithm::ReduceThenScan, ScanAlgorithm::Propagate];
    assert_eq!((algorithms.map(dispatches), dispatches(ScanAlgorithm::Auto)), ([2, 3, 4], 4));
}

#[test]
fn the_windows_of_a_look_back_share_one_clear() {
    let gpu = unthrottled().with(|switches| switches.binding_limit = Some(1 << 20)).gpu();
    let scan = compile(&gpu, Sum, ScanAlgorithm::LookBack, false);
    let dispatches = |len| scan.bind(gpu.allocate(len).unwrap(), gpu.allocate(len).unwrap()).unwrap().dispatch_count();
    assert_eq!([1 << 18, 1 << 19, 1 << 21].map(dispatches), [2, 3, 9]);
}
