//! Quantiles and top-k, against a full stable sort.

use crate::key_data::{Key, assert_refused, awkward, bits_of, image, picked, stable_order};
use crate::support::{GUARD, Guarded, Random, Setup, TINY_BINDING, around, assert_same, gpu, write};
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::SkipNan;
use wgpu_reduce::quantile::{Linear, Method, Rounded};
use wgpu_reduce::{Axis, Extreme, Profile, bf16, f16, reference};

const FRACTIONS: [f64; 9] = [0.5, 0.0, 1.0, 0.3, 0.99, 0.25, 1e-300, 0.1, 0.7];
const EXTREMES: [Extreme; 3] = [Extreme::Greatest, Extreme::GreatestSkipNan, Extreme::Least];

fn best_positions<K: Key>(extreme: Extreme, values: &[K], k: usize) -> Vec<u32> {
    let mut order = stable_order(values, extreme != Extreme::Least);
    if extreme == Extreme::Greatest {
        order.rotate_right(values.iter().filter(|x| x.is_nan()).count());
    }
    order[..k].to_vec()
}

/// The elements on either side of a quantile of the numbers, and how far it lies between them.
fn neighbours<K: Key>(values: &[K], q: f64) -> Option<([K; 2], f64)> {
    let numbers: Vec<K> = picked(values, &stable_order(values, false)).into_iter().filter(|x| !x.is_nan()).collect();
    let place = numbers.len().checked_sub(1)? as f64 * q;
    Some(([place.floor(), place.ceil()].map(|i| numbers[i as usize]), place - place.floor()))
}

/// The bits of the lower element, or of NaN.
fn lower_of(values: &[f32], q: f64) -> u64 {
    neighbours(values, q).map_or(f32::NAN, |([low, _], _)| low + 0.0).bits()
}

/// Lengths on either side of the three sizes of line, and of a span.
fn lengths(setup: Setup) -> Vec<usize> {
    match (setup.switches.tiny_tiles, setup.profile) {
        (true, _) => [vec![1, 2], around([40, 512, 4096, TINY_BINDING as usize / 4]), vec![40_000]].concat(),
        (false, Profile::Hardware) => [around([256, 32_768]), vec![70_001]].concat(),
        (false, _) => [around([64, 65_536]), vec![200_001]].concat(),
    }
}

fn setups() -> [Setup; 3] {
    [Setup::tiny(Profile::Hardware), Setup::full(Profile::Hardware), Setup::full(Profile::Software)]
}

/// Awkward, all equal, sorted, or differing in their last bits.
fn floats(random: &mut Random, len: usize, turn: usize) -> Vec<f32> {
    match turn % 5 {
        1 => vec![-2.5; len],
        2 => (0..len).map(|i| (i / 3) as f32 - 99.0).collect(),
        3 => (0..len).map(|_| f32::from_bits(0x4000_0000 + random.below(300) as u32)).collect(),
        _ => awkward(random, len),
    }
}

#[test]
fn whole_inputs_at_lengths_around_each_size_span_and_binding() {
    let mut random = Random(190);
    for (setup, gpu) in setups().map(|setup| (setup, setup.gpu())) {
        let lower = gpu.context().quantiles::<f32, _>(SkipNan(Rounded::Lower)).compile_lazily().unwrap();
        for (turn, len) in lengths(setup).into_iter().enumerate() {
            let (skip, extreme) = (turn % 4 / 3, EXTREMES[turn % 3]);
            let all = floats(&mut random, len + skip, turn);
            let (input, values) = (gpu.upload(&all).unwrap().offset(4 * skip as u64).len(len as u64), &all[skip..]);
            let (fractions, case) = (&FRACTIONS[..[1, 9, 3][turn % 3]], (len, turn, setup));
            let output = Guarded::new(&gpu, fractions.len(), 1, turn % 2);
            gpu.run(&lower.bind(&input, fractions, &output.slice).unwrap()).unwrap();
            let expected: Vec<u64> = fractions.iter().map(|&q| lower_of(values, q)).collect();
            assert_same(&bits_of(&output.read(&gpu)), &expected, case);

            let k = [1, 256, 257, 7000, 30, 100, 2][turn % 7].min(len);
            let (best, positions) = (Guarded::new(&gpu, k, 1, turn % 2), Guarded::new(&gpu, k, turn % 3, 0));
            let top = gpu.context().top::<f32>(extreme).compile_lazily().unwrap();
            gpu.run(&top.bind(&input, k as u32, &best.slice, &positions.slice).unwrap()).unwrap();
            let expected = best_positions(extreme, values, k);
            assert_same(&positions.read(&gpu), &expected, (k, case));
            assert_same(&bits_of(&best.read(&gpu)), &bits_of(&picked(values, &expected)), (k, case));
        }
    }
}

fn agrees<K: Key, M: Method<K, Output: Key> + Copy>(gpu: &Gpu, method: M, values: &[K]) -> Vec<M::Output> {
    let got = gpu.quantiles(method, values, &FRACTIONS).unwrap();
    let expected = reference::quantiles(method, values, &FRACTIONS).unwrap();
    assert_same(&bits_of(&got), &bits_of(&expected), (std::any::type_name::<(K, M)>(), values.len()));
    got
}

fn ranks_as_numbers<K: Key<Wide: Key>>(len: usize, extreme: Extreme)
where
    Linear: Method<K, Output: Key>,
    Rounded: Method<K, Output = K::Wide>,
{
    let (gpu, values) = (Setup::tiny(Profile::Software).gpu(), awkward::<K>(&mut Random(191), len));
    agrees(&gpu, SkipNan(Linear), &values);
    for (side, method) in [Rounded::Lower, Rounded::Higher].into_iter().enumerate() {
        let expected = FRACTIONS.map(|q| neighbours(&values, q).unwrap().0[side].widen());
        assert_same(&agrees(&gpu, SkipNan(method), &values), &expected, std::any::type_name::<K>());
    }
    let expected = best_positions(extreme, &values, len / 3);
    let widened: Vec<K::Wide> = picked(&values, &expected).into_iter().map(K::widen).collect();
    for got in
        [gpu.top(extreme, &values, len as u32 / 3).unwrap(), reference::top(extreme, &values, len as u32 / 3).unwrap()]
    {
        assert_same(&got.positions, &expected, std::any::type_name::<K>());
        assert!(got.values.iter().zip(&widened).all(|(a, b)| a == b || (a.is_nan() && b.is_nan())));
    }
}

#[test]
fn every_kind_of_number_is_ranked_by_value() {
    ranks_as_numbers::<u8>(33, Extreme::Least);
    ranks_as_numbers::<i16>(300, Extreme::Greatest);
    ranks_as_numbers::<f16>(301, Extreme::Greatest);
    ranks_as_numbers::<bf16>(39, Extreme::GreatestSkipNan);
    ranks_as_numbers::<i32>(38, Extreme::Least);
    ranks_as_numbers::<u32>(37, Extreme::Greatest);
    ranks_as_numbers::<i64>(36, Extreme::Greatest);
    ranks_as_numbers::<u64>(400, Extreme::Least);
    ranks_as_numbers::<f64>(2000, Extreme::GreatestSkipNan);
}

#[test]
fn interpolation_has_the_references_bits_for_any_two_elements() {
    fn between_pairs<K: Key>(gpu: &Gpu)
    where
        Linear: Method<K, Output: Key>,
    {
        let pairs = awkward::<K>(&mut Random(192), 1600);
        let got = gpu.quantiles_axis(Linear, &pairs, &Axis::new(&[800, 2], 1), &FRACTIONS).unwrap();
        let expected = FRACTIONS
            .iter()
            .flat_map(|&q| pairs.chunks(2).map(move |pair| reference::quantiles(Linear, pair, &[q]).unwrap()[0]));
        assert_same(&bits_of(&got), &bits_of(&expected.collect::<Vec<_>>()), std::any::type_name::<K>());
    }
    let gpu = Setup::tiny(Profile::Software).gpu();
    between_pairs::<f32>(&gpu);
    between_pairs::<f64>(&gpu);
    between_pairs::<i64>(&gpu);
    between_pairs::<i32>(&gpu);

    // NumPy's answers, but for the overflow.
    assert_eq!(gpu.quantiles(Linear, &[3e38f32, 3.2e38], &[0.5]).unwrap(), [3.1e38]);
    assert_eq!(gpu.quantiles(Linear, &[f64::MAX, f64::MIN], &[0.5, 0.75]).unwrap(), [0.0, f64::MAX / 2.0]);
    let eleven: Vec<i32> = (0..11).map(|i| i * i).collect();
    assert_eq!(gpu.quantiles(Linear, &eleven, &[0.33, 0.999]).unwrap(), [11.100000000000001, 99.81]);
    assert_eq!(gpu.quantiles(Rounded::Lower, &eleven, &[0.3, 0.7, 0.29]).unwrap(), [9, 49, 4]);
    assert_eq!(gpu.quantiles(Rounded::Higher, &eleven, &[0.1, 0.3, 0.31]).unwrap(), [1, 9, 16]);
    assert_eq!(gpu.quantiles(Rounded::Nearest, &eleven, &[0.05, 0.15, 0.25, 0.26, 0.34]).unwrap(), [0, 4, 4, 9, 9]);
}

#[test]
fn lines_along_any_axis() {
    let mut random = Random(193);
    let gpu = Setup::tiny(Profile::Hardware).gpu();
    let lower = gpu.context().quantiles::<f32, _>(SkipNan(Rounded::Lower)).compile_lazily().unwrap();
    // The shape, the axis, k, and the elements by which rows are padded.
    let cases: [([usize; 3], usize, usize, usize); 9] = [
        ([2, 1500, 9], 2, 4, 0),
        ([3, 33, 7], 1, 33, 0),
        ([5, 4, 3], 0, 2, 2),
        ([2, 5, 300], 2, 280, 1),
        ([100, 3, 4], 0, 10, 3),
        ([2, 600, 5], 1, 300, 0),
        ([1, 3, 9000], 2, 50, 0),
        ([1, 700, 40], 1, 3, 0),
        ([6, 1, 1], 2, 1, 0),
    ];
    for (turn, (shape, axis, k, padding)) in cases.into_iter().enumerate() {
        let pitch = shape[2] + padding;
        let values = awkward::<f32>(&mut random, shape[0] * shape[1] * pitch);
        let (before, after): (usize, usize) = (shape[..axis].iter().product(), shape[axis + 1..].iter().product());
        let at = |flat: usize| values[flat / shape[2] * pitch + flat % shape[2]];
        let line = |number: usize| {
            (0..shape[axis]).map(|i| at((number / after * shape[axis] + i) * after + number % after)).collect()
        };
        let lines: Vec<Vec<f32>> = (0..before * after).map(line).collect();
        let along = Axis::new(&shape.map(|size| size as u64), axis);
        let along = if padding > 0 { along.row_pitch(4 * pitch as u64) } else { along };

        let (input, output) = (gpu.upload(&values).unwrap(), Guarded::new(&gpu, 2 * lines.len(), 1, 0));
        gpu.run(&lower.bind_axis(&input, &along, &[0.8, 0.5], &output.slice).unwrap()).unwrap();
        let expected: Vec<u64> =
            [0.8, 0.5].iter().flat_map(|&q| lines.iter().map(move |line| lower_of(line, q))).collect();
        assert_same(&bits_of(&output.read(&gpu)), &expected, (shape, axis));

        let (extreme, results) = (EXTREMES[turn % 3], k * lines.len());
        let (best, positions) = (Guarded::new(&gpu, results, 1, 0), Guarded::new(&gpu, results, 2, 0));
        let top = gpu.context().top::<f32>(extreme).compile_lazily().unwrap();
        gpu.run(&top.bind_axis(&input, &along, k as u32, &best.slice, &positions.slice).unwrap()).unwrap();
        let orders: Vec<Vec<u32>> = lines.iter().map(|line| best_positions(extreme, line, k)).collect();
        let result = |flat: usize| (flat / after / k * after + flat % after, flat / after % k);
        let (expected_positions, expected_best): (Vec<u32>, Vec<f32>) =
            (0..results).map(result).map(|(line, i)| (orders[line][i], lines[line][orders[line][i] as usize])).unzip();
        assert_same(&positions.read(&gpu), &expected_positions, (shape, axis));
        assert_same(&bits_of(&best.read(&gpu)), &bits_of(&expected_best), (shape, axis));
    }
}

#[test]
fn lengths_on_the_gpu_with_both_outputs_in_one_buffer() {
    let (gpu, all) = (Setup::tiny(Profile::Hardware).gpu(), awkward::<f32>(&mut Random(194), 3 * 20_000));
    let (input, [rows, len]) = (gpu.upload(&all).unwrap(), [(); 2].map(|()| gpu.allocate::<u32>(1).unwrap()));
    let lower = gpu.context().quantiles::<f32, _>(SkipNan(Rounded::Lower)).compile_lazily().unwrap();
    let top = gpu.context().top::<f32>(Extreme::Least).compile_lazily().unwrap();
    for (lines, capacity, k) in [(1, 20_000, 300), (3, 30, 5), (3, 400, 300), (3, 2000, 20)] {
        let (medians, both) =
            (gpu.allocate(lines as u64).unwrap(), gpu.allocate::<u32>(2 * (lines * k) as u64).unwrap());
        let (best, positions) = (
            wgpu_reduce::Slice::new(both.buffer()).stride(8),
            both.clone().offset(4).stride(8).len((lines * k) as u64),
        );
        let axis = Axis::new(&[3, capacity as u64], 1).row_count_from(&rows).row_len_from(&len);
        // The whole input is strided.
        let (step, whole) =
            (if lines == 1 { 3 } else { 1 }, input.clone().stride(12).len(capacity as u64).len_from(&len));
        let plans = match lines {
            1 => [lower.bind(&whole, &[0.5], &medians), top.bind(&whole, k as u32, best, positions)],
            _ => [
                lower.bind_axis(&input, &axis, &[0.5], &medians),
                top.bind_axis(&input, &axis, k as u32, best, positions),
            ],
        };
        for (live_rows, live) in [(9, 99_999), (2, capacity * 3 / 4), (3, 0), (1, k - 1), (0, 7)] {
            let (mut expected, live_rows) =
                (vec![GUARD; 2 * lines * k], if lines == 1 { 1 } else { live_rows.min(lines) });
            write(&gpu, &rows, &[live_rows as u32]);
            write(&gpu, &len, &[live as u32]);
            write(&gpu, &both, &expected);
            plans.iter().for_each(|plan| gpu.run(plan.as_ref().unwrap()).unwrap());
            let medians = bits_of(&gpu.read(&medians).unwrap());
            for row in 0..live_rows {
                let line: Vec<f32> =
                    all[row * capacity..].iter().copied().step_by(step).take(live.min(capacity)).collect();
                assert_eq!(medians[row], lower_of(&line, 0.5), "{live} of {capacity}");
                for (i, position) in best_positions(Extreme::Least, &line, k.min(line.len())).into_iter().enumerate() {
                    expected[2 * (row * k + i)..][..2].copy_from_slice(&[line[position as usize].to_bits(), position]);
                }
            }
            assert_same(&gpu.read(&both).unwrap(), &expected, (live_rows, live, capacity));
        }
    }
}

#[test]
fn a_textures_channel_has_its_percentile() {
    let (gpu, texels): (_, Vec<[f32; 4]>) = (gpu(), bytemuck::cast_slice(&Random(195).floats(4 * 600)).to_vec());
    let (alpha, output) = (image(gpu, 30, &texels).channel(3), gpu.allocate(1).unwrap());
    let lower = gpu.context().quantiles::<f32, _>(Rounded::Lower).texture().compile_lazily().unwrap();
    gpu.run(&lower.bind(alpha, &[0.9], &output).unwrap()).unwrap();
    assert_eq!(
        gpu.read(&output).unwrap()[0].bits(),
        lower_of(&texels.iter().map(|texel| texel[3]).collect::<Vec<_>>(), 0.9)
    );
}

#[test]
fn a_stream_is_fed_again_until_it_knows() {
    let (gpu, values) = (Setup::tiny(Profile::Hardware).gpu(), awkward::<f32>(&mut Random(196), 40_001));
    let mut stream = gpu.quantile_stream::<f32, _>(SkipNan(Rounded::Lower), &FRACTIONS).unwrap();
    let passes: Vec<_> = [7, 20_000, 40_001, 999]
        .into_iter()
        .map(|portion| {
            values.chunks(portion).rev().for_each(|portion| stream.feed(portion).unwrap());
            stream.end_pass().unwrap().map(|results| bits_of(&results))
        })
        .collect();
    assert_eq!(passes, [None, None, None, Some(FRACTIONS.map(|q| lower_of(&values, q)).to_vec())]);
    assert_refused(stream.feed(&[1.0]), "start a new one");

    let mut stream = gpu.quantile_stream::<f32, _>(Linear, &[0.5]).unwrap();
    stream.feed(&[1.0, 2.0]).unwrap();
    assert_eq!(stream.end_pass(), Ok(None));
    assert_refused(stream.end_pass(), "this pass had 0 elements and the first had 2");
}

#[test]
fn nan_empty_input_and_misuse() {
    let gpu = Setup::tiny(Profile::Hardware).gpu();
    for len in [3, 100, 1000] {
        let values: Vec<f32> = (0..len).map(|i| if i == 1 { -f32::NAN } else { 1.0 }).collect();
        assert!(gpu.quantiles(Linear, &values, &[0.0]).unwrap()[0].is_nan());
        assert!(gpu.quantiles(SkipNan(Linear), &vec![f32::NAN; len], &[0.0]).unwrap()[0].is_nan());
    }
    assert!(gpu.quantiles::<f32, _>(Rounded::Higher, &[], &[0.5]).unwrap()[0].is_nan());
    assert!(gpu.quantiles(Linear, &[1.0f32], &[]).unwrap().is_empty());
    assert!(gpu.top(Extreme::Least, &[1.0f32], 0).unwrap().positions.is_empty());
    assert!(gpu.top::<f32>(Extreme::Least, &[], 0).unwrap().positions.is_empty());
    assert_refused(gpu.quantiles::<u8, _>(Rounded::Lower, &[], &[0.5]), "no elements");
    for q in [-0.1, 1.5, f64::NAN] {
        assert_refused(gpu.quantiles(Linear, &[1.0f32], &[q]), "give fractions from 0 to 1");
    }
    assert_refused(gpu.top(Extreme::Least, &[1.0f32, 2.0], 3), "lower k to 2");
    assert_refused(gpu.top(Extreme::Least, &vec![1.0f32; 20_000], 20_000), "pass the device's bindings");
}
