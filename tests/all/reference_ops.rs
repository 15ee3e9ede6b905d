//! The CPU reference's operations on lines, keys and order, against plain loops. No device is needed.

use bytemuck::{cast_slice, pod_collect_to_vec};
use wgpu_reduce::dynamic::reference::{self as dynamic, QuantileStream};
use wgpu_reduce::dynamic::{Kind, Method, Values};
use wgpu_reduce::op::{ArgMax, Sum};
use wgpu_reduce::quantile::Rounded;
use wgpu_reduce::{Error, Extreme, Order, Result, Scalar, reference};

const SHAPE: [u64; 3] = [2, 3, 4];

fn array() -> Vec<i32> {
    (0..24).map(|i| i * i * 7 % 23 - 11).collect()
}

fn untyped(values: &[i32]) -> Values<'_> {
    Values::new(Scalar::I32, cast_slice(values))
}

#[track_caller]
fn assert_both(typed: Result<Vec<i32>>, bytes: Result<Vec<u8>>, expected: &[i32]) {
    assert_eq!(typed.unwrap(), expected);
    assert_eq!(bytes.unwrap(), cast_slice::<i32, u8>(expected));
}

#[test]
fn selects_keep_the_order() {
    assert_eq!(reference::select(|x, at| x > 0 && at.index != 2, &[4, -1, 2, 9]), [4, 9]);
    assert_eq!(reference::select_flagged(&[5, 6, 7], &[256u32, 0, 1]).unwrap(), [5, 7]);
    assert!(matches!(reference::select_flagged(&[5, 6], &[true]), Err(Error::Range(_))));
}

#[test]
fn segments_and_runs_start_afresh() {
    let (values, offsets) = ([1, 2, 4, 8, 16], [0, 2, 2, 5]);
    let (typed, bytes) = (&values[..], untyped(&values));
    assert_both(
        reference::reduce_segments(Sum, typed, &offsets),
        dynamic::reduce_segments(Kind::Sum, bytes, &offsets),
        &[3, 0, 28],
    );
    assert_both(
        reference::scan_segments(Sum, typed, &offsets),
        dynamic::scan_segments(Kind::Sum, bytes, &offsets),
        &[1, 3, 4, 12, 28],
    );
    let exclusive = dynamic::scan_segments_exclusive(Kind::Sum, bytes, &offsets);
    assert_both(reference::scan_segments_exclusive(Sum, typed, &offsets), exclusive, &[0, 1, 0, 4, 12]);
    assert!(
        reference::scan_segments(Sum, typed, &[1, 5]).is_err() && reference::scan_segments(Sum, typed, &[]).is_err()
    );

    let keys = [0.0f32, -0.0, f32::NAN, f32::NAN, 0.0];
    let runs = reference::reduce_runs(Sum, typed, &keys).unwrap();
    let raw = dynamic::reduce_runs(Kind::Sum, bytes, Values::new(Scalar::F32, cast_slice(&keys))).unwrap();
    assert_both(Ok(runs.results), Ok(raw.results), &[1, 2, 12, 16]);
    assert_eq!([cast_slice(&runs.keys), &raw.keys[..]], [cast_slice::<f32, u8>(&[0.0, -0.0, f32::NAN, 0.0]); 2]);
    assert_eq!(reference::reduce_runs(ArgMax, typed, &keys).unwrap().results, [0, 0, 1, 0]);
    assert!(reference::reduce_runs(Sum, &[0; 0], &[0; 0]).unwrap().keys.is_empty());
}

#[test]
fn each_axis_is_scanned_and_ranked() {
    let values = array();
    for (axis, len, stride) in [(0, 2, 12), (1, 3, 4), (2, 4, 1)] {
        let (place, bytes) = (|i: usize| i / stride % len, untyped(&values));
        let line = |i: usize| Vec::from_iter((0..len).map(|j| values[i - place(i) * stride + j * stride]));
        let sums = |own: usize| Vec::from_iter((0..24).map(|i| line(i)[..place(i) + own].iter().sum::<i32>()));
        assert_both(
            reference::scan_axis(Sum, &values, &SHAPE, axis),
            dynamic::scan_axis(Kind::Sum, bytes, &SHAPE, axis),
            &sums(1),
        );
        let exclusive = dynamic::scan_axis_exclusive(Kind::Sum, bytes, &SHAPE, axis);
        assert_both(reference::scan_axis_exclusive(Sum, &values, &SHAPE, axis), exclusive, &sums(0));

        let nth = |i: usize, n: usize| {
            let mut pairs = Vec::from_iter(line(i).into_iter().zip(0u32..));
            *pairs.select_nth_unstable(n).1
        };
        let (least, positions): (Vec<i32>, Vec<u32>) =
            (0..24).filter(|&i| place(i) < 2).map(|i| nth(i, place(i))).unzip();
        let top = reference::top_axis(Extreme::Least, &values, &SHAPE, axis, 2).unwrap();
        assert_both(
            Ok(top.values),
            dynamic::top_axis(Extreme::Least, bytes, &SHAPE, axis, 2).map(|top| top.values),
            &least,
        );
        assert_eq!(top.positions, positions);

        let row = |n: usize| Vec::from_iter((0..24).filter(|&i| place(i) == 0).map(|i| nth(i, n).0));
        let raw = dynamic::quantiles_axis(Method::rounded(Rounded::Lower), bytes, &SHAPE, &[axis], &[1.0, 0.5]);
        let typed = reference::quantiles_axis(Rounded::Lower, &values, &SHAPE, &[axis], &[1.0, 0.5]);
        assert_both(typed, raw, &[row(len - 1), row((len - 1) / 2)].concat());
    }
    assert!(reference::top_axis(Extreme::Least, &values, &SHAPE, 0, 3).is_err());
    assert!(reference::scan_axis(Sum, &values, &SHAPE, 3).is_err());
}

#[test]
fn sorts_are_stable_with_nan_last() {
    // Enough keys share their top bits that a bucket is sorted by counting.
    let mut keys =
        Vec::from_iter((0..2000u32).map(|i| f32::from_bits(((i % 2) << 31) | (0x3f80_0000 + i * 7919 % 60_000))));
    keys.extend([-f32::NAN, 0.0, f32::INFINITY, -0.0, f32::NAN, 0.0]);
    for (order, sign) in [(Order::Ascending, 1.0), (Order::Descending, -1.0)] {
        let mut expected = keys.clone();
        expected.sort_by(|a, b| (sign * a).partial_cmp(&(sign * b)).unwrap_or(a.is_nan().cmp(&b.is_nan())));
        let bytes = dynamic::sort(Values::new(Scalar::F32, cast_slice(&keys)), order);
        assert_both(Ok(pod_collect_to_vec(&reference::sort(&keys, order))), bytes, cast_slice(&expected));
    }
    assert_eq!(reference::sort(&[3i8, -128, 7], Order::Descending), [7, 3, -128]);
    assert_eq!(reference::sort_pairs(&[9, 4, 9], b"abc", Order::Descending).unwrap(), (vec![9, 9, 4], b"acb".into()));
}

#[test]
fn a_quantile_stream_takes_the_same_values_in_any_order() {
    let open = || QuantileStream::new(Scalar::I32, Method::linear(), &[0.0, 0.5, 0.875]).unwrap();
    let (mut stream, mut values) = (open(), [1 << 30, -70_000, 5, 4, 9]);
    let results = (0..4).find_map(|_| {
        values.rotate_left(1);
        values.chunks(2).for_each(|chunk| stream.feed(untyped(chunk)).unwrap());
        stream.end_pass().unwrap()
    });
    assert_eq!(results.unwrap(), cast_slice::<f64, u8>(&[-70_000.0, 5.0, 536_870_916.5]));
    assert!(stream.feed(untyped(&values)).is_err() && stream.end_pass().is_err());

    for changed in [&[1, 2, 4][..], &[1, 2, 3, 0]] {
        let mut stream = open();
        assert_eq!(stream.feed(untyped(&[1, 2, 3])).and_then(|()| stream.end_pass()).unwrap(), None);
        stream.feed(untyped(changed)).unwrap();
        assert!(stream.end_pass().unwrap_err().to_string().contains("other values"));
    }
}
