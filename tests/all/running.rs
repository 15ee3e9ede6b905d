//! Running sums of floats: each result is the carry tree of the elements up to it, and so they never fall.

use crate::probes::{HASH, finish, lift, lifted, mix, running, tree};
use crate::scan::{cases, check, compile};
use crate::segments::{length_lists, offsets_of, parts};
use crate::support::{Random, Setup, assert_same, gpu, gpu_without_f64};
use wgpu_reduce::dynamic::{self, Kind, Values};
use wgpu_reduce::op::{Map, Max, Operator, ScaledSum, SkipNan, Sum, SumOfSquares, Twin, Wgsl};
use wgpu_reduce::{Axis, Profile, Scalar, ScanAlgorithm, reference};

/// The digest of a grouping, scanned as a float sum is.
struct RunningHash;

impl Operator<u32> for RunningHash {
    type Output = u32;

    fn wgsl(&self) -> Wgsl {
        HASH.wgsl().running()
    }
}

/// All `n + 1` exclusive results.
fn running_hashes(values: &[u32], initial: Option<u32>) -> Vec<u32> {
    let first = initial.map(|value| lift(value, u64::MAX));
    let later = running(&lifted(values), mix).into_iter().map(|acc| Some(first.map_or(acc, |first| mix(first, acc))));
    [first]
        .into_iter()
        .chain(later)
        .zip(usize::from(initial.is_some())..)
        .map(|(acc, held)| finish(acc, held))
        .collect()
}

#[test]
fn the_oracle_gives_the_carry_tree_of_each_prefix() {
    let values = Random(1).words(300);
    let trees: Vec<u32> = (1..=300).map(|len| tree(&values[..len], mix).unwrap()).collect();
    assert_eq!(running(&values, mix), trees);
}

#[test]
fn whole_scans_keep_the_order() {
    let values = Random(2).words(150_000);
    for setup in Setup::both_sizes() {
        let (gpu, is_tiny) = (setup.gpu(), setup.switches.tiny_tiles);
        let cases = if is_tiny { cases(140, 1 << 16) } else { cases(9, 1 << 17) };
        let scan = compile(&gpu, RunningHash, ScanAlgorithm::ReduceThenScan, is_tiny);
        check(&gpu, (&scan, is_tiny), &values, &cases, running_hashes, setup);
        if setup.profile == Profile::Hardware {
            let gpu = Setup { subgroups: !is_tiny, ..setup }.with(|switches| switches.withhold = 5).gpu();
            let scan = compile(&gpu, RunningHash, ScanAlgorithm::LookBack, !is_tiny);
            check(&gpu, (&scan, !is_tiny), &values, &cases, running_hashes, ("look-back", setup));
        }
    }
}

#[test]
fn streams_and_scans_in_place_keep_the_order() {
    let values = Random(3).words(120_001);
    let (hardware, software) = (Setup::tiny(Profile::Hardware), Setup::tiny(Profile::Software));
    for (setup, algorithm) in [(hardware, ScanAlgorithm::LookBack), (software, ScanAlgorithm::Auto)] {
        let gpu = setup.gpu();
        let scan = compile(&gpu, RunningHash, algorithm, false).initial(gpu.upload(&[9]).unwrap());
        let mut stream = gpu.scan_stream(&scan).unwrap();
        let mut got: Vec<u32> = values.chunks(7001).flat_map(|portion| stream.feed(portion).unwrap()).collect();
        got.extend(stream.finish().unwrap());
        assert_same(&got, &running_hashes(&values, Some(9))[1..], setup);

        let (whole, scan) = (gpu.upload(&values).unwrap(), gpu.context().scan::<u32, _>(RunningHash).in_place());
        gpu.run(&scan.compile_lazily().unwrap().bind(&whole, &whole).unwrap()).unwrap();
        assert_same(&gpu.read(&whole).unwrap(), &running_hashes(&values, None)[1..], ("in place", setup));
    }
}

#[test]
fn axes_and_segments_keep_the_order() {
    for setup in Setup::both_sizes() {
        let gpu = setup.gpu();
        for shape @ [_, len, inner] in [[70, 3, 1], [5, 48, 1], [3, 20_480, 1], [3, 9001, 1], [2, 1500, 9]] {
            let values = Random(4).words(shape.iter().product());
            let got = gpu.scan_axis(RunningHash, &values, &Axis::new(&shape.map(|size| size as u64), 1)).unwrap();
            for line in 0..values.len() / len {
                let of_line =
                    |all: &[u32]| (0..len).map(|i| all[(line / inner * len + i) * inner + line % inner]).collect();
                let [got, values]: [Vec<u32>; 2] = [of_line(&got), of_line(&values)];
                assert_same(&got, &running_hashes(&values, None)[1..], (shape, line, setup));
            }
        }
        for lengths in length_lists() {
            let offsets = offsets_of(0, &lengths);
            let values = Random(5).words(offsets[lengths.len()] as usize);
            let exclusive = |part: &[u32]| running_hashes(part, None)[..part.len()].to_vec();
            let expected: Vec<u32> = parts(&values, &offsets).flat_map(exclusive).collect();
            assert_same(&gpu.scan_segments_exclusive(RunningHash, &values, &offsets).unwrap(), &expected, setup);
        }
    }
}

/// Three tenths of them are 0.
fn probabilities() -> Vec<f32> {
    let mut random = Random(6);
    (0..128_256).map(|_| if random.below(10) < 3 { 0.0 } else { random.below(1 << 24) as f32 / 7.5e11 }).collect()
}

#[test]
fn a_running_sum_never_falls_and_ends_with_the_reduces_bits() {
    let values = probabilities();
    let expected = running(&values, |a, b| a + b);
    let steps = || expected.windows(2).zip(&values[1..]);
    assert!(steps().all(|(pair, &value)| pair[0] <= pair[1] && (value > 0.0 || pair[0] == pair[1])));
    assert_same(&reference::scan(Sum, &values), &expected, "the reference");
    for profile in [Profile::Hardware, Profile::Software] {
        let gpu = Setup::full(profile).gpu();
        assert_same(&gpu.scan(Sum, &values).unwrap(), &expected, profile);
        assert_eq!(gpu.reduce(Sum, &values).unwrap(), expected[values.len() - 1]);
    }
    let values = [0.3f64, 0.1, 0.2, 0.2, 0.7, 0.2, 0.1, 0.0];
    assert_eq!(gpu_without_f64().scan(Sum, &values).unwrap()[6..], [reference::reduce(Sum, &values); 2]);
}

#[test]
fn adapters_keep_the_sums_order_and_other_operators_their_own() {
    // Seven values fold from the left as `(abcd·ef)·g`, which loses both ones.
    let values = [16_777_216f32, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0];
    fn last<O: Twin<f32, Output: PartialEq + std::fmt::Debug> + Copy>(op: O, values: &[f32]) -> O::Output {
        let result = gpu().scan(op, values).unwrap()[6];
        assert_eq!(result, reference::scan(op, values)[6]);
        result
    }
    assert_eq!([last(Sum, &values), last(ScaledSum, &values), last(SkipNan(Sum), &values)], [16_777_218.0; 3]);
    let same = Map::<f32, _>::new(Wgsl::new("same", "fn map(x: f32) -> f32 { return x; }"), Sum);
    assert_eq!(gpu().scan(same, &values).unwrap()[6], 16_777_218.0);
    assert_eq!(reference::scan(Sum, &values.map(|x| [x; 2]))[6], [16_777_218.0; 2]);

    assert_eq!(last(SumOfSquares, &values.map(f32::sqrt)), 16_777_216.0);
    assert_eq!(last((Sum, Max), &values).split().0, 16_777_216.0);
    let over_bytes = |op: dynamic::Op| {
        dynamic::reference::scan(op, Values::new(Scalar::F32, bytemuck::cast_slice(&values))).unwrap()
    };
    assert_eq!(over_bytes(Kind::Sum.into())[24..], 16_777_218f32.to_le_bytes());
    assert_eq!(over_bytes(dynamic::Op::from(Kind::Sum).and(Kind::Max))[48..52], 16_777_216f32.to_le_bytes());
}
