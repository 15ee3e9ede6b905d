//! Several axes and strided views, each line against the oracle for its elements alone.

use crate::key_data::image;
use crate::misuse::assert_refused;
use crate::probes::{HASH, hash_of, hash_prefixes, tree};
use crate::support::{GUARD, Guarded, Random, Setup, assert_same, gpu};
use wgpu_reduce::op::{ArgMax, Dot, Map, Sum, Then, Wgsl};
use wgpu_reduce::quantile::Rounded;
use wgpu_reduce::{Axis, Extreme, Profile, reference};

#[derive(Clone, Debug)]
struct View {
    shape: Vec<u64>,
    strides: Vec<u64>,
    axes: Vec<usize>,
}

fn row_major(shape: &[u64]) -> Vec<u64> {
    (0..shape.len()).map(|axis| shape[axis + 1..].iter().product()).collect()
}

impl View {
    fn new(shape: &[u64], strides: &[u64], axes: &[usize]) -> Self {
        Self { shape: shape.into(), strides: strides.into(), axes: axes.into() }
    }

    fn dense(shape: &[u64], axes: &[usize]) -> Self {
        Self::new(shape, &row_major(shape), axes)
    }

    /// Up to six axes, permuted, sliced and broadcast.
    fn random(random: &mut Random) -> Self {
        let (mut shape, mut room) = (Vec::new(), 40_000);
        for _ in 0..1 + random.below(6) {
            let size = [1, 2, 3, 4, 7, 8, 16, 33, 64, 100, 257][random.below(11)].min(room);
            room /= size;
            shape.insert(random.below(shape.len() + 1), size);
        }
        let mut order: Vec<usize> = (0..shape.len()).rev().collect();
        for _ in 0..random.below(3) {
            order.swap(random.below(shape.len()), random.below(shape.len()));
        }
        let (mut strides, mut step) = (vec![0; shape.len()], [1, 1, 1, 2][random.below(4)]);
        for axis in order {
            if random.below(8) > 0 {
                strides[axis] = step;
                step = step * shape[axis] + [0, 0, 0, 1, 4][random.below(5)];
            }
        }
        let axes = (0..shape.len()).rev().filter(|_| random.below(2) == 0).collect();
        Self { shape, strides, axes }
    }

    fn axis(&self) -> Axis {
        Axis::over(&self.shape, &self.axes).strides(&self.strides)
    }

    /// For each line, where its elements lie under `strides`. It walks the whole array once, like an odometer.
    fn lines_by(&self, strides: &[u64]) -> Vec<Vec<usize>> {
        let kept: Vec<usize> = (0..self.shape.len()).filter(|axis| !self.axes.contains(axis)).collect();
        let mut lines = vec![Vec::new(); kept.iter().map(|&axis| self.shape[axis] as usize).product()];
        let mut index = vec![0; self.shape.len()];
        for _ in 0..self.shape.iter().product() {
            let line = kept.iter().fold(0, |line, &axis| line * self.shape[axis] + index[axis]);
            lines[line as usize].push(index.iter().zip(strides).map(|(i, stride)| (i * stride) as usize).sum());
            let turning = (0..index.len()).rfind(|&axis| index[axis] + 1 < self.shape[axis]).unwrap_or(0);
            index.iter_mut().skip(turning).enumerate().for_each(|(later, i)| *i = if later == 0 { *i + 1 } else { 0 });
        }
        lines
    }

    fn stored(&self) -> Vec<u32> {
        Random(self.shape.len() as u64)
            .words(self.lines_by(&self.strides).concat().into_iter().max().map_or(0, |i| i + 1))
    }

    fn lines_of<T: Copy>(&self, stored: &[T]) -> Vec<Vec<T>> {
        self.lines_by(&self.strides).into_iter().map(|line| line.into_iter().map(|i| stored[i]).collect()).collect()
    }

    /// Returns the plan's scratch memory.
    fn check_reduce(&self, setup: Setup, offset: usize) -> u64 {
        let (gpu, stored) = (setup.gpu(), self.stored());
        let input = gpu.upload(&[vec![GUARD; offset], stored.clone()].concat()).unwrap();
        let input = input.offset(4 * offset as u64).len(stored.len() as u64);
        let expected: Vec<u32> = self.lines_of(&stored).iter().map(|line| hash_of(line)).collect();
        let output = Guarded::new(&gpu, expected.len(), offset, offset % 2);
        let reduce = gpu.context().reduce_axis::<u32, _>(HASH).compile_lazily().unwrap();
        let plan = reduce.bind(input, &self.axis(), &output.slice).unwrap_or_else(|error| panic!("{error}: {self:?}"));
        gpu.run(&plan).unwrap();
        assert_same(&output.read(&gpu), &expected, (self, setup, offset));
        plan.scratch_bytes()
    }

    fn check_scan(&self, setup: Setup) {
        let stored = self.stored();
        let mut expected = vec![0; self.shape.iter().product::<u64>() as usize];
        for (places, line) in self.lines_by(&row_major(&self.shape)).into_iter().zip(self.lines_of(&stored)) {
            places.into_iter().zip(&hash_prefixes(&line, None)[1..]).for_each(|(i, &prefix)| expected[i] = prefix);
        }
        assert_same(&setup.gpu().scan_axis(HASH, &stored, &self.axis()).unwrap(), &expected, ("scan", self, setup));
    }
}

#[test]
fn random_views_reduce_over_any_axes_and_scan_along_one() {
    let mut random = Random(180);
    for setup in Setup::both_sizes() {
        for turn in 0..70 {
            let view = View::random(&mut random);
            view.check_reduce(setup, [0, 0, 1, 4][turn % 4]);
            if turn % 3 == 0 {
                View { axes: vec![random.below(view.shape.len())], ..view }.check_scan(setup);
            }
        }
    }
}

#[test]
fn the_views_of_tensor_libraries_are_read_where_they_lie() {
    let views = [
        // Batches of images: with long even runs, with whole vectors, and ragged.
        View::dense(&[6, 3, 64, 64], &[0, 2, 3]),
        View::dense(&[40, 5, 14, 14], &[3, 2, 0]),
        View::dense(&[120, 9, 7, 7], &[0, 2, 3]),
        // Channels last, a crop, transposes, heads of attention, and a broadcast.
        View::new(&[7, 16, 20, 20], &[6400, 1, 320, 16], &[2, 3]),
        View::new(&[200, 300], &[311, 1], &[0, 1]),
        View::new(&[256, 192], &[1, 256], &[0, 1]),
        View::new(&[3, 130, 171], &[22_230, 1, 130], &[1, 2]),
        View::new(&[5, 4, 50, 64], &[12_800, 64, 256, 1], &[3]),
        View::new(&[300, 200], &[0, 1], &[0, 1]),
    ];
    for (setup, view) in Setup::both_sizes().into_iter().flat_map(|setup| views.iter().map(move |view| (setup, view))) {
        let (scratch, copy) = (view.check_reduce(setup, 0), 4 * view.shape.iter().product::<u64>());
        assert!(setup.switches.tiny_tiles || scratch < copy / 4, "{scratch} bytes for {view:?}");
    }
    // Its results end inside a vector.
    View::dense(&[7], &[0]).check_scan(Setup::tiny(Profile::Hardware));
    for view in [View::dense(&[3, 0, 2], &[0, 1]), View::dense(&[3, 0, 2], &[0, 2]), View::dense(&[], &[])] {
        view.check_reduce(Setup::tiny(Profile::Hardware), 0);
    }
}

#[test]
fn operators_are_told_their_lines_and_places_in_row_major_order() {
    let view = View::new(&[20, 6, 3, 11], &[1, 660, 220, 20], &[1, 3]);
    let stored: Vec<u32> = view.stored().into_iter().map(|word| word % 50).collect();
    let number =
        Wgsl::new("number", "fn then(sum: u32, at: WrPosition) -> vec2<u32> { return vec2(sum, at.segment); }");
    let lines = view.lines_of(&stored);
    let gpu = Setup::tiny(Profile::Hardware).gpu();
    let expected: Vec<[u32; 2]> = lines.iter().zip(0..).map(|(line, i)| [line.iter().sum(), i]).collect();
    assert_same(&gpu.reduce_axis(Then::new(number, Sum), &stored, &view.axis()).unwrap(), &expected, "numbers");

    // It is order-free, but its axes may not be taken in the order of memory.
    let view = View { axes: vec![0, 1, 3], ..view };
    let first_peak = |line: &Vec<u32>| line.iter().position(|x| Some(x) == line.iter().max()).unwrap() as u64;
    let expected: Vec<u64> = view.lines_of(&stored).iter().map(first_peak).collect();
    assert_same(&gpu.reduce_axis(ArgMax, &stored, &view.axis()).unwrap(), &expected, "positions");
}

#[test]
fn zipped_inputs_have_strides_of_their_own() {
    let (matrix, vector) = (Random(181).floats(5 * 70 * 36), Random(182).floats(70 * 36));
    let gpu = Setup::full(Profile::Hardware).gpu();
    let views = [(View::dense(&[70, 180], &[1]), vec![0, 1]), (View::dense(&[5, 70, 36], &[0, 2]), vec![0, 36, 1])];
    for (view, second) in views {
        let dot = |(a, b): (Vec<usize>, Vec<usize>)| {
            tree(&a.iter().zip(b).map(|(&i, j)| matrix[i] * vector[j]).collect::<Vec<f32>>(), |a, b| a + b).unwrap()
        };
        let expected: Vec<f32> =
            view.lines_by(&view.strides).into_iter().zip(view.lines_by(&second)).map(dot).collect();
        let axis = Axis::over(&view.shape, &view.axes).second_strides(&second);
        assert_same(&gpu.reduce_axis(Dot, (&matrix, &vector), &axis).unwrap(), &expected, view);
    }
}

#[test]
fn pitches_textures_and_live_extents_combine_with_views() {
    let gpu = Setup::tiny(Profile::Software).gpu();
    let hashes =
        |view: &View, stored: &[u32]| view.lines_of(stored).iter().map(|line| hash_of(line)).collect::<Vec<_>>();
    let padded = View::new(&[4, 6, 30], &[192, 32, 1], &[0, 2]);
    let (stored, axis) = (padded.stored(), Axis::over(&padded.shape, &padded.axes).row_pitch(128));
    assert_same(&gpu.reduce_axis(HASH, &stored, &axis).unwrap(), &hashes(&padded, &stored), "a pitch");

    let reduce = gpu.context().reduce_axis::<u32, _>(HASH).compile_lazily().unwrap();
    for axis in [0, 1] {
        let (stored, live) = (Random(183).words(40 * 50), View::new(&[33, 21], &[1, 40], &[axis]));
        let transposed = Axis::new(&[40, 50], axis).strides(&[1, 40]);
        let transposed = transposed.row_count_from(gpu.upload(&[33]).unwrap()).row_len_from(gpu.upload(&[21]).unwrap());
        let (expected, output) = (hashes(&live, &stored), Guarded::new(&gpu, 50, 0, 0));
        gpu.run(&reduce.bind(gpu.upload(&stored).unwrap(), &transposed, &output.slice).unwrap()).unwrap();
        assert_same(&output.read_first(&gpu, expected.len()), &expected, "live extents");
    }

    let (tiles, levels) = (View::dense(&[3, 8, 5, 8], &[1, 3]), Random(184).words(24 * 40));
    let texels: Vec<[f32; 4]> = levels.iter().map(|level| [(level >> 12) as f32; 4]).collect();
    let column = Wgsl::new("with-column", "fn map(x: f32, at: WrPosition) -> u32 { return u32(x) + at.texel.x; }");
    let reduce =
        gpu.context().reduce_axis::<f32, _>(Map::<u32, _>::new(column, HASH)).texture().compile_lazily().unwrap();
    let output = gpu.allocate(15).unwrap();
    gpu.run(&reduce.bind(image(&gpu, 40, &texels), &tiles.axis(), &output).unwrap()).unwrap();
    let mapped: Vec<u32> = levels.iter().zip(0..).map(|(level, i)| (level >> 12) + i % 40).collect();
    assert_same(&gpu.read(&output).unwrap(), &hashes(&tiles, &mapped), "tiles of a texture");
}

#[test]
fn order_statistics_take_views() {
    let gpu = Setup::tiny(Profile::Software).gpu();
    let views = [
        View::dense(&[4, 3, 50, 2], &[0, 2]),
        View::new(&[30, 70], &[1, 30], &[1]),
        View::new(&[3, 4, 9, 5], &[45, 135, 1, 9], &[2]),
        // Its lines are longer than a binding.
        View::dense(&[9, 4000], &[0]),
    ];
    for view in views {
        let stored: Vec<u32> = view.stored().into_iter().map(|word| word % 40).collect();
        let (lines, last) = (view.lines_of(&stored), view.axes[view.axes.len() - 1]);
        let after = view.shape[last + 1..].iter().product::<u64>() as usize;
        let (mut medians, mut best) = (Vec::new(), vec![0; 2 * lines.len()]);
        for (number, line) in lines.iter().enumerate() {
            let mut order: Vec<u32> = (0..line.len() as u32).collect();
            order.sort_by_key(|&i| line[i as usize]);
            medians.push(line[order[(line.len() - 1) / 2] as usize]);
            (0..2).for_each(|k| best[(number / after * 2 + k) * after + number % after] = order[k]);
        }
        assert_same(&gpu.quantiles_axis(Rounded::Lower, &stored, &view.axis(), &[0.5]).unwrap(), &medians, &view);
        assert_same(&gpu.top_axis(Extreme::Least, &stored, &view.axis(), 2).unwrap().positions, &best, &view);
    }
}

#[test]
fn narrow_elements_are_copied_where_a_line_has_too_many_axes() {
    let view = View::new(&[3, 2, 3, 2, 5, 7], &[1, 3, 6, 18, 36, 180], &[0, 1, 2, 3, 4]);
    let stored: Vec<u8> = view.stored().into_iter().map(|word| word as u8).collect();
    let first_peak = |line: &Vec<u8>| line.iter().position(|x| Some(x) == line.iter().max()).unwrap() as u64;
    let expected: Vec<u64> = view.lines_of(&stored).iter().map(first_peak).collect();
    assert_same(
        &Setup::tiny(Profile::Hardware).gpu().reduce_axis(ArgMax, &stored, &view.axis()).unwrap(),
        &expected,
        "",
    );
}

#[test]
fn the_reference_takes_axes_in_row_major_order() {
    let (view, values) = (View::dense(&[5, 3, 7, 2], &[2, 0]), Random(185).floats(210));
    let expected: Vec<f32> = view.lines_of(&values).iter().map(|line| tree(line, |a, b| a + b).unwrap()).collect();
    assert_eq!(reference::reduce_axes(Sum, &values, &view.shape, &view.axes), Ok(expected));
    let long = 1 << 31;
    assert_eq!(reference::reduce_axes(Sum, &[0u32; 0], &[0, long], &[1]), Ok(vec![]));
    assert_eq!(reference::reduce_axes(Sum, &[0u32; 0], &[long, 2, 0], &[0, 2]), Ok(vec![0, 0]));
    assert_refused(reference::reduce_axes(Sum, &values, &[5, 3], &[0]), "Range", "make them agree");
}

#[test]
fn a_bad_view_is_refused() {
    let (values, matrix) = ([1u32; 6], Axis::new(&[2, 3], 1));
    let reduce = |axis: Axis| gpu().reduce_axis(HASH, &values, &axis);
    assert_refused(reduce(Axis::over(&[2, 3], &[1, 1])), "Invalid", "name each once");
    assert_refused(reduce(matrix.clone().strides(&[1])), "Invalid", "one for each axis");
    assert_refused(reduce(matrix.clone().strides(&[4, 1])), "Range", "as far as its strides reach");
    assert_refused(reduce(matrix.clone().strides(&[u64::MAX, u64::MAX])), "Range", "as far as its strides reach");
    assert_refused(reduce(matrix.clone().strides(&[3, 1]).row_pitch(12)), "Invalid", "keep the strides");
    assert_refused(reduce(matrix.second_strides(&[3, 1])), "Invalid", "zip one");
    assert_refused(reduce(Axis::over(&[1 << 20, 1 << 20], &[0, 1]).strides(&[0, 0])), "Unsupported", "too large");
    assert_refused(gpu().scan_axis(HASH, &values, &Axis::over(&[2, 3], &[0, 1])), "Invalid", "name one");
    // A stride that is never taken may be anything.
    assert_eq!(reduce(Axis::new(&[1, 6], 1).strides(&[u64::MAX, 1])), Ok(vec![hash_of(&values)]));
}
