//! The ranks give the bits of one machine.

use crate::launch::{SIZES, on_ranks};
use crate::operators::Digest;
use crate::oracle::{digest, exact_sum, floats, tree_sum, words};
use crate::parts::{Cut, UNEVEN, ranges};
use mpi::topology::{Color, SimpleCommunicator};
use mpi::traits::{Communicator, Destination, Source};
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::{ArgMax, Custom, Dot, Exact, Sum, Twin};
use wgpu_reduce::{Element, Slice};
use wgpu_reduce_mpi::{Part, all_reduce, open_gpu, reduce};

const CUTS: [Cut; 4] = [UNEVEN, [0, 3, 0, 0, 70, 9, 0], [0, 0, 0, 0, 0, 0, 13], [64; 7]];

/// Neighbouring ranks have different kinds of part, and three turns give each rank every kind.
fn kind(turn: usize, world: &SimpleCommunicator) -> usize {
    (turn + world.rank() as usize) % 3
}

fn part<'a, T: Element, O: Twin<T> + 'a>(kind: usize, gpu: &'a Gpu, values: &'a [T]) -> Part<'a, T, O> {
    match kind {
        0 => Part::cpu(values),
        1 => Part::host(gpu, values),
        _ => Part::buffer(gpu, gpu.upload(values).unwrap()),
    }
}

#[test]
fn any_cut_and_any_kinds_of_part_give_the_bits_of_the_whole() {
    on_ranks("results::any_cut_and_any_kinds_of_part_give_the_bits_of_the_whole", &SIZES, &[], |world| {
        let gpu = &open_gpu(world).unwrap();
        keeps_order_and_indices(gpu, world);
        serves_built_ins(gpu, world);
        serves_an_operator_with_no_twin(gpu, world);
    });
}

fn keeps_order_and_indices(gpu: &Gpu, world: &SimpleCommunicator) {
    for cut in CUTS {
        let (len, own) = ranges(cut, world);
        let whole = words(len);
        for turn in 0..3 {
            let part = part(kind(turn, world), gpu, &whole[own.clone()]);
            assert_eq!(all_reduce(Digest::new(), part, world), Ok(digest(&whole)), "{cut:?}, turn {turn}");
        }
    }
}

fn serves_built_ins(gpu: &Gpu, world: &SimpleCommunicator) {
    let (len, own) = ranges(UNEVEN, world);
    let whole = floats(len);
    let values = &whole[own.clone()];
    let sum = all_reduce(Sum, part(kind(0, world), gpu, values), world);
    assert_eq!(sum.map(f32::to_bits), Ok(tree_sum(&whole).to_bits()));
    let exact = all_reduce(Exact(Sum), part(kind(1, world), gpu, values), world);
    assert_eq!(exact.map(f32::to_bits), Ok(exact_sum(&whole).to_bits()));
    let first_greatest = (0..len).rev().max_by(|&a, &b| whole[a].total_cmp(&whole[b])).unwrap();
    assert_eq!(all_reduce(ArgMax, part(kind(2, world), gpu, values), world), Ok(first_greatest as u64));

    let both = words(2 * len);
    let (a, b) = both.split_at(len);
    let dot = a.iter().zip(b).fold(0u32, |sum, (a, b)| sum.wrapping_add(a.wrapping_mul(*b)));
    let (a, b) = (&a[own.clone()], &b[own]);
    // The longest part is on the CPU, which takes pairs in portions.
    let pairs = match kind(1, world) {
        0 => Part::cpu((a, b)),
        1 => Part::host(gpu, (a, b)),
        _ => Part::buffer(gpu, gpu.upload(a).unwrap().zip(gpu.upload(b).unwrap())),
    };
    assert_eq!(all_reduce(Dot, pairs, world), Ok(dot));
}

fn serves_an_operator_with_no_twin(gpu: &Gpu, world: &SimpleCommunicator) {
    let (len, own) = ranges(UNEVEN, world);
    let whole = words(len);
    // This rank's range of a buffer that holds the whole.
    let slice = Slice::<u32>::new(gpu.upload(&whole).unwrap().buffer());
    let slice = slice.offset(4 * own.start as u64).len(own.len() as u64);
    let part = if world.rank() % 2 == 0 { Part::buffer(gpu, &slice) } else { Part::host(gpu, &whole[own]) };
    assert_eq!(all_reduce(Custom::<u32>::new(Digest::new().wgsl), part, world), Ok(digest(&whole)));
}

#[test]
fn calls_keep_to_their_root_their_communicator_and_their_own_messages() {
    on_ranks("results::calls_keep_to_their_root_their_communicator_and_their_own_messages", &SIZES, &[], |world| {
        only_the_root_gets_the_result(world);
        follows_the_order_of_the_communicator(world);
        leaves_the_callers_messages_alone(world);
    });
}

/// Each call has other data, so calls that mixed would show.
fn only_the_root_gets_the_result(world: &SimpleCommunicator) {
    for root in 0..world.size() {
        let (len, own) = ranges(UNEVEN.map(|len| len % 100 + root as usize), world);
        let whole = words(len);
        let result = reduce(Digest::new(), Part::cpu(&whole[own]), root, world);
        assert_eq!(result, Ok((world.rank() == root).then(|| digest(&whole))));
    }
}

fn follows_the_order_of_the_communicator(world: &SimpleCommunicator) {
    let reversed_half = world.split_by_color_with_key(Color::with_value(world.rank() % 2), -world.rank()).unwrap();
    let (len, own) = ranges(UNEVEN, &reversed_half);
    let whole = words(len);
    assert_eq!(all_reduce(Digest::new(), Part::cpu(&whole[own]), &reversed_half), Ok(digest(&whole)));
}

/// While it runs, the caller has a message on its way to every rank.
fn leaves_the_callers_messages_alone(world: &SimpleCommunicator) {
    let (whole, rank) = (words(world.size() as usize), world.rank());
    let everyone = || (0..world.size()).map(|rank| world.process_at_rank(rank));
    mpi::request::scope(|scope| {
        let sends: Vec<_> = everyone().map(|to| to.immediate_send(scope, &rank)).collect();
        let result = all_reduce(Digest::new(), Part::cpu(&[whole[rank as usize]]), world);
        let received: Vec<i32> = everyone().map(|from| from.receive().0).collect();
        sends.into_iter().for_each(|send| send.wait_without_status());
        assert_eq!(result, Ok(digest(&whole)));
        assert!(received.into_iter().eq(0..world.size()));
    });
}
