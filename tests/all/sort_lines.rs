//! Sorts along an axis and by segment, and quantiles that come from sorting.

use crate::key_data::{Key, assert_refused, awkward, bits_of, picked, stable_order};
use crate::sort::order_of;
use crate::support::{GUARD, Random, Setup, assert_same, gpu, write};
use wgpu_reduce::op::SkipNan;
use wgpu_reduce::quantile::{Linear, Rounded};
use wgpu_reduce::{Axis, Order, Profile, f16, reference};

/// For each place, the index of the element that belongs there, and its position in its line.
fn arranged<K: Key>(keys: &[K], lines: &[Vec<u32>], descending: bool) -> (Vec<u32>, Vec<u32>) {
    let (mut sources, mut positions) = (vec![0; keys.len()], vec![GUARD; keys.len()]);
    for line in lines {
        for (&place, position) in line.iter().zip(stable_order(&picked(keys, line), descending)) {
            (sources[place as usize], positions[place as usize]) = (line[position as usize], position);
        }
    }
    (sources, positions)
}

fn lines_along([outer, len, inner]: [u64; 3]) -> Vec<Vec<u32>> {
    let line = |number| (0..len).map(|i| ((number / inner * len + i) * inner + number % inner) as u32).collect();
    (0..outer * inner).map(line).collect()
}

fn lines_between(offsets: &[u32]) -> Vec<Vec<u32>> {
    offsets.windows(2).map(|ends| (ends[0]..ends[1]).collect()).collect()
}

/// Empty, short and long segments, over 256 of them.
fn ragged(random: &mut Random) -> Vec<u32> {
    let mut offsets = vec![0];
    for segment in 0..300 {
        offsets.push(offsets[segment] + random.below(if segment % 50 == 7 { 900 } else { 6 }) as u32);
    }
    offsets
}

fn sorts_along<K: Key>(setup: Setup, shapes: &[[u64; 3]]) {
    let (gpu, mut random) = (setup.gpu(), Random(200));
    for (turn, &shape) in shapes.iter().enumerate() {
        let keys = awkward::<K>(&mut random, shape.iter().product::<u64>() as usize);
        let (values, descending) = (random.words(keys.len()), turn % 2 == 1);
        let (sources, positions) = arranged(&keys, &lines_along(shape), descending);
        let (axis, order, case) = (Axis::new(&shape, 1), order_of(descending), (shape, setup));
        assert_same(&reference::argsort_axis(&keys, &shape, 1, order).unwrap(), &positions, case);
        assert_same(&gpu.argsort_axis(&keys, &axis, order).unwrap(), &positions, case);
        let (sorted, moved) = gpu.sort_pairs_axis(&keys, &values, &axis, order).unwrap();
        assert_same(&bits_of(&sorted), &bits_of(&picked(&keys, &sources)), case);
        assert_same(&moved, &picked(&values, &sources), case);
    }
}

#[test]
fn each_line_along_an_axis_is_sorted_alone() {
    let shapes = [[70, 1, 1], [50, 33, 1], [3, 40, 7], [9, 41, 1], [2, 300, 3], [130, 45, 2], [1, 700, 1], [4, 0, 2]];
    sorts_along::<f32>(Setup::tiny(Profile::Hardware), &shapes);
    sorts_along::<i64>(Setup::tiny(Profile::Software), &shapes[1..5]);
    sorts_along::<f16>(Setup::tiny(Profile::Hardware), &shapes[2..4]);
    sorts_along::<f64>(Setup::full(Profile::Hardware), &[[3, 2048, 1], [1, 600, 5], [2, 2049, 1]]);
}

#[test]
fn a_transposed_array_is_sorted_into_row_major_order() {
    let gpu = Setup::tiny(Profile::Hardware).gpu();
    for (rows, columns) in [(9, 20), (5, 130)] {
        let stored = Random(201).words(rows * columns);
        let keys: Vec<u32> = (0..stored.len()).map(|i| stored[i % columns * rows + i / columns]).collect();
        let shape = [rows as u64, columns as u64];
        let axis = Axis::new(&shape, 1).strides(&[1, shape[0]]);
        let (sources, _) = arranged(&keys, &lines_along([shape[0], shape[1], 1]), false);
        assert_same(&gpu.sort_axis(&stored, &axis, Order::Ascending).unwrap(), &picked(&keys, &sources), shape);
        let sort = gpu.context().sort::<u32>().compile_lazily().unwrap().along(&axis);
        assert_refused(sort.bind_in_place(gpu.upload(&stored).unwrap()), "cannot be sorted in place");
    }
}

#[test]
fn each_segment_is_sorted_alone() {
    let mut random = Random(202);
    let offsets = ragged(&mut random);
    let keys = awkward::<f32>(&mut random, offsets[300] as usize);
    let values: Vec<[u32; 2]> = bytemuck::cast_slice(&random.words(2 * keys.len())).to_vec();
    for (profile, descending) in [(Profile::Hardware, false), (Profile::Software, true)] {
        let (gpu, order) = (Setup::tiny(profile).gpu(), order_of(descending));
        let (sources, positions) = arranged(&keys, &lines_between(&offsets), descending);
        assert_same(&reference::argsort_segments(&keys, &offsets, order).unwrap(), &positions, profile);
        assert_same(&gpu.argsort_segments(&keys, &offsets, order).unwrap(), &positions, profile);
        let (sorted, moved) = gpu.sort_pairs_segments(&keys, &values, &offsets, order).unwrap();
        assert_same(&bits_of(&sorted), &bits_of(&picked(&keys, &sources)), profile);
        assert_same(&moved, &picked(&values, &sources), profile);
    }
    assert_refused(gpu().sort_segments(&[3, 1, 2], &[0, 2], Order::Ascending), "offsets");
}

#[test]
fn offsets_on_the_gpu_may_leave_places_out_and_change_between_runs() {
    let (gpu, keys) = (Setup::tiny(Profile::Hardware).gpu(), Random(203).words(1000));
    let (offsets, live, positions) = (gpu.allocate(5).unwrap(), gpu.allocate(1).unwrap(), gpu.allocate(1000).unwrap());
    let sort = gpu.context().sort::<u32>().compile_lazily().unwrap().segments(&offsets);
    let plan = sort.bind_positions(gpu.upload(&keys).unwrap().len_from(&live), &positions).unwrap();
    for (given, len, meant) in [
        ([10, 10, 400, 420, 990], 1000, &[10, 10, 400, 420, 990][..]),
        ([0, 300, 700, 900, 5000], 800, &[0, 300, 700, 800]),
        ([5, 600, 200, 700, 1000], 1000, &[5, 600]),
        ([0, 1, 2, 3, 4], 0, &[0]),
    ] {
        write(&gpu, &offsets, &given);
        write(&gpu, &live, &[len]);
        write(&gpu, &positions, &[GUARD; 1000]);
        gpu.run(&plan).unwrap();
        assert_same(&gpu.read(&positions).unwrap(), &arranged(&keys, &lines_between(meant), false).1, given);
    }
}

/// The bits of each line's lower quantile of its numbers, a row for each fraction.
fn lower_quantiles(values: &[f32], lines: &[Vec<u32>], fractions: &[f64]) -> Vec<u64> {
    let sorted = |line: &Vec<u32>| {
        let numbers: Vec<f32> = picked(values, line).into_iter().filter(|x| !x.is_nan()).collect();
        picked(&numbers, &stable_order(&numbers, false))
    };
    let lines: Vec<Vec<f32>> = lines.iter().map(sorted).collect();
    let lower =
        |line: &Vec<f32>, q: f64| line.get(((line.len().max(1) - 1) as f64 * q) as usize).map_or(f32::NAN, |x| x + 0.0);
    fractions.iter().flat_map(|&q| lines.iter().map(move |line| lower(line, q).bits())).collect()
}

#[test]
fn each_segment_has_its_quantiles() {
    let (mut random, fractions) = (Random(204), [0.5, 0.0, 1.0, 0.3]);
    let offsets = &ragged(&mut random)[3..];
    let values = awkward::<f32>(&mut random, offsets[offsets.len() - 1] as usize + 9);
    let expected = lower_quantiles(&values, &lines_between(offsets), &fractions);
    let method = SkipNan(Rounded::Lower);
    assert_same(
        &bits_of(&reference::quantiles_segments(method, &values, offsets, &fractions).unwrap()),
        &expected,
        "CPU",
    );
    for profile in [Profile::Hardware, Profile::Software] {
        let got = Setup::tiny(profile).gpu().quantiles_segments(method, &values, offsets, &fractions).unwrap();
        assert_same(&bits_of(&got), &expected, profile);
    }
    let medians =
        gpu().quantiles_segments(Linear, &[4.0f32, 1.0, 2.0, f32::NAN, 7.0], &[0, 2, 2, 4, 5], &[0.5]).unwrap();
    assert_eq!(format!("{medians:?}"), "[2.5, NaN, NaN, 7.0]");
    assert_refused(gpu().quantiles_segments(Rounded::Lower, &[1u32], &[0, 0, 1], &[0.5]), "no elements");
}

#[test]
fn many_fractions_share_one_sort() {
    let (gpu, method) = (Setup::tiny(Profile::Hardware).gpu(), SkipNan(Rounded::Lower));
    let fractions: Vec<f64> = (0..=1000).map(|i| f64::from(i) / 1000.0).collect();
    let values = awkward::<f32>(&mut Random(205), 6000);
    for shape in [[1, 6000, 1], [2, 1000, 3]] {
        let got = gpu.quantiles_axis(method, &values, &Axis::new(&shape, 1), &fractions).unwrap();
        assert_same(&bits_of(&got), &lower_quantiles(&values, &lines_along(shape), &fractions), shape);
    }
    let (input, output) = (gpu.upload(&values).unwrap(), gpu.allocate(1001).unwrap());
    let quantiles = gpu.context().quantiles::<f32, _>(method).compile_lazily().unwrap();
    let dispatches = |count| quantiles.bind(&input, &fractions[..count], &output).unwrap().dispatch_count();
    assert_eq!(dispatches(1001), dispatches(101));
}
