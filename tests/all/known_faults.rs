//! Inputs on which other libraries have given wrong answers.

use crate::ladder::reduce_prefixes;
use crate::support::{Setup, assert_same, gpu};
use wgpu_reduce::op::{ArgMax, Max, Mean, StdDev, Sum};
use wgpu_reduce::{Axis, Grid, Kernel, Profile, f16};

#[test]
fn two_levels_are_not_assumed_to_be_enough() {
    let tiny = Setup::tiny(Profile::Hardware).with(|switches| switches.binding_limit = None).gpu();
    let tile = tiny.context().reduce::<u32, _>(Sum).compile_lazily().unwrap().tiles()[0] as u32;
    for (gpu, len) in [(gpu(), 65_537), (&tiny, tile * tile + 1)] {
        let ones = vec![1u32; len as usize];
        assert_eq!(gpu.reduce(Sum, &ones).unwrap(), len);
        assert_same(&gpu.scan(Sum, &ones).unwrap(), &(1..=len).collect::<Vec<_>>(), len);
    }
}

#[test]
fn more_workgroups_than_a_dimension_allows() {
    let ones = vec![1u32; (1 << 24) + 1];
    assert_eq!(
        reduce_prefixes(gpu(), Sum, (Kernel::Sequential, Grid::MultiPass), &ones, &[ones.len()]).0,
        [(1 << 24) + 1]
    );
}

#[test]
fn no_invocation_loops_over_a_whole_row_or_segment() {
    let ones = vec![1u32; 1 << 24];
    assert_eq!(gpu().reduce_axis(Sum, &ones, &Axis::new(&[1, 1 << 24], 1)).unwrap(), [1 << 24]);
    assert_eq!(gpu().reduce_segments(Sum, &ones, &[0, 1 << 24]).unwrap(), [1 << 24]);
}

#[test]
fn an_upload_of_several_chunks_arrives_whole() {
    let bytes: Vec<u8> = (0..(64u32 << 20) + 5).map(|i| (i % 251) as u8).collect();
    let without_waiting = wgpu_reduce::Gpu::from(gpu().clone());
    for uploaded in [gpu().upload(&bytes), without_waiting.upload(&bytes)] {
        assert!(gpu().read(uploaded.unwrap()).unwrap() == bytes);
    }
}

#[test]
fn infinity_has_no_finite_stand_in_and_nan_is_not_lost() {
    assert_eq!(gpu().reduce((Max, ArgMax), &[f32::NEG_INFINITY; 2]).unwrap().split(), (f32::NEG_INFINITY, 0));
    let (max, place) = gpu().reduce((Max, ArgMax), &[1.0, f32::NAN, 3.0]).unwrap().split();
    assert!(max.is_nan() && place == 1);
}

#[test]
fn a_column_is_not_summed_serially() {
    assert_eq!(
        gpu().reduce_axis(Mean, &vec![1.0f32; 40_000_000], &Axis::new(&[20_000_000, 2], 0)).unwrap(),
        [1.0, 1.0]
    );
}

#[test]
fn variance_is_not_by_raw_moments() {
    let values = [100.0f32, -100.0].repeat(1_000_000);
    assert_eq!(gpu().reduce_axis(StdDev::default(), &values, &Axis::new(&[1_000_000, 2], 0)).unwrap(), [0.0, 0.0]);
}

#[test]
fn narrow_floats_accumulate_wide() {
    let ones = [f16::ONE; 3000];
    assert_eq!(gpu().reduce(Sum, &ones).unwrap(), 3000.0);
    assert_same(&gpu().scan(Sum, &ones).unwrap(), &(1..=3000).map(|i| i as f32).collect::<Vec<_>>(), "f16");
}
