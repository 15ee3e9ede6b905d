//! The GPU evaluates the very carry tree, at every length, offset and stride.

use crate::probes::{HASH, hash_of, tree};
use crate::support::{Guarded, Random, Setup, around, assert_same, gpu, powers_of_two, write};
use wgpu_reduce::op::{ArgMax, Max, Sum};
use wgpu_reduce::{Profile, Slice, Tolerance};

/// Reduces each `(offset, stride, len)` of `values`, in elements, and compares with the oracle.
fn check_hashes(setup: Setup, values: &[u32], cases: &[(usize, usize, usize)]) {
    let gpu = setup.gpu();
    let reduce = gpu.context().reduce::<u32, _>(HASH).compile_lazily().unwrap();
    let (input, output) = (gpu.upload(values).unwrap(), Guarded::<u32>::new(&gpu, cases.len(), 1, 1));
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    for (&(offset, stride, len), place) in cases.iter().zip(0..) {
        let slice = input.clone().offset(offset as u64 * 4).stride(stride as u64 * 4).len(len as u64);
        reduce.bind(slice, output.slice.clone().offset(4 + 8 * place).len(1)).unwrap().record(&mut pass);
    }
    drop(pass);
    gpu.queue().submit([encoder.finish()]);
    for (got, &(offset, stride, len)) in output.read(&gpu).into_iter().zip(cases) {
        let elements: Vec<u32> = values[offset..].iter().copied().step_by(stride).take(len).collect();
        assert_eq!(got, hash_of(&elements), "{len} elements at offset {offset}, stride {stride}, with {setup:?}");
    }
}

#[test]
fn every_length_and_boundary_gives_the_carry_tree() {
    let mut random = Random(1);
    let values = random.words(400_000);
    for setup in Setup::all() {
        let longest = if setup.switches.tiny_tiles { 1 << 16 } else { 1 << 17 };
        let mut lengths: Vec<usize> = (0..=300).collect();
        lengths.extend(around(powers_of_two(longest).flat_map(|size| [size, 3 * size])));
        lengths.extend((0..12).map(|_| random.below(longest)));
        let cases: Vec<_> = lengths.iter().flat_map(|&len| (0..4).map(move |offset| (offset, 1, len))).collect();
        check_hashes(setup, &values, &cases);
    }
}

#[test]
fn strides_give_the_carry_tree() {
    let values = Random(2).words(400_000);
    for setup in Setup::both_sizes() {
        check_hashes(setup, &values, &[(0, 2, 70_001), (3, 3, 8192), (64, 8, 9000), (1, 5000, 70), (2, 20_000, 19)]);
    }
}

#[test]
fn tiny_setups_really_have_three_levels_and_several_windows() {
    for profile in [Profile::Hardware, Profile::Software] {
        let gpu = Setup::tiny(profile).gpu();
        let reduce = gpu.context().reduce::<u32, _>(HASH).grid(wgpu_reduce::Grid::MultiPass).compile_lazily().unwrap();
        let dispatches =
            |len| reduce.bind(gpu.allocate(len).unwrap(), gpu.allocate(1).unwrap()).unwrap().dispatch_count();
        let [tile, upper] = reduce.tiles();
        assert_eq!([tile, tile + 1, tile * upper + 1, 1 << 16].map(dispatches), [1, 2, 3, 4 * 3 + 1]);
    }
}

#[test]
fn the_smallest_limits_suffice() {
    let values = Random(3).words(50_000);
    for subgroups in [true, false] {
        let setup = Setup { subgroups, ..Setup::full(Profile::Hardware) }.with(|switches| switches.least_limits = true);
        check_hashes(setup, &values, &[(0, 1, 50_000), (1, 1, 4097), (0, 1, 5)]);
    }
}

#[test]
fn subgroups_of_every_size_give_the_carry_tree() {
    let values = Random(4).words(20_000);
    for (lanes, scrambled) in [(4, true), (32, false), (32, true), (64, true), (128, true)] {
        let setup =
            Setup::full(Profile::Hardware).with(|s| (s.emulated_lanes, s.scrambled_lanes) = (Some(lanes), scrambled));
        check_hashes(setup, &values, &[(0, 1, 16_384), (1, 1, 8192 + 777), (0, 1, 300)]);
        let gpu = setup.gpu();
        let greatest = values.iter().max().unwrap();
        assert_eq!(
            gpu.reduce(ArgMax, &values).unwrap(),
            values.iter().position(|value| value == greatest).unwrap() as u64
        );

        // With every shuffle spoiled the answer must be wrong, or the subgroup path did not run.
        let spoiled = setup.with(|switches| switches.spoiled_shuffles = true).gpu();
        assert_ne!(spoiled.reduce(HASH, &values[..8192]).unwrap(), hash_of(&values[..8192]));
    }
}

#[test]
fn the_devices_own_shuffles_run_just_where_a_setup_asks_for_them() {
    let values = Random(4).words(20_000);
    let sums = gpu().scan(HASH, &values).unwrap();
    for subgroups in [true, false] {
        let setup = Setup { subgroups, ..Setup::full(Profile::Hardware) };
        let spoiled = setup.with(|switches| switches.spoiled_shuffles = true).gpu();
        let is_wrong =
            [spoiled.reduce(HASH, &values) != Ok(hash_of(&values)), spoiled.scan(HASH, &values).unwrap() != sums];
        assert_eq!(is_wrong, [setup.uses_subgroups(); 2], "{setup:?}");
    }
}

#[test]
fn subgroup_numbers_that_are_guessed_wrong_change_no_result() {
    let values = Random(4).words(20_000);
    for is_wrong in [false, true] {
        let setup =
            Setup::full(Profile::Hardware).with(|s| (s.guess_subgroup_id, s.scrambled_lanes) = (true, is_wrong));
        check_hashes(setup, &values, &[(0, 1, 16_384), (1, 1, 8192 + 777), (0, 1, 300)]);
    }
}

#[test]
fn a_workgroup_that_does_not_fill_its_subgroup_goes_through_memory() {
    let values = Random(5).words(3000);
    let setup = Setup::tiny(Profile::Hardware)
        .with(|switches| (switches.emulated_lanes, switches.spoiled_shuffles) = (Some(32), true));
    check_hashes(setup, &values, &[(0, 1, 3000)]);
}

#[test]
fn float_sums_have_the_trees_bits() {
    let values = Random(6).floats(300_001);
    let expected = tree(&values, |a, b| a + b).unwrap();
    assert_ne!(expected, values.iter().sum::<f32>());
    for setup in Setup::all() {
        let (sum, verdict) = setup.gpu().reduce_checked(Sum, &values, Tolerance::Bits).unwrap();
        assert_eq!(sum.to_bits(), expected.to_bits(), "{setup:?}");
        assert!(verdict.passed());
    }
}

#[test]
fn order_free_operators_count_each_element_once() {
    let values = Random(7).words(70_000);
    for setup in Setup::all() {
        let gpu = setup.gpu();
        let (input, output) = (gpu.upload(&values).unwrap(), gpu.allocate(1).unwrap());
        let sum = gpu.context().reduce::<u32, _>(Sum).compile_lazily().unwrap();
        for (len, offset) in
            around(powers_of_two(1 << 16)).into_iter().chain([0, 69_000]).flat_map(|len| [(len, 0), (len, 1)])
        {
            gpu.run(&sum.bind(input.clone().offset(4 * offset as u64).len(len as u64), &output).unwrap()).unwrap();
            let expected = values[offset..][..len].iter().fold(0u32, |sum, &value| sum.wrapping_add(value));
            assert_same(&gpu.read(&output).unwrap(), &[expected], (len, offset, setup));
        }
    }
}

#[test]
fn narrow_elements_are_read_at_any_byte() {
    let bytes: Vec<u8> = Random(8).words(40_000).into_iter().map(|word| word as u8).collect();
    for profile in [Profile::Hardware, Profile::Software] {
        let gpu = Setup::full(profile).gpu();
        let (input, output) = (gpu.upload(&bytes).unwrap(), gpu.allocate(1).unwrap());
        let sum = gpu.context().reduce::<i8, _>(Sum).compile_lazily().unwrap();
        for (offset, stride, len) in [(0, 1, 40_000), (1, 1, 39_999), (3, 1, 2), (16, 1, 33_001), (2, 3, 13_000)] {
            let slice = Slice::new(input.buffer()).offset(offset as u64).stride(stride as u64).len(len as u64);
            gpu.run(&sum.bind(slice, &output).unwrap()).unwrap();
            let expected: i32 =
                bytes[offset..].iter().step_by(stride).take(len).map(|&byte| i32::from(byte as i8)).sum();
            assert_same(&gpu.read(&output).unwrap(), &[expected], (offset, stride, len, profile));
        }
    }
}

#[test]
fn a_length_on_the_gpu_is_followed_and_clamped() {
    let values = Random(9).words(70_000);
    for setup in Setup::both_sizes() {
        let gpu = setup.gpu();
        let (len, output) = (gpu.allocate::<u32>(1).unwrap(), gpu.allocate(1).unwrap());
        let reduce = gpu.context().reduce::<u32, _>(HASH).compile_lazily().unwrap();
        let plan = reduce.bind(gpu.upload(&values).unwrap().len_from(&len), &output).unwrap();
        for live in around(powers_of_two(1 << 16)).into_iter().chain([0, 70_000, 70_001, u32::MAX as usize, 5]) {
            write(&gpu, &len, &[live as u32]);
            gpu.run(&plan).unwrap();
            assert_same(&gpu.read(&output).unwrap(), &[hash_of(&values[..live.min(70_000)])], (live, setup));
        }
    }
}

#[test]
fn zero_is_no_padding() {
    assert_eq!(gpu().reduce(Max, &[-5, -2]).unwrap(), -2);
    assert_eq!(gpu().reduce(Sum, &[-0.0f32; 5]).unwrap().to_bits(), (-0.0f32).to_bits());
}
