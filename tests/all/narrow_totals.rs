//! Totals of 8- and 16-bit integers are right, or an error that names `Wide`.

use crate::operators_oracle::small_tiles;
use crate::support::{Setup, gpu};
use std::fmt::Debug;
use wgpu_reduce::dynamic::{self, Kind, Op, Values};
use wgpu_reduce::op::*;
use wgpu_reduce::{Axis, Error, Profile, Result, Scalar, reference};

#[track_caller]
fn assert_names_wide(result: Result<impl Debug>) {
    assert!(matches!(&result, Err(Error::Refused(message)) if message.contains("`Wide`")), "{result:?}");
}

#[test]
fn a_host_call_gives_every_total_that_fits_and_no_other() {
    let frame = vec![255u8; 3840 * 2160 * 3];
    assert_names_wide(gpu().reduce(Sum, &frame));
    assert_eq!(gpu().reduce(Sum, &frame[..16_843_009]), Ok(u32::MAX));
    assert_names_wide(gpu().reduce(Sum, &frame[..16_843_010]));
    assert_eq!(gpu().reduce(Wide(Sum), &frame), Ok(6_345_216_000));

    let gpu = small_tiles();
    assert_names_wide(gpu.reduce(SumOfSquares, &[30_000i16; 3]));
    assert_eq!(gpu.reduce(SumOfSquares, &[30_000i16, -30_000, 7]), Ok(1_800_000_049));
    assert_eq!(gpu.reduce(Wrapping(SumOfSquares), &[30_000i16; 3]), Ok(-1_594_967_296));
    // Only the whole has to fit.
    assert_eq!(gpu.reduce(Dot, (&[30_000i16; 4], &[30_000i16, 30_000, 30_000, -30_000])), Ok(1_800_000_000));
    assert_eq!(gpu.reduce(Product, &[-128i8, 127, 127, 127, 127, 0]), Ok(0));
    assert_eq!(gpu.reduce(Product, &[-128i8, -128, -128, 64, 16]), Ok(i32::MIN));
    assert_names_wide(gpu.reduce(Product, &[-128i8, -128, -128, 64, -16]));
    assert_names_wide(gpu.reduce((Max, SumOfSquares), &[[1u16, 60_000]; 2]));
}

#[test]
fn every_shape_is_watched() {
    let (fitting, keys) = ([46_000u16, 3, 46_000, 4], [0u32, 0, 0, 0]);
    let (wrapping, total) = ([46_000u16, 3, 46_000, 40_000], 4_232_000_025);
    for gpu in [Profile::Hardware, Profile::Software].map(|profile| Setup::tiny(profile).gpu()) {
        let op = SumOfSquares;
        let totals = |values: &[u16; 4]| {
            let mut stream = gpu.bin_stream::<u16, u32, _>(op, 1).unwrap();
            stream.feed((values, &keys)).unwrap();
            [
                gpu.scan(op, values).map(|sums| sums[3]),
                gpu.reduce_axis(op, values, &Axis::new(&[1, 4], 1)).map(|sums| sums[0]),
                gpu.scan_segments(op, values, &[0, 4]).map(|sums| sums[3]),
                gpu.reduce_groups(op, values, &keys).map(|groups| groups.results[0]),
                gpu.reduce_bins(op, values, &keys, 1).map(|bins| bins.results[0]),
                stream.finish().map(|bins| bins.results[0]),
            ]
        };
        totals(&fitting).into_iter().for_each(|got| assert_eq!(got, Ok(total)));
        totals(&wrapping).into_iter().for_each(assert_names_wide);
        // The total is no output of an exclusive scan.
        assert_eq!(gpu.scan_exclusive(op, &wrapping).map(|sums| sums[3]), Ok(4_232_000_009));
    }
}

#[test]
fn a_plan_is_refused_just_where_a_total_could_wrap() {
    let (gpu, context) = (gpu(), gpu().context());
    let (values, output) = (gpu.upload(&vec![u16::MAX; 70_000]).unwrap(), gpu.allocate::<u32>(70_000).unwrap());
    let sum = context.reduce::<u16, _>(Sum).compile_lazily().unwrap();
    assert_names_wide(sum.bind(values.clone().len(65_538), &output));
    gpu.run(&sum.bind(values.clone().len(65_537), &output).unwrap()).unwrap();
    assert_eq!(gpu.read(output.clone().len(1)), Ok(vec![u32::MAX]));

    let scan = context.scan::<u16, _>(Sum).compile_lazily().unwrap();
    assert_names_wide(scan.initial(&values).bind(values.clone().len(65_537), &output));
    let lines = context.reduce_axis::<u16, _>(Sum).compile_lazily().unwrap();
    assert!(lines.bind(&values, &Axis::new(&[2, 35_000], 1), &output).is_ok());
    assert_names_wide(lines.bind(&values, &Axis::new(&[70_000], 0).strides(&[0]), &output));
    assert_names_wide(context.workgroup_wgsl::<u8, _>(Product, "p", 8, ""));

    // Flags need nothing, and a stream of the same operation is watched instead.
    let flags = gpu.allocate::<bool>(20_000_000).unwrap();
    assert!(context.reduce::<bool, _>(Sum).compile_lazily().unwrap().bind(flags, &output).is_ok());
    let mut stream = gpu.reduce_stream(&sum).unwrap();
    stream.feed(&vec![3u16; 70_000]).unwrap();
    let state = stream.state().unwrap();
    stream.feed_buffer(&values).unwrap();
    assert_names_wide(stream.state());
    assert_names_wide(stream.finish());
    let mut on_cpu = reference::ReduceStream::<u16, _>::new(Sum).unwrap();
    on_cpu.merge(&state).unwrap();
    assert_eq!(on_cpu.finish(), Ok(210_000));
}

#[test]
fn the_reference_and_untyped_calls_follow_the_same_rule() {
    let values = [30_000i16; 3];
    assert_names_wide(reference::reduce_axes(SumOfSquares, &values, &[3], &[0]));
    assert_names_wide(reference::reduce_groups((Max, SumOfSquares), &values, &[1; 3]));
    assert_names_wide(reference::check(
        SumOfSquares,
        &values,
        &0,
        wgpu_reduce::Tolerance::Bits,
        reference::Grouping::Tree,
    ));
    let panic = std::panic::catch_unwind(|| reference::reduce(SumOfSquares, &values)).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("`Wide`"));

    let (values, op) = (Values::new(Scalar::I16, bytemuck::cast_slice(&values)), Op::new(Kind::SumOfSquares));
    assert_names_wide(dynamic::reference::reduce(&op, values));
    assert_names_wide(dynamic::reference::scan(&op, values));
    assert_names_wide(small_tiles().dynamic().reduce(&op, values));
    let wrapped = Ok((-1_594_967_296i32).to_le_bytes().to_vec());
    assert_eq!(small_tiles().dynamic().reduce(op.clone().wrapping(), values), wrapped);
    assert_eq!(dynamic::reference::reduce(op.wrapping(), values), wrapped);
}
