//! Lines along an axis, each against the oracle for its elements alone.

use crate::probes::{HASH, hash_of, hash_prefixes};
use crate::support::{GUARD, Guarded, Random, Setup, assert_same, gpu};
use wgpu_reduce::op::{ArgMax, Dot, Exact, Sum};
use wgpu_reduce::{Axis, Error, Profile};

/// For each line in the order of the results, the row-major numbers of its elements.
fn lines(shape: &[usize], axis: usize) -> Vec<Vec<usize>> {
    let (outer, inner): (usize, usize) = (shape[..axis].iter().product(), shape[axis + 1..].iter().product());
    let line =
        |number: usize| (0..shape[axis]).map(|i| (number / inner * shape[axis] + i) * inner + number % inner).collect();
    (0..outer * inner).map(line).collect()
}

fn gather<T: Copy>(values: &[T], line: &[usize]) -> Vec<T> {
    line.iter().map(|&i| values[i]).collect()
}

fn axis_of(shape: &[usize], axis: usize) -> Axis {
    Axis::new(&shape.iter().map(|&size| size as u64).collect::<Vec<_>>(), axis)
}

/// `padding` is the words after each row.
fn check(setup: Setup, shape: &[usize], axis: usize, offset: usize, padding: usize) {
    let (gpu, case) = (setup.gpu(), (shape, axis, offset, padding, setup));
    let (count, width) = (shape.iter().product::<usize>(), shape[shape.len() - 1]);
    let values = Random(count as u64).words(count);
    let mut stored = vec![GUARD; offset];
    values.chunks(width.max(1)).for_each(|row| stored.extend(row.iter().chain(&vec![GUARD; padding])));
    let input = gpu.upload(&stored).unwrap().offset(4 * offset as u64).len((stored.len() - offset) as u64);
    let along =
        if padding == 0 { axis_of(shape, axis) } else { axis_of(shape, axis).row_pitch(4 * (width + padding) as u64) };
    let lines = lines(shape, axis);

    let output = Guarded::new(&gpu, lines.len(), offset, padding % 2);
    let reduce = gpu.context().reduce_axis::<u32, _>(HASH).compile_lazily().unwrap();
    gpu.run(&reduce.bind(&input, &along, &output.slice).unwrap()).unwrap();
    let expected: Vec<u32> = lines.iter().map(|line| hash_of(&gather(&values, line))).collect();
    assert_same(&output.read(&gpu), &expected, case);

    let (output, exclusive) = (Guarded::new(&gpu, count, offset, padding % 2), offset % 2 == 1);
    let scan = gpu.context().scan_axis::<u32, _>(HASH);
    let scan = if exclusive { scan.exclusive() } else { scan }.compile_lazily().unwrap();
    gpu.run(&scan.bind(&input, &along, &output.slice).unwrap()).unwrap();
    let mut expected = vec![0; count];
    for line in &lines {
        let prefixes = hash_prefixes(&gather(&values, line), None);
        line.iter().zip(&prefixes[usize::from(!exclusive)..]).for_each(|(&i, &prefix)| expected[i] = prefix);
    }
    assert_same(&output.read(&gpu), &expected, ("scan", case));
}

#[test]
fn rows_and_columns_of_every_awkward_size() {
    for setup in Setup::both_sizes() {
        let sizes = [
            0, 1, 2, 3, 4, 5, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257, 1023, 1024, 1025, 4096, 8193,
            40_001,
        ];
        for (turn, length) in sizes.into_iter().enumerate() {
            let others = [37, 1, 3, 70, 9][turn % 5].min(1 + 120_000 / length.max(1));
            check(setup, &[others, length], 1, turn % 3, 0);
            check(setup, &[length, others], 0, turn % 2, 0);
        }
        // More lines, or wider rows, than a binding or a dispatch of the tiny setups holds.
        for (shape, axis) in
            [([30_000, 3], 1), ([3, 30_000], 0), ([0, 5], 1), ([5, 0], 0), ([300, 300], 0), ([1030, 48], 0)]
        {
            check(setup, &shape, axis, 0, 0);
        }
    }
}

#[test]
fn middle_axes_and_row_pitches() {
    let shapes: [&[usize]; 5] = [&[77], &[41, 52], &[5, 70, 9], &[3, 9, 5, 11], &[2, 130, 3, 64]];
    for setup in Setup::both_sizes() {
        for (shape, axis) in shapes.into_iter().flat_map(|shape| (0..shape.len()).map(move |axis| (shape, axis))) {
            for (offset, padding) in [(0, 0), (1, 3), (0, 12)] {
                check(setup, shape, axis, offset, padding);
            }
        }
    }
}

#[test]
fn extents_come_from_the_gpu() {
    let (rows, width) = (70, 300);
    let values = Random(50).words(rows * width);
    for (setup, axis) in Setup::both_sizes().into_iter().flat_map(|setup| [(setup, 0), (setup, 1)]) {
        let gpu = setup.gpu();
        let reduce = gpu.context().reduce_axis::<u32, _>(HASH).compile_lazily().unwrap();
        let scan = gpu.context().scan_axis::<u32, _>(HASH).compile_lazily().unwrap();
        for live in [[70, 300], [0, 300], [70, 0], [33, 257], [1, 1], [999, 64], [65, 999]] {
            let [row_count, row_len] = live.map(|extent: u32| gpu.upload(&[extent]).unwrap());
            let along = axis_of(&[rows, width], axis).row_count_from(row_count).row_len_from(row_len);
            let (input, extents) =
                (gpu.upload(&values).unwrap(), [rows.min(live[0] as usize), width.min(live[1] as usize)]);
            let place = |i: usize| i / extents[1] * width + i % extents[1];
            let lines: Vec<Vec<usize>> =
                lines(&extents, axis).into_iter().map(|line| line.into_iter().map(place).collect()).collect();

            let output = Guarded::new(&gpu, [width, rows][axis], 0, 0);
            gpu.run(&reduce.bind(&input, &along, &output.slice).unwrap()).unwrap();
            let expected: Vec<u32> = lines.iter().map(|line| hash_of(&gather(&values, line))).collect();
            assert_same(&output.read_first(&gpu, lines.len()), &expected, (live, axis, setup));

            let mut expected = vec![GUARD; values.len()];
            let output = gpu.upload(&expected).unwrap();
            gpu.run(&scan.bind(&input, &along, &output).unwrap()).unwrap();
            for line in &lines {
                line.iter()
                    .zip(&hash_prefixes(&gather(&values, line), None)[1..])
                    .for_each(|(&i, &prefix)| expected[i] = prefix);
            }
            assert_same(&gpu.read(&output).unwrap(), &expected, ("scan", live, axis, setup));
        }
    }
}

#[test]
fn built_in_operators_work_along_an_axis() {
    // Whole numbers, so that the exact sum and the dot product have plain oracles.
    let shape = [150, 1100];
    let whole: Vec<i64> =
        Random(51).words(150 * 1100).into_iter().map(|word| i64::from(word as i32 >> 8) << (word % 8)).collect();
    let values: Vec<f32> = whole.iter().map(|&value| value as f32).collect();
    let small: Vec<f32> = whole.iter().map(|&value| (value % 7) as f32).collect();
    for (profile, axis) in [(Profile::Hardware, 1), (Profile::Software, 0)] {
        let (gpu, lines, along) = (Setup::full(profile).gpu(), lines(&shape, axis), axis_of(&shape, axis));
        let expected: Vec<f32> = lines.iter().map(|line| gather(&whole, line).iter().sum::<i64>() as f32).collect();
        assert_same(&gpu.reduce_axis(Exact(Sum), &values, &along).unwrap(), &expected, profile);

        let first_greatest = |line: Vec<f32>| line.iter().position(|x| line.iter().all(|y| x >= y)).unwrap() as u64;
        let expected: Vec<u64> = lines.iter().map(|line| first_greatest(gather(&small, line))).collect();
        assert_same(&gpu.reduce_axis(ArgMax, &small, &along).unwrap(), &expected, profile);

        let (input, output) = (gpu.upload(&small).unwrap(), gpu.allocate(lines.len() as u64).unwrap());
        let dot = gpu.context().reduce_axis::<(f32, f32), _>(Dot).compile_lazily().unwrap();
        gpu.run(&dot.bind(input.clone().zip(&input), &along, &output).unwrap()).unwrap();
        let expected: Vec<f32> = lines.iter().map(|line| gather(&small, line).iter().map(|x| x * x).sum()).collect();
        assert_same(&gpu.read(&output).unwrap(), &expected, profile);
    }
}

#[test]
fn a_shape_that_does_not_fit_is_refused() {
    let refusal = |shape: &[u64], axis| gpu().reduce_axis(HASH, &[1, 2, 3, 4], &Axis::new(shape, axis)).unwrap_err();
    assert!(matches!(refusal(&[2, 2], 2), Error::Invalid(_)));
    assert!(matches!(refusal(&[], 0), Error::Invalid(_)));
    assert!(matches!(refusal(&[2, 3], 1), Error::Range(_)));
    assert!(matches!(refusal(&[u64::MAX, 0, u64::MAX], 1), Error::Unsupported(_)));
}

/// The software profile has a shader of its own for these.
#[test]
fn rows_of_whole_aligned_leaves() {
    for setup in [Setup::full(Profile::Software), Setup::tiny(Profile::Software)] {
        for (rows, length) in [(1, 16), (4099, 16), (70, 48), (35, 112), (9, 4080), (9, 4096), (3, 4112)] {
            check(setup, &[rows, length], 1, 0, 0);
            check(setup, &[rows, length], 1, 4, 4);
        }
    }
    let (gpu, values) = (Setup::full(Profile::Software).gpu(), Random(58).words(100 * 48));
    let (live, peaks) = (gpu.upload(&[77u32]).unwrap(), gpu.upload(&[99u64; 100]).unwrap());
    let reduce = gpu.context().reduce_axis::<u32, _>(ArgMax).compile_lazily().unwrap();
    let rows = Axis::new(&[100, 48], 1).row_count_from(live);
    gpu.run(&reduce.bind(gpu.upload(&values).unwrap(), &rows, &peaks).unwrap()).unwrap();
    let peak = |row: &[u32]| (0..48).rev().max_by_key(|&i| row[i as usize]).unwrap();
    let expected: Vec<u64> = values.chunks(48).take(77).map(peak).chain([99; 23]).collect();
    assert_same(&gpu.read(&peaks).unwrap(), &expected, "live rows");
}
