//! When one rank fails, every rank gets an error that names it, and the next call works.

use crate::launch::{SIZES, describe, is_rank, on_ranks, output_of, scratch, tool};
use crate::operators::{DIGEST, Digest};
use crate::oracle::{digest, words};
use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;
use std::fmt::Debug;
use wgpu_reduce::Slice;
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::{Dot, Max, Sum, Wgsl};
use wgpu_reduce_mpi::{Part, Result, all_reduce, reduce};

const ONE: &[u32] = &[5];

#[track_caller]
fn names<R: Debug>(result: Result<R>, odd: i32, count: usize, cause: &str) {
    let error = result.unwrap_err();
    let text = error.to_string();
    assert!(error.ranks().contains(&odd) && error.ranks().len() == count, "rank {odd}: {error:?}");
    assert!(text.contains(&format!("rank {odd} ")) && text.contains(cause), "rank {odd}, {cause}: {text}");
}

#[track_caller]
fn names_alone<R: Debug>(result: Result<R>, odd: i32, cause: &str) {
    names(result, odd, 1, cause);
}

#[track_caller]
fn names_with_another<R: Debug>(result: Result<R>, odd: i32, cause: &str) {
    names(result, odd, 2, cause);
}

fn still_works(world: &SimpleCommunicator) {
    let whole = words(world.size() as usize);
    assert_eq!(all_reduce(Digest::new(), Part::cpu(&[whole[world.rank() as usize]]), world), Ok(digest(&whole)));
}

/// The root of the tree, a rank with a parent and children, and a leaf, as far as there are such.
fn odd_ranks(world: &SimpleCommunicator) -> Vec<i32> {
    if world.size() == 7 { vec![0, 4, 3] } else { (0..world.size()).collect() }
}

#[test]
fn a_rank_that_fails_is_named() {
    on_ranks("failures::a_rank_that_fails_is_named", &SIZES, &[], |world| {
        for odd in odd_ranks(world) {
            brings_a_bad_part(odd, world);
            loses_its_device(odd, world);
            panics(odd, world);
        }
        // Rank 0 alone finishes, and with one element a rank only a merge combines.
        for method in ["finish", "combine"].into_iter().take(world.size() as usize) {
            let op = Digest { panics_in: (world.rank() == 0).then_some(method), ..Digest::new() };
            names_alone(all_reduce(op, Part::cpu(ONE), world), 0, method);
        }
        names_alone(all_reduce(Sum, Part::<u32, _>::failed("so did all"), world), 0, "so did all");
        still_works(world);
    });
}

fn brings_a_bad_part(odd: i32, world: &SimpleCommunicator) {
    let is_odd = world.rank() == odd;
    let part = if is_odd { Part::failed("no such share") } else { Part::cpu(ONE) };
    names_alone(reduce(Sum, part, world.size() - 1, world), odd, "no such share");

    let other = if is_odd { &[1, 2] } else { ONE };
    names_alone(all_reduce(Dot, Part::cpu((ONE, other)), world), odd, "have 1 and 2 elements");

    let root = if is_odd { [-1, world.size()][odd as usize % 2] } else { 0 };
    names_alone(reduce(Sum, Part::cpu(ONE), root, world), odd, "is no rank");
}

fn loses_its_device(odd: i32, world: &SimpleCommunicator) {
    let gpu = (world.rank() == odd).then(|| Gpu::open().unwrap());
    let slice = gpu.as_ref().map(|gpu| gpu.upload(ONE).unwrap());
    let in_buffer = |view: fn(&Slice<u32>) -> Slice<u32>| match gpu.as_ref().zip(slice.as_ref()) {
        Some((gpu, slice)) => Part::buffer(gpu, view(slice)),
        None => Part::cpu(ONE),
    };
    names_alone(all_reduce(Digest::new(), in_buffer(|slice| slice.clone().len(99)), world), odd, "99");
    names_alone(all_reduce(Digest::new(), in_buffer(|slice| slice.clone().len_from(slice)), world), odd, "len_from");

    gpu.iter().for_each(|gpu| gpu.device().destroy());
    let part = gpu.as_ref().map_or_else(|| Part::cpu(ONE), |gpu| Part::host(gpu, ONE));
    names_alone(reduce(Digest::new(), part, 0, world), odd, "device was lost");
}

fn panics(odd: i32, world: &SimpleCommunicator) {
    // Rank 0 sends no state.
    for method in ["wgsl", "lift", "acc_to_words"].into_iter().take(if odd == 0 { 2 } else { 3 }) {
        let op = Digest { panics_in: (world.rank() == odd).then_some(method), ..Digest::new() };
        names_alone(all_reduce(op, Part::cpu(ONE), world), odd, &format!("told to fail in {method}"));
    }
}

#[test]
fn a_rank_that_disagrees_is_named() {
    on_ranks("failures::a_rank_that_disagrees_is_named", &SIZES[1..], &[], |world| {
        let sum = || all_reduce(Sum, Part::cpu(ONE), world).map(drop);
        for odd in 0..world.size() {
            // Even with no elements.
            let max = || all_reduce(Max, Part::cpu(&ONE[..odd as usize % 2]), world).map(drop);
            names_with_another(if world.rank() == odd { max() } else { sum() }, odd, "`max");
        }
        for odd in odd_ranks(world) {
            let is_odd = world.rank() == odd;
            let signed = || all_reduce(Sum, Part::cpu(&[5i32]), world).map(drop);
            names_with_another(if is_odd { signed() } else { sum() }, odd, "i32");

            let source = DIGEST.replace("13u", if is_odd { "12u" } else { "13u" });
            let namesake = Digest { wgsl: Wgsl::new("digest", source), ..Digest::new() };
            names_with_another(all_reduce(namesake, Part::cpu(ONE), world), odd, "one name but differ");

            let to = |root| reduce(Sum, Part::cpu(ONE), root, world).map(drop);
            names_with_another(to(is_odd.into()), odd, "with root 1");
            names_with_another(if is_odd { sum() } else { to(0) }, odd, "`all_reduce`");
        }
        still_works(world);
    });
}

#[test]
fn a_rank_whose_state_is_damaged_is_named() {
    let library = scratch("damage.so");
    if !is_rank() {
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/all/damage.c");
        let built = output_of(tool("MPICC", "mpicc").args(["-shared", "-fPIC", source, "-o"]).arg(&library));
        assert!(built.status.success(), "{}", describe(0, &built));
    }
    let preload = format!("LD_PRELOAD={}", library.display());
    on_ranks("failures::a_rank_whose_state_is_damaged_is_named", &SIZES[1..], &[&preload], |world| {
        for odd in 1..world.size() {
            let op = Digest { wgsl: Wgsl::new(format!("damaged-by-rank-{odd}."), DIGEST), ..Digest::new() };
            names_alone(reduce(op, Part::cpu(ONE), 0, world), odd, "state is cut short or damaged");
        }
        still_works(world);
    });
    if !is_rank() {
        std::fs::remove_file(library).unwrap();
    }
}
