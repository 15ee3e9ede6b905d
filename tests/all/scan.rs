//! Scans, at every output.

use crate::probes::{HASH, Intervals, hash_prefixes, interval_prefixes};
use crate::support::{Guarded, Random, Setup, around, assert_same, gpu, powers_of_two};
use std::fmt::Debug;
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::{Operator, Sum, Wide};
use wgpu_reduce::{Element, Error, Profile, Scan, ScanAlgorithm, Slice, wgpu};

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub len: usize,
    /// Of the input and the output, in words.
    pub offset: usize,
    pub gap: usize,
    pub initial: Option<u32>,
}

/// Every short length and every boundary, with the other choices taking turns.
pub fn cases(short: usize, longest: usize) -> Vec<Case> {
    let mut random = Random(30);
    let lengths = (0..=short).chain(around(powers_of_two(longest).chain([3 * longest / 4]))).collect::<Vec<_>>();
    let case = |(turn, len)| Case {
        len,
        offset: if turn % 2 == 0 { 0 } else { random.below(4) },
        gap: usize::from(turn % 7 == 6),
        initial: (turn % 5 < 2).then_some(1),
    };
    lengths.into_iter().chain([longest / 3, longest + 12_345]).enumerate().map(case).collect()
}

/// `oracle` gives the `n + 1` exclusive results of `n` values.
pub fn check<O: Element + bytemuck::Pod + PartialEq + Debug>(
    gpu: &Gpu,
    (scan, exclusive): (&Scan<u32, O>, bool),
    values: &[u32],
    cases: &[Case],
    oracle: impl Fn(&[u32], Option<u32>) -> Vec<O>,
    label: impl Debug,
) {
    let input = gpu.upload(values).unwrap();
    for case in cases {
        let (output, total) =
            (Guarded::<O>::new(gpu, case.len, case.offset, case.gap), Guarded::<O>::new(gpu, 1, 1, 0));
        let scan =
            case.initial.map_or(scan.clone(), |value| scan.initial(gpu.upload(&[value]).unwrap())).total(&total.slice);
        gpu.run(&scan.bind(input.clone().offset(4 * case.offset as u64).len(case.len as u64), &output.slice).unwrap())
            .unwrap();
        let expected = oracle(&values[case.offset..][..case.len], case.initial);
        assert_same(&output.read(gpu), &expected[usize::from(!exclusive)..][..case.len], (case, exclusive, &label));
        assert_same(&total.read(gpu), &expected[case.len..], ("total", case, &label));
    }
}

pub fn compile<O: Operator<u32>>(gpu: &Gpu, op: O, algorithm: ScanAlgorithm, exclusive: bool) -> Scan<u32, O::Output> {
    let builder = gpu.context().scan(op).algorithm(algorithm);
    if exclusive { builder.exclusive() } else { builder }.compile_lazily().unwrap()
}

fn check_intervals(setup: Setup, algorithm: ScanAlgorithm, exclusive: bool, cases: &[Case]) {
    let gpu = setup.gpu();
    let values: Vec<u32> = (2..cases.iter().map(|case| case.len as u32).max().unwrap() + 6).collect();
    let scan = compile(&gpu, Intervals, algorithm, exclusive);
    check(&gpu, (&scan, exclusive), &values, cases, interval_prefixes, (algorithm, setup));
}

#[test]
fn every_algorithm_equals_the_sequential_scan() {
    for &algorithm in ScanAlgorithm::ALL.iter().filter(|&&algorithm| algorithm != ScanAlgorithm::Auto) {
        for setup in Setup::both_sizes() {
            let (short, longest) = if setup.switches.tiny_tiles { (300, 1 << 13) } else { (9, 1 << 15) };
            check_intervals(setup, algorithm, false, &cases(short, longest));
            if setup.switches.tiny_tiles {
                check_intervals(Setup { subgroups: false, ..setup }, algorithm, true, &cases(5, 1 << 13));
            }
        }
    }
}

#[test]
fn the_default_scan_has_the_fixed_order() {
    let values = Random(31).words(150_000);
    for setup in Setup::all() {
        let gpu = setup.gpu();
        let (short, longest) = if setup.switches.tiny_tiles { (300, 1 << 16) } else { (20, 1 << 17) };
        let exclusive = !setup.subgroups;
        let scan = compile(&gpu, HASH, ScanAlgorithm::Auto, exclusive);
        check(&gpu, (&scan, exclusive), &values, &cases(short, longest), hash_prefixes, setup);
    }
}

#[test]
fn an_exclusive_scan_begins_with_the_identity() {
    assert_eq!(gpu().scan_exclusive(Sum, &[3u32, 1, 7, 0, 4, 1, 6, 3]).unwrap(), [0, 3, 4, 11, 11, 15, 16, 22]);
}

#[test]
fn a_scan_works_in_place() {
    let values = Random(34).words(70_004);
    for setup in Setup::both_sizes() {
        let gpu = setup.gpu();
        let scan = gpu.context().scan::<u32, _>(HASH).in_place().compile_lazily().unwrap();
        for (offset, len) in [(0, 0), (0, 5), (0, 4097), (1, 20_000), (4, 32_768), (0, 70_001)] {
            let whole = gpu.upload(&values).unwrap();
            let part = whole.clone().offset(4 * offset as u64).len(len as u64);
            gpu.run(&scan.bind(&part, &part).unwrap()).unwrap();
            let mut expected = values.clone();
            expected[offset..][..len].copy_from_slice(&hash_prefixes(&values[offset..][..len], None)[1..]);
            assert_same(&gpu.read(&whole).unwrap(), &expected, (offset, len, setup));
        }
    }
    let refusal =
        gpu().context().scan::<u32, _>(Sum).in_place().algorithm(ScanAlgorithm::LookBack).compile().unwrap_err();
    assert!(matches!(refusal, Error::Refused(_)), "{refusal}");
}

#[test]
fn a_buffer_may_end_inside_a_vector() {
    for (setup, algorithm) in [
        (Setup::tiny(Profile::Hardware), ScanAlgorithm::LookBack),
        (Setup::tiny(Profile::Hardware), ScanAlgorithm::ReduceThenScan),
        (Setup::tiny(Profile::Software), ScanAlgorithm::ReduceThenScan),
    ] {
        let gpu = setup.gpu();
        for len in [1, 129, 1001, 9003] {
            let values: Vec<u32> = (1..=len).collect();
            let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
            let descriptor =
                wgpu::BufferDescriptor { label: None, size: u64::from(len) * 12, usage, mapped_at_creation: false };
            let output = Slice::new(&gpu.device().create_buffer(&descriptor));
            gpu.run(&compile(&gpu, Intervals, algorithm, false).bind(gpu.upload(&values).unwrap(), &output).unwrap())
                .unwrap();
            assert_same(&gpu.read(&output).unwrap(), &interval_prefixes(&values, None)[1..], (len, algorithm, setup));
        }
    }
}

#[test]
fn a_scan_follows_a_length_on_the_gpu() {
    let values: Vec<u32> = (2..20_002).collect();
    let lengths = around([1, 128, 4096, 8192, 16_384]).into_iter().chain([20_000, 99_999]);
    for (setup, live) in
        Setup::both_sizes().into_iter().flat_map(|setup| lengths.clone().map(move |live| (setup, live)))
    {
        let (gpu, len) = (setup.gpu(), live.min(20_000));
        let input = gpu.upload(&values).unwrap().len_from(gpu.upload(&[live as u32]).unwrap());
        let (output, total) = (Guarded::new(&gpu, 20_000, 0, 0), gpu.allocate(1).unwrap());
        gpu.run(&compile(&gpu, HASH, ScanAlgorithm::Auto, false).total(&total).bind(&input, &output.slice).unwrap())
            .unwrap();
        let expected = hash_prefixes(&values[..len], None);
        assert_same(&output.read_first(&gpu, len), &expected[1..], (live, setup));
        assert_same(&gpu.read(&total).unwrap(), &expected[len..], ("total", live, setup));

        for algorithm in [ScanAlgorithm::LookBack, ScanAlgorithm::Blelloch] {
            let (output, total) = (Guarded::new(&gpu, 20_000, 0, 0), gpu.allocate(1).unwrap());
            gpu.run(&compile(&gpu, Intervals, algorithm, true).total(&total).bind(&input, &output.slice).unwrap())
                .unwrap();
            let got = [output.read_first(&gpu, len), gpu.read(&total).unwrap()].concat();
            assert_same(&got, &interval_prefixes(&values[..len], None), (live, algorithm, setup));
        }
    }
}

#[test]
fn one_tile_takes_one_dispatch() {
    for profile in [Profile::Hardware, Profile::Software] {
        let gpu = Setup::full(profile).gpu();
        let (exact, ordered) =
            (compile(&gpu, Sum, ScanAlgorithm::Auto, false), compile(&gpu, HASH, ScanAlgorithm::Auto, false));
        for scan in [exact, ordered] {
            let plan = scan.bind(gpu.allocate(scan.tile()).unwrap(), gpu.allocate(scan.tile()).unwrap()).unwrap();
            assert_eq!(plan.dispatch_count(), 1, "{scan:?} with {profile}");
        }
    }
}

#[test]
fn wide_results_and_narrow_elements_scan() {
    let bytes: Vec<u8> = Random(35).words(20_001).into_iter().map(|word| word as u8).collect();
    let add = |sum: &mut u64, &byte: &u8| {
        *sum += u64::from(byte);
        Some(*sum)
    };
    let expected: Vec<u64> = bytes.iter().scan(0, add).collect();
    for profile in [Profile::Hardware, Profile::Software] {
        assert_same(&Setup::full(profile).gpu().scan(Wide(Sum), &bytes).unwrap(), &expected, profile);
    }
}
