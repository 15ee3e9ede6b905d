//! Segments and runs of equal keys, each against the oracle for its elements alone.

use crate::custom::MIX;
use crate::misuse::own_devices;
use crate::probes::{EMPTY_HASH, HASH, fixed_order, hash_of, hash_prefixes, mix, tree};
use crate::support::{GUARD, Guarded, Random, Setup, around, assert_same, gpu, powers_of_two};
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::{Custom, Dot, Exact, Operator, Sum, Wgsl};
use wgpu_reduce::{Axis, Element, Error, Profile, wgpu};

pub fn offsets_of(first: usize, lengths: &[usize]) -> Vec<u32> {
    let ends = lengths.iter().scan(first, |end, length| {
        *end += length;
        Some(*end)
    });
    [first].into_iter().chain(ends).map(|offset| offset as u32).collect()
}

pub fn parts<'a, T>(values: &'a [T], offsets: &'a [u32]) -> impl Iterator<Item = &'a [T]> {
    offsets.windows(2).map(|pair| &values[pair[0] as usize..pair[1] as usize])
}

/// Lists of lengths: none, all empty, every short one, every boundary, many tiny around a giant, and skewed.
pub fn length_lists() -> Vec<Vec<usize>> {
    let mut random = Random(60);
    let mut tiny: Vec<usize> = (0..20_000).map(|_| random.below(9)).collect();
    tiny[12_345] = 70_001;
    let skewed =
        (0..300).map(|_| 1 << random.below(12)).collect::<Vec<usize>>().into_iter().map(|most| random.below(most + 1));
    vec![
        vec![],
        vec![0; 5],
        (0..300).collect(),
        around(powers_of_two(1 << 14)),
        tiny,
        skewed.collect(),
        vec![32_768; 2],
    ]
}

#[test]
fn each_segment_is_reduced_and_scanned_as_if_alone() {
    for setup in Setup::both_sizes() {
        let gpu = setup.gpu();
        for (turn, lengths) in length_lists().iter().enumerate() {
            let offsets = offsets_of(turn % 3 * 5, lengths);
            let values = Random(61).words(offsets[lengths.len()] as usize + turn % 2 * 7);
            let (input, marks) = (gpu.upload(&values).unwrap(), gpu.upload(&offsets).unwrap());
            let output = Guarded::new(&gpu, lengths.len(), turn % 4, turn % 2);
            let reduce = gpu.context().reduce_segments::<u32, _>(HASH).compile_lazily().unwrap();
            gpu.run(&reduce.bind(&input, &marks, &output.slice).unwrap()).unwrap();
            assert_same(&output.read(&gpu), &parts(&values, &offsets).map(hash_of).collect::<Vec<_>>(), (turn, setup));

            for exclusive in [false, true] {
                let scan = gpu.context().scan_segments::<u32, _>(HASH);
                let scan = if exclusive { scan.exclusive() } else { scan }.compile_lazily().unwrap();
                let output = Guarded::new(&gpu, values.len(), turn % 4, turn % 2);
                gpu.run(&scan.bind(&input, &marks, &output.slice).unwrap()).unwrap();
                let mut expected = vec![GUARD; offsets[0] as usize];
                for part in parts(&values, &offsets) {
                    expected.extend(&hash_prefixes(part, None)[usize::from(!exclusive)..][..part.len()]);
                }
                expected.resize(values.len(), GUARD);
                assert_same(&output.read(&gpu), &expected, ("scan", turn, exclusive, setup));
            }
        }
    }
}

/// Blocks are read as vectors and shifted into place, except where the binding ends within a vector.
#[test]
fn segments_may_begin_and_end_at_any_byte_of_a_vector() {
    fn check<T: Element + Into<u32>>(gpu: &Gpu, all: &[T], scans: bool) {
        let resident = gpu.upload(all).unwrap();
        for (skipped, dropped) in (0..16 / size_of::<T>()).flat_map(|skipped| [(skipped, 0), (skipped, 1)]) {
            // The last segment is a whole number of blocks, or one element more.
            let offsets = offsets_of(0, &[1025, 3, 2050 - dropped, 1024 + dropped]);
            let len = offsets[4] as usize;
            let values: Vec<u32> = all[skipped..][..len].iter().map(|&value| value.into()).collect();
            let input = resident.clone().offset((skipped * size_of::<T>()) as u64).len(len as u64);
            let (marks, output) = (gpu.upload(&offsets).unwrap(), gpu.allocate(len as u64).unwrap());
            let op = Custom::<u32>::new(HASH.wgsl());
            let reduce = gpu.context().reduce_segments::<T, _>(&op).compile_lazily().unwrap();
            gpu.run(&reduce.bind(&input, &marks, &output).unwrap()).unwrap();
            let expected: Vec<u32> = parts(&values, &offsets).map(hash_of).collect();
            assert_same(&gpu.read(output.clone().len(4)).unwrap(), &expected, (skipped, dropped));
            if scans {
                let scan = gpu.context().scan_segments::<T, _>(&op).compile_lazily().unwrap();
                gpu.run(&scan.bind(&input, &marks, &output).unwrap()).unwrap();
                let prefixes = parts(&values, &offsets).flat_map(|part| hash_prefixes(part, None).split_off(1));
                assert_same(&gpu.read(&output).unwrap(), &prefixes.collect::<Vec<_>>(), ("scan", skipped, dropped));
            }
        }
    }
    let words = Random(66).words(4200);
    for profile in [Profile::Hardware, Profile::Software] {
        check(&Setup::full(profile).gpu(), &words, true);
    }
    check(&Setup::full(Profile::Hardware).gpu(), &words.iter().map(|&word| word as u8).collect::<Vec<_>>(), false);
}

#[test]
fn host_calls_take_pairs_and_scan_exclusively() {
    let (gpu, a, b) = (gpu(), vec![1u32, 2, 3, 4], [10u32, 100, 1000, 10_000]);
    assert_eq!(gpu.reduce_segments(Dot, (&a, &b), &[0, 1, 4]), Ok(vec![10, 43_200]));
    let (many, offsets) = (Random(67).words(3001), [0, 1, 3000]);
    let dot =
        |range: std::ops::Range<usize>| range.fold(0u32, |sum, i| sum.wrapping_add(many[i].wrapping_mul(many[i + 1])));
    assert_eq!(gpu.reduce_segments(Dot, (&many[..3000], &many[1..]), &offsets), Ok(vec![dot(0..1), dot(1..3000)]));
    let before = |part: &[u32]| hash_prefixes(part, None)[..part.len()].to_vec();
    assert_eq!(gpu.scan_segments_exclusive(HASH, &a, &[0, 1, 4]), Ok([before(&a[..1]), before(&a[1..])].concat()));
    assert!(matches!(gpu.reduce_segments(Dot, (&a, &b[1..]), &[0, 1]), Err(Error::Range(_))));
}

#[test]
fn the_number_of_segments_comes_from_the_gpu() {
    let (gpu, offsets) = (Setup::tiny(Profile::Hardware).gpu(), offsets_of(0, &length_lists()[4]));
    let values = Random(62).words(offsets[offsets.len() - 1] as usize);
    let reduce = gpu.context().reduce_segments::<u32, _>(HASH).compile_lazily().unwrap();
    for stored in [0, 1, 2, 8193, 12_347, 20_001, 50_000] {
        let (marks, output) =
            (gpu.upload(&offsets).unwrap().len_from(gpu.upload(&[stored]).unwrap()), Guarded::new(&gpu, 20_000, 0, 0));
        gpu.run(&reduce.bind(gpu.upload(&values).unwrap(), marks, &output.slice).unwrap()).unwrap();
        let expected: Vec<u32> = parts(&values, &offsets[..20_001.min(stored as usize)]).map(hash_of).collect();
        assert_same(&output.read_first(&gpu, expected.len()), &expected, stored);
    }
}

#[test]
fn offsets_on_the_gpu_end_where_they_first_descend() {
    let mut random = Random(63);
    let values = random.words(40_000);
    for setup in Setup::both_sizes() {
        let gpu = setup.gpu();
        let input = gpu.upload(&values).unwrap();
        let (reduce, scan) =
            (gpu.context().reduce_segments::<u32, _>(HASH), gpu.context().scan_segments::<u32, _>(HASH));
        let (reduce, scan) = (reduce.compile_lazily().unwrap(), scan.compile_lazily().unwrap());
        let wild = random.words(200);
        let within: Vec<u32> = wild.iter().map(|word| word % 41_000).collect();
        let trailing_zeros = [&[3, 700, 700, 9000][..], &[0; 50]].concat();
        // The tiny setups take these in several batches.
        let late_dip = (0..20_000).map(|i| if i == 9000 { 5 } else { 2 * i }).collect();
        for offsets in [wild, within, trailing_zeros, late_dip, [0, u32::MAX].repeat(100)] {
            let last = offsets.windows(2).position(|ends| ends[0] > ends[1]).unwrap();
            let stated: Vec<u32> = (0..offsets.len()).map(|i| offsets[i.min(last)].min(40_000)).collect();
            let totals = Guarded::<u32>::new(&gpu, offsets.len() - 1, 1, 1);
            let prefixes = Guarded::<u32>::new(&gpu, 40_000, 1, 1);
            gpu.run(&reduce.bind(&input, gpu.upload(&offsets).unwrap(), &totals.slice).unwrap()).unwrap();
            gpu.run(&scan.bind(&input, gpu.upload(&offsets).unwrap(), &prefixes.slice).unwrap()).unwrap();
            assert_same(&totals.read(&gpu), &parts(&values, &stated).map(hash_of).collect::<Vec<_>>(), setup);
            let mut expected = vec![GUARD; stated[0] as usize];
            expected.extend(parts(&values, &stated).flat_map(|part| hash_prefixes(part, None).into_iter().skip(1)));
            expected.resize(40_000, GUARD);
            assert_same(&prefixes.read(&gpu), &expected, setup);
        }
    }
}

#[test]
fn bad_offsets_on_the_host_are_refused() {
    for (offsets, cause) in [(&[][..], "no offsets"), (&[0, 2, 1], "must not descend"), (&[0, 4], "has 3 elements")] {
        let refusal = gpu().reduce_segments(HASH, &[1, 2, 3], offsets).unwrap_err();
        assert!(matches!(&refusal, Error::Invalid(why) if why.contains(cause)), "{refusal}");
    }
    assert!(matches!(gpu().scan_segments(HASH, &[1, 2, 3], &[1, 3]), Err(Error::Invalid(_))));
}

#[test]
fn segments_take_the_exact_sum() {
    let offsets = offsets_of(0, &length_lists()[5]);
    let words = Random(64).words(offsets[offsets.len() - 1] as usize);
    let whole: Vec<i64> = words.into_iter().map(|word| i64::from(word as i32 >> 8) << (word % 24)).collect();
    let values: Vec<f32> = whole.iter().map(|&value| value as f32).collect();
    let expected: Vec<f32> = parts(&whole, &offsets).map(|part| part.iter().sum::<i64>() as f32).collect();
    assert_same(&gpu().reduce_segments(Exact(Sum), &values, &offsets).unwrap(), &expected, "reduce");
    let sums = |part: &[i64]| (1..=part.len()).map(|end| part[..end].iter().sum::<i64>() as f32).collect::<Vec<_>>();
    let expected: Vec<f32> = parts(&whole, &offsets).flat_map(sums).collect();
    assert_same(&gpu().scan_segments(Exact(Sum), &values, &offsets).unwrap(), &expected, "scan");
}

#[test]
fn runs_of_equal_keys_leave_keys_results_and_count() {
    for setup in [Setup::tiny(Profile::Hardware), Setup::full(Profile::Software)] {
        let gpu = setup.gpu();
        let runs = gpu.context().reduce_runs::<u32, u64, _>(HASH).compile_lazily().unwrap();
        for (turn, lengths) in length_lists().iter().enumerate() {
            // Keys come back after a gap, and neighbours may differ in either word alone.
            let key = |run: usize| [0, 1 << 40, 1 << 40 | 1][run % 3];
            let lengths = lengths.iter().filter(|&&length| length > 0);
            let keys: Vec<u64> = lengths.enumerate().flat_map(|(run, &length)| vec![key(run); length]).collect();
            let values = Random(65).words(keys.len());
            let with_keys = [(keys.len(), keys.len()), (keys.len(), 7), (keys.len() / 2, 40_000), (0, 3)];
            let cases = with_keys.map(|sizes| (sizes, true)).into_iter().chain([((keys.len(), 7), false)]);
            for ((live, capacity), wants_keys) in cases {
                let lengths: Vec<usize> = keys[..live].chunk_by(|a, b| a == b).map(<[u64]>::len).collect();
                let (results, run_keys) = (Guarded::new(&gpu, capacity, 1, 0), Guarded::new(&gpu, capacity, 0, 1));
                let (count, overflow) = (gpu.allocate(1).unwrap(), gpu.allocate(1).unwrap());
                let input = gpu.upload(&values).unwrap().len_from(gpu.upload(&[live as u32]).unwrap());
                let runs = if wants_keys { runs.run_keys(&run_keys.slice) } else { runs.clone() }.overflow(&overflow);
                let plan = runs.bind(input, gpu.upload(&keys).unwrap(), &results.slice, &count);
                gpu.run(&plan.unwrap()).unwrap();
                let (written, case) = (lengths.len().min(capacity), (turn, live, capacity, wants_keys, setup));
                let reported = [gpu.read(&count).unwrap(), gpu.read(&overflow).unwrap()].concat();
                assert_same(&reported, &[written as u32, u32::from(lengths.len() > capacity)], case);
                let expected_keys: Vec<u64> = (0..written).filter(|_| wants_keys).map(key).collect();
                assert_same(&run_keys.read_first(&gpu, expected_keys.len()), &expected_keys, case);
                let expected: Vec<u32> = parts(&values, &offsets_of(0, &lengths[..written])).map(hash_of).collect();
                assert_same(&results.read_first(&gpu, written), &expected, case);
            }
        }
    }
    let runs = gpu().reduce_runs(HASH, &[5, 6, 7], &[1u8, 1, 2]).unwrap();
    assert_eq!((runs.keys, runs.results), (vec![1, 2], vec![hash_of(&[5, 6]), hash_of(&[7])]));
}

#[test]
fn runs_may_fill_the_largest_buffer() {
    let [gpu] = own_devices(&wgpu::Limits { max_buffer_size: 1 << 16, ..wgpu::Limits::default() });
    let keys: Vec<u32> = (0..1 << 14).collect();
    let runs = gpu.reduce_runs(HASH, &keys, &keys).unwrap();
    assert_same(&runs.keys, &keys, "keys");
    assert_same(&runs.results, &keys.iter().map(|&value| hash_of(&[value])).collect::<Vec<_>>(), "results");
}

/// The selects that find the runs must give back their scratch words, since the segments' totals may need them all.
#[test]
fn runs_may_fill_the_scratch_binding() {
    let gpu = Setup::tiny(Profile::Hardware).with(|switches| switches.binding_limit = Some(4096)).gpu();
    let keys: Vec<u32> = (0..2800).map(|index| index / 100).collect();
    let (resident, results, count) = (gpu.upload(&keys).unwrap(), gpu.allocate(28).unwrap(), gpu.allocate(1).unwrap());
    let runs =
        gpu.context().reduce_runs::<u32, u32, _>(Sum).compile_lazily().unwrap().overflow(gpu.allocate(1).unwrap());
    for len in (2560..=2800).step_by(20) {
        let input = resident.clone().len(len as u64);
        gpu.run(&runs.bind(&input, &input, &results, &count).unwrap()).unwrap();
        let expected: Vec<u32> = keys[..len].chunks(100).map(|run| run.iter().sum()).collect();
        assert_same(&gpu.read(results.clone().len(gpu.read(&count).unwrap()[0].into())).unwrap(), &expected, len);
    }
}

/// A hash that claims so long a loop that an invocation gets a short block, and a pyramid has many.
fn hash_in_short_blocks() -> Custom<u32> {
    let source = format!(
        "{MIX}
        fn identity() -> u32 {{ return {EMPTY_HASH}u; }}
        fn combine(a: u32, b: u32) -> u32 {{ var both = a; for (var i = 0; i < 1; i++) {{ both = mixed(a, b); }} return both; }}"
    );
    Custom::new(Wgsl::new("hash", source).loop_steps(300))
}

#[test]
fn a_pyramid_may_outgrow_the_scratch_binding() {
    let mut random = Random(68);
    let skewed: Vec<usize> = (0..90).map(|_| random.next() as usize % (1 << random.below(13))).collect();
    let (gpu, op) =
        (Setup::tiny(Profile::Hardware).with(|s| s.binding_limit = Some(4096)).gpu(), hash_in_short_blocks());
    let total = |part: &[u32]| tree(part, mix).unwrap_or(EMPTY_HASH);
    let prefixes = |part: &[u32]| fixed_order(part, None, mix).into_iter().flatten().collect::<Vec<_>>();
    // The binding holds the pyramid of about 5,000 elements.
    for lengths in [&[3, 60_001, 0, 2047, 5][..], &[1 << 15], &skewed] {
        let offsets = offsets_of(0, lengths);
        let values = random.words(offsets[lengths.len()] as usize);
        let totals: Vec<u32> = parts(&values, &offsets).map(total).collect();
        assert_same(&gpu.reduce_segments(&op, &values, &offsets).unwrap(), &totals, lengths);
        let expected: Vec<u32> = parts(&values, &offsets).flat_map(prefixes).collect();
        assert_same(&gpu.scan_segments(&op, &values, &offsets).unwrap(), &expected, lengths);
    }
    let values = random.words(2 * 30_001);
    let (rows, axis) = (values.chunks(30_001), Axis::new(&[2, 30_001], 1));
    assert_same(&gpu.reduce_axis(&op, &values, &axis).unwrap(), &rows.clone().map(total).collect::<Vec<_>>(), "rows");
    assert_same(&gpu.scan_axis(&op, &values, &axis).unwrap(), &rows.flat_map(prefixes).collect::<Vec<_>>(), "rows");
    let values = &values[..16_000];
    let keys: Vec<u32> = (0..values.len() as u32).map(|i| i / 7000).collect();
    let totals: Vec<u32> = values.chunks(7000).map(total).collect();
    assert_same(&gpu.reduce_runs(&op, values, &keys).unwrap().results, &totals, "runs");
}

#[test]
fn exact_sums_of_five_million_doubles() {
    // Each pair of huge terms cancels, and leaves whole numbers that any sum but an exact one loses.
    let values: Vec<f64> = (0..5_000_000).map(|i| [1e300, f64::from(i), -1e300, 1.0][i as usize % 4]).collect();
    let offsets = [0, 4, 4, 3_000_000, 5_000_000];
    let small = |part: &[f64]| part.iter().filter(|value| value.abs() < 1e300).sum::<f64>() + 0.0;
    let expected: Vec<f64> = parts(&values, &offsets).map(small).collect();
    assert_eq!(gpu().reduce_segments(Exact(Sum), &values, &offsets), Ok(expected));
}
