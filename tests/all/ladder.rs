//! Each kernel is the algorithm that it is named for, under every grid strategy.

use crate::probes::{HASH, Hash, finish, hash_of, lifted, mix, tree};
use crate::support::{Random, Setup, around, gpu};
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::{Operator, Sum};
use wgpu_reduce::{Element, Error, Grid, Kernel, Profile};

const GRIDS: [Grid; 3] = [Grid::MultiPass, Grid::LastBlock, Grid::Atomic];

/// The result for each length of `values`, and the elements of a tile.
pub fn reduce_prefixes<T: Element, O: Operator<T>>(
    gpu: &Gpu,
    op: O,
    (kernel, grid): (Kernel, Grid),
    values: &[T],
    lengths: &[usize],
) -> (Vec<O::Output>, usize) {
    let reduce = gpu.context().reduce(op).kernel(kernel).grid(grid).compile_lazily().unwrap();
    let (input, output) = (gpu.upload(values).unwrap(), gpu.allocate(1).unwrap());
    let results = lengths.iter().map(|&len| {
        gpu.run(&reduce.bind(input.clone().len(len as u64), &output).unwrap()).unwrap();
        gpu.read(&output).unwrap()[0]
    });
    (results.collect(), reduce.tiles()[0] as usize)
}

fn awkward_lengths() -> Vec<usize> {
    around([1, 3, 8, 16, 32, 128, 256, 512, 1000, 1024, 4096]).into_iter().chain([65_537, 70_001]).collect()
}

#[test]
fn kernels_that_say_so_keep_the_carry_tree() {
    let (values, lengths) = (Random(10).words(70_001), awkward_lengths());
    let keeping: Vec<_> = Kernel::ALL.iter().copied().filter(|kernel| kernel.keeps_tree()).collect();
    assert_eq!(keeping, [Kernel::Interleaved, Kernel::InterleavedCompact, Kernel::Tuned]);
    for setup in [Setup::tiny(Profile::Hardware), Setup::full(Profile::Hardware)] {
        for schedule in
            keeping.iter().flat_map(|&kernel| [Grid::MultiPass, Grid::LastBlock, Grid::Auto].map(|grid| (kernel, grid)))
        {
            for (got, &len) in
                reduce_prefixes(&setup.gpu(), HASH, schedule, &values, &lengths).0.into_iter().zip(&lengths)
            {
                assert_eq!(got, hash_of(&values[..len]), "{len} elements by {schedule:?} with {setup:?}");
            }
        }
    }
}

/// Folds the upper half of a tile onto the lower until one value is left.
fn halving(tile: &[u32], size: usize) -> u32 {
    if size == 1 {
        return tile[0];
    }
    let half = size / 2;
    let folded: Vec<u32> =
        (0..half.min(tile.len())).map(|i| tile.get(i + half).map_or(tile[i], |&far| mix(tile[i], far))).collect();
    halving(&folded, half)
}

fn halving_model(values: &[u32], size: usize, grid: Grid) -> Option<u32> {
    let totals: Vec<u32> = values.chunks(size).map(|tile| halving(tile, size)).collect();
    if grid == Grid::MultiPass && totals.len() > 1 { halving_model(&totals, size, grid) } else { tree(&totals, mix) }
}

#[test]
fn kernels_that_reorder_pair_as_their_models_do() {
    let (values, lengths) = (Random(11).words(70_001), awkward_lengths());
    let full = Setup::full(Profile::Hardware);
    let mut cases = Vec::new();
    for (kernel, tile) in
        [(Kernel::Sequential, 256), (Kernel::FirstAdd, 512), (Kernel::Unrolled, 512), (Kernel::Subgroup, 512)]
    {
        cases.extend([Grid::MultiPass, Grid::LastBlock].map(|grid| (full, kernel, grid, tile)));
    }
    let emulated = |lanes| full.with(|s| (s.emulated_lanes, s.scrambled_lanes) = (Some(lanes), true));
    let others = [Setup { subgroups: false, ..full }, emulated(32), emulated(64), emulated(128)];
    cases.extend(others.map(|setup| (setup, Kernel::Subgroup, Grid::MultiPass, 512)));
    let op = Hash { claims_to_commute: true };
    for (setup, kernel, grid, tile) in cases {
        let (results, actual_tile) = reduce_prefixes(&setup.gpu(), op, (kernel, grid), &values, &lengths);
        assert_eq!(actual_tile, tile);
        for (got, &len) in results.into_iter().zip(&lengths) {
            let expected = finish(halving_model(&lifted(&values[..len]), tile, grid), len);
            assert_eq!(got, expected, "{len} elements by {kernel} and {grid} with {setup:?}");
        }
    }
    // Spoiled shuffles must show, or the subgroup kernel did not use them.
    let spoiled = emulated(32).with(|switches| switches.spoiled_shuffles = true).gpu();
    let got = reduce_prefixes(&spoiled, op, (Kernel::Subgroup, Grid::MultiPass), &values, &[512]).0[0];
    assert_ne!(got, finish(Some(halving(&lifted(&values[..512]), 512)), 512));
}

#[test]
fn kernels_that_reorder_refuse_an_operator_that_keeps_its_order() {
    for kernel in Kernel::ALL.iter().copied().filter(|kernel| !kernel.keeps_tree()) {
        let refusal = gpu().context().reduce::<u32, _>(HASH).kernel(kernel).compile().unwrap_err();
        assert!(matches!(&refusal, Error::Refused(why) if why.contains("not declared commutative")), "{refusal}");
    }
}

#[test]
fn every_kernel_and_grid_sums_awkward_lengths() {
    let values = Random(12).words((1 << 24) + 1);
    let lengths = [0, 1, 255, 257, 513, 65_537, 300_001, values.len()];
    let expected = lengths.map(|len| values[..len].iter().fold(0u32, |sum, &value| sum.wrapping_add(value)));
    for (turn, &kernel) in Kernel::ALL.iter().enumerate() {
        for grid in GRIDS {
            // The lower rungs take seconds over the longest, so each meets it under one grid.
            let takes_longest = kernel == Kernel::Tuned || grid == GRIDS[turn % GRIDS.len()];
            let count = lengths.len() - usize::from(!takes_longest);
            let values = &values[..lengths[count - 1]];
            assert_eq!(
                reduce_prefixes(gpu(), Sum, (kernel, grid), values, &lengths[..count]).0,
                expected[..count],
                "{kernel} {grid}"
            );
        }
    }
}
