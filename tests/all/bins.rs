//! A result for each bin, and for each distinct key.

use crate::key_data::{Key, SHAPES, Shape, assert_refused, awkward, bits_of, image, stable_order};
use crate::probes::{HASH, hash_of, tree};
use crate::support::{Guarded, Random, Setup, TINY_BINDING, assert_same, gpu, write};
use wgpu_reduce::op::{ArgMax, Count, Dot, Exact, Map, Max, Mean, MinMax, SkipNan, Sum, Wgsl, Wide};
use wgpu_reduce::{Error, Profile, reference};

fn tiny_setups() -> [Setup; 2] {
    [Profile::Hardware, Profile::Software].map(Setup::tiny)
}

/// `fold` of each bin's values, and how many have no bin.
fn by_bin<T: Copy, O>(values: &[T], keys: &[u32], bins: u32, fold: impl Fn(&[T]) -> O) -> (Vec<O>, u64) {
    let mut members = vec![Vec::new(); bins as usize];
    values
        .iter()
        .zip(keys)
        .filter(|(_, key)| **key < bins)
        .for_each(|(&value, &key)| members[key as usize].push(value));
    (members.iter().map(|members| fold(members)).collect(), keys.iter().filter(|&&key| key >= bins).count() as u64)
}

fn wrapping_sum(values: &[u32]) -> u32 {
    values.iter().copied().fold(0, u32::wrapping_add)
}

/// `Random::floats` are whole multiples of 2⁻³⁵.
fn exact_sum(values: &[f32]) -> f32 {
    values.iter().map(|&x| (f64::from(x) * 2f64.powi(35)) as i128).sum::<i128>() as f32 * 2f32.powi(-35)
}

#[test]
fn each_bin_has_the_bits_of_its_elements_alone_by_both_roads() {
    let mut random = Random(170);
    for setup in tiny_setups().into_iter().chain([Setup::full(Profile::Hardware)]) {
        let gpu = setup.gpu();
        let by_sort = gpu.context().reduce_bins::<u32, u32, _>(HASH).compile_lazily().unwrap();
        let by_atomics = gpu.context().reduce_bins::<u32, u32, _>(Sum).compile_lazily().unwrap();
        // One pass of the sort and several, and bins that fill workgroup memory and pass it.
        let cases =
            [(0, 3), (1, 1), (3001, 1), (5000, 7), (4097, 256), (2049, 257), (9000, 4080), (7001, 4081), (600, 70_000)];
        for (turn, (len, bins)) in
            cases.into_iter().enumerate().filter(|(_, (_, bins))| *bins < 5000 || !setup.switches.tiny_tiles)
        {
            let (shape, skip) = (SHAPES[turn % 5], turn % 2);
            let keys = shape.keys(&mut random, len + skip, u64::from(bins + bins / 8 + 1));
            let (values, on_gpu) =
                (random.words(len), gpu.upload(&keys).unwrap().offset(4 * skip as u64).len(len as u64));
            for (reduce, fold) in [(&by_sort, hash_of as fn(&[u32]) -> u32), (&by_atomics, wrapping_sum)] {
                let (output, left_out) =
                    (Guarded::new(&gpu, bins as usize, turn % 3, turn % 2), Guarded::new(&gpu, 1, 1, 0));
                let plan =
                    reduce.left_out(&left_out.slice).bind(gpu.upload(&values).unwrap(), &on_gpu, bins, &output.slice);
                gpu.run(&plan.unwrap()).unwrap();
                let (expected, case) = (by_bin(&values, &keys[skip..], bins, fold), (len, bins, shape, setup));
                assert_same(&output.read(&gpu), &expected.0, case);
                assert_same(&left_out.read(&gpu), &[expected.1 as u32], case);
            }
        }
    }
}

#[test]
fn float_sums_are_those_of_the_tree_or_exact() {
    let (values, keys) = ([1e8f32, 5.0, 1.0, -1e8, 1.0], [0u32, 1, 0, 0, 0]);
    assert_eq!(gpu().reduce_bins(Sum, &values, &keys, 2).unwrap().results, [0.0, 5.0]);
    assert_eq!(gpu().reduce_bins(Exact(Sum), &values, &keys, 2).unwrap().results, [2.0, 5.0]);
    let special = [f32::INFINITY, -0.0, f32::MAX, 1e-45, f32::MAX, -f32::MAX, 1.0, -3e-45];
    let sums = gpu().reduce_bins(Exact(Sum), &special, &[0u32, 1, 2, 3, 2, 2, 0, 3], 5).unwrap().results;
    assert_eq!(bits_of(&sums), bits_of(&[f32::INFINITY, -0.0, f32::MAX, -1e-45, 0.0]));

    let mut random = Random(171);
    // The last has more bins than one binding holds accumulators for, and an input of three bindings.
    let cases = [(Shape::Uniform, 3, 9000), (Shape::Skewed, 300, 5000), (Shape::Uniform, 1400, 40_000)];
    for (setup, (shape, bins, len)) in tiny_setups().into_iter().flat_map(|setup| cases.map(|case| (setup, case))) {
        let (values, keys) = (random.floats(len), shape.keys(&mut random, len, u64::from(bins) + 1));
        let (got, expected) = (
            setup.gpu().reduce_bins(Exact(Sum), &values, &keys, bins).unwrap(),
            by_bin(&values, &keys, bins, exact_sum),
        );
        assert_same(&got.results, &expected.0, (shape, bins, setup));
        assert_eq!(got.left_out, expected.1);
        let in_tree_order = by_bin(&values, &keys, bins, |values| tree(values, |a, b| a + b).unwrap_or(0.0));
        assert_same(&reference::reduce_bins(Sum, &values, &keys, bins).unwrap().results, &in_tree_order.0, shape);
    }
}

#[test]
fn operators_that_count_filter_or_zip_and_keys_of_any_width() {
    let (gpu, mut random) = (gpu(), Random(172));
    let (values, keys) = (awkward::<i32>(&mut random, 3000), Shape::Uniform.keys(&mut random, 3000, 12));
    let narrow: Vec<i8> = keys.iter().map(|&key| if key < 10 { key as i8 } else { -1 }).collect();
    let long: Vec<u64> = keys.iter().map(|&key| if key < 10 { key.into() } else { 1 << 32 }).collect();

    let mean = |values: &[i32]| values.iter().map(|&x| i64::from(x)).sum::<i64>() as f64 / values.len() as f64;
    let means = gpu.reduce_bins(Mean, &values, &narrow, 10).unwrap();
    assert_eq!((means.results, means.left_out), by_bin(&values, &keys, 10, mean));

    let floats = awkward::<f32>(&mut random, 3000)
        .into_iter()
        .map(|x| if x.is_infinite() { 1.0 } else { x })
        .collect::<Vec<_>>();
    let peak = |values: &[f32]| {
        (
            values.iter().copied().filter(|x| !x.is_nan()).fold(f32::MIN, f32::max),
            values.iter().filter(|x| !x.is_nan()).count() as u64,
        )
    };
    let peaks = gpu.reduce_bins(SkipNan((Max, Count)), &floats, &long, 10).unwrap().results;
    assert_same(
        &peaks.iter().map(|both| both.split()).collect::<Vec<_>>(),
        &by_bin(&floats, &keys, 10, peak).0,
        "peaks",
    );

    let pairs: Vec<(i32, i32)> = values.iter().copied().zip(values.iter().copied().rev()).collect();
    let dot = |pairs: &[(i32, i32)]| pairs.iter().fold(0i32, |sum, (a, b)| sum.wrapping_add(a.wrapping_mul(*b)));
    let reversed: Vec<i32> = pairs.iter().map(|pair| pair.1).collect();
    assert_eq!(
        gpu.reduce_bins(Dot, (&values, &reversed), &keys, 10).unwrap().results,
        by_bin(&pairs, &keys, 10, dot).0
    );

    // An index is that within the bin, so this takes the sort.
    let bytes: Vec<u8> = values.iter().map(|&x| x as u8).collect();
    let first_peak = |bytes: &[u8]| bytes.iter().position(|x| Some(x) == bytes.iter().max()).unwrap() as u64;
    assert_eq!(gpu.reduce_bins(ArgMax, &bytes, &long, 10).unwrap().results, by_bin(&bytes, &keys, 10, first_peak).0);
}

#[test]
fn a_key_function_has_its_own_resources_and_follows_a_length_on_the_gpu() {
    let source = "
        @group(1) @binding(0) var<uniform> modulus: u32;
        fn key(x: u32, at: WrPosition) -> u32 { return (x / 4u + at.index.x) % modulus; }";
    let (gpu, values) = (Setup::tiny(Profile::Hardware).gpu(), Random(173).words(5000));
    let [len, modulus, left_out] = [(); 3].map(|()| gpu.allocate::<u32>(1).unwrap());
    let (input, output) = (gpu.upload(&values).unwrap().len_from(&len), gpu.allocate(300).unwrap());
    let by_sort = gpu.context().reduce_bins_by::<u32, _>(Wgsl::new("wheel", source), HASH).compile_lazily().unwrap();
    let by_atomics = gpu.context().reduce_bins_by::<u32, _>(Wgsl::new("wheel", source), Sum).compile_lazily().unwrap();
    for (reduce, fold) in [(by_sort, hash_of as fn(&[u32]) -> u32), (by_atomics, wrapping_sum)] {
        let plan = reduce.resource(0, &modulus).left_out(&left_out).bind(&input, 300, &output).unwrap();
        for (live, wheel) in [(7000, 400), (0, 400), (1234, 5), (4999, 100_000)] {
            write(&gpu, &len, &[live]);
            write(&gpu, &modulus, &[wheel]);
            gpu.run(&plan).unwrap();
            let keys: Vec<u32> = values.iter().zip(0..live).map(|(x, i)| (x / 4 + i) % wheel).collect();
            let expected = by_bin(&values, &keys, 300, fold);
            assert_same(&gpu.read(&output).unwrap(), &expected.0, (live, wheel));
            assert_eq!(gpu.read(&left_out).unwrap(), [expected.1 as u32]);
        }
    }
}

#[test]
fn a_textures_labels_give_the_places_of_their_texels() {
    let (gpu, labels) = (gpu(), Shape::Uniform.keys(&mut Random(174), 45, 4));
    let texels: Vec<[f32; 4]> = labels.iter().map(|&label| [label as f32; 4]).collect();
    let label = || Wgsl::new("label", "fn key(x: f32) -> u32 { return u32(x); }");
    let place =
        || Wgsl::new("place", "fn map(x: f32, at: WrPosition) -> u32 { return at.texel.x + 1000u * at.texel.y; }");
    let (sums, reduce) =
        (gpu.allocate(4).unwrap(), gpu.context().reduce_bins_by::<f32, _>(label(), Map::<u32, _>::new(place(), Sum)));
    gpu.run(&reduce.texture().compile_lazily().unwrap().bind(image(gpu, 9, &texels), 4, &sums).unwrap()).unwrap();
    let places: Vec<u32> = (0..45).map(|i| i % 9 + 1000 * (i / 9)).collect();
    assert_eq!(gpu.read(&sums).unwrap(), by_bin(&places, &labels, 4, wrapping_sum).0);
    let ordered = gpu.context().reduce_bins_by::<f32, _>(label(), Map::<u32, _>::new(place(), HASH));
    assert_refused(ordered.texture().compile_lazily(), "reads `texel`");
}

#[test]
fn a_stream_takes_portions_of_any_size() {
    let (gpu, mut random) = (Setup::tiny(Profile::Software).gpu(), Random(175));
    let (values, keys) = (awkward::<i64>(&mut random, 30_000), Shape::Skewed.keys(&mut random, 30_000, 330));
    let words: Vec<u32> = values.iter().map(|&x| x as u32).collect();
    // Of these two only the first merges by atomics.
    let mut sums = gpu.bin_stream::<u32, u32, _>(Wide(Sum), 300).unwrap();
    let mut extents = gpu.bin_stream::<i64, u32, _>(MinMax, 300).unwrap();
    for portion in [0..0, 0..7, 7..20_000, 20_000..30_000] {
        sums.feed((&words[portion.clone()], &keys[portion.clone()])).unwrap();
        extents.feed((&values[portion.clone()], &keys[portion])).unwrap();
    }
    let (sums, extents) = (sums.finish().unwrap(), extents.finish().unwrap());
    assert_eq!(
        (sums.results, sums.left_out),
        by_bin(&words, &keys, 300, |words| words.iter().map(|&x| u64::from(x)).sum())
    );
    let extent = |values: &[i64]| values.iter().fold((i64::MAX, i64::MIN), |(min, max), &x| (min.min(x), max.max(x)));
    let got = extents.results.iter().map(|extent| (extent.min(), extent.max())).collect();
    assert_eq!((got, extents.left_out), by_bin(&values, &keys, 300, extent));
}

/// Each key with the hash of its values.
fn groups_of<K: Key>(values: &[u32], keys: &[K]) -> (Vec<u64>, Vec<u32>) {
    let key = |i: &u32| keys[*i as usize];
    let group = |positions: &[u32]| (key(&positions[0]).bits(), hash_of(&crate::key_data::picked(values, positions)));
    let order = stable_order(keys, false);
    order.chunk_by(|a, b| key(a) == key(b) || (key(a).is_nan() && key(b).is_nan())).map(group).unzip()
}

#[test]
fn groups_ascend_by_key_and_stop_at_the_capacity() {
    let mut random = Random(176);
    for setup in tiny_setups() {
        let gpu = setup.gpu();
        let reduce = gpu.context().reduce_groups::<u32, u32, _>(HASH).compile_lazily().unwrap();
        for (turn, len) in [3000, 5001, 2500, 1200, 4000, 0, 1].into_iter().enumerate() {
            let (values, keys) = (random.words(len), SHAPES[turn % 5].keys(&mut random, len, [700, 1 << 32][turn % 2]));
            let expected = groups_of(&values, &keys);
            let capacity = [len, expected.0.len(), expected.0.len().saturating_sub(1)][turn % 3];
            let [output, distinct] = [(); 2].map(|()| Guarded::<u32>::new(&gpu, capacity, 1, turn % 2));
            let [count, overflow] = [(); 2].map(|()| gpu.allocate(1).unwrap());
            let reduce = reduce.group_keys(&distinct.slice).overflow(&overflow);
            let plan = reduce.bind(gpu.upload(&values).unwrap(), gpu.upload(&keys).unwrap(), &output.slice, &count);
            gpu.run(&plan.unwrap()).unwrap();
            let written = capacity.min(expected.0.len());
            let reported = [gpu.read(&count).unwrap()[0], gpu.read(&overflow).unwrap()[0]];
            assert_eq!(reported, [written as u32, u32::from(written < expected.0.len())]);
            assert_same(&bits_of(&distinct.read_first(&gpu, written)), &expected.0[..written], (len, setup));
            assert_same(&output.read_first(&gpu, written), &expected.1[..written], (len, setup));
        }
    }
}

#[test]
fn float_keys_group_by_value() {
    let (gpu, mut random) = (Setup::tiny(Profile::Software).gpu(), Random(177));
    let (values, keys) = (random.words(2000), awkward::<f64>(&mut random, 2000));
    let groups = gpu.reduce_groups(HASH, &values, &keys).unwrap();
    assert_eq!((bits_of(&groups.keys), groups.results), groups_of(&values, &keys));
    let counts = reference::reduce_groups(Count, &[7; 5], &[0.0, f32::NAN, -0.0, -f32::NAN, -1.0]).unwrap();
    assert_eq!((bits_of(&counts.keys), counts.results), (bits_of(&[-1.0, 0.0, f32::NAN]), vec![1, 2, 2]));
}

#[test]
fn more_equal_keys_than_an_f32_counts_are_counted_exactly() {
    let keys = vec![3u8; (1 << 24) + 1];
    assert_eq!(gpu().reduce_bins(Count, &keys, &keys, 4).unwrap().results, [0, 0, 0, (1 << 24) + 1]);
}

#[test]
fn misuse_is_refused_by_name() {
    let gpu = Setup::tiny(Profile::Software).gpu();
    assert_refused(gpu.reduce_bins(Sum, &[1u32, 2], &[0u32], 1), "1 keys for 2 elements");
    assert_refused(gpu.reduce_bins(Sum, &[1u32], &[0u32], 0), "cannot be 0 bins");
    let long = vec![0u32; TINY_BINDING as usize / 4 + 1];
    assert_refused(gpu.reduce_bins(HASH, &long, &long, 1), "takes a sort of");
    assert_refused(gpu.reduce_bins_by(Wgsl::new("none", "fn other() {}"), Sum, &[1u32], 1), "must define `fn key(");
    assert!(matches!(gpu.bin_stream::<f32, u32, _>(Sum, 4), Err(Error::Refused(why)) if why.contains("Exact(Sum)")));
    assert_refused(gpu.bin_stream::<u32, u32, _>(ArgMax, 4), "in portions");
    assert_refused(gpu.bin_stream::<u32, u32, _>(Sum, 1 << 20), "use fewer");
}
