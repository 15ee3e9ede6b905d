//! Types and operators as values, against the generic calls.

use crate::misuse::assert_refused;
use crate::support::{Random, gpu};
use bytemuck::{Pod, bytes_of, cast_slice};
use wgpu_reduce::dynamic::reference::{self as untyped, Checker, ScanChecker};
use wgpu_reduce::dynamic::{Kind, Method, Op, Values};
use wgpu_reduce::op::*;
use wgpu_reduce::quantile::{Linear, Rounded};
use wgpu_reduce::reference::{self, Grouping};
use wgpu_reduce::{Axis, Edges, Element, Extreme, Order, Scalar, Slice, Tolerance, bf16, f16};

fn values<T: Element>(slice: &[T]) -> Values<'_> {
    Values::new(T::scalars()[0], cast_slice(slice))
}

fn bytes<T: Pod>(results: Vec<T>) -> Vec<u8> {
    cast_slice(&results).to_vec()
}

/// The layout and the CPU's result are the generic operator's.
fn same<T: Element, O: Twin<T>>(op: impl Into<Op>, generic: O, data: &[T]) {
    let (op, expected) = (op.into(), reference::reduce(&generic, data));
    let record = op.result(T::scalars()[0]).unwrap();
    assert_eq!(record.fields().iter().map(|field| field.scalar).collect::<Vec<_>>(), O::Output::scalars(), "{op:?}");
    assert_eq!(untyped::reduce(&op, values(data)).unwrap(), bytes_of(&expected), "{op:?}");
}

fn every_number<T: Number>(data: &[T]) {
    macro_rules! plain {
        ($($name:ident),*) => { $(same(Kind::$name, $name, data);)* };
    }
    plain!(Sum, Min, Max, MinMax, ArgMin, ArgMax, MaxMagnitude, Any, All, Count, Summary, Mean);
    same(Kind::Product, Product, &data[..2]);
    same(Kind::SumOfSquares, SumOfSquares, &data[..1]);
    same(Kind::Variance { ddof: 1 }, Variance::new(1), data);
    same(Kind::StdDev { ddof: 2 }, StdDev::new(2), data);
    same(Kind::Stats { ddof: 1 }, Stats::new(1), data);
}

#[test]
fn each_kind_is_its_namesake_and_each_type_widens() {
    let (words, floats) = (Random(197).words(301), Random(198).floats(301));
    let shorts: Vec<i16> = words.iter().map(|&word| word as i16).collect();
    every_number(&shorts);
    every_number(&floats);
    macro_rules! of_integers {
        ($($name:ident),*) => { $(same(Kind::$name, $name, &shorts);)* };
    }
    of_integers!(CheckedSum, CheckedProduct, BitAnd, BitOr, BitXor);
    macro_rules! of_types {
        ($($ty:ty),*) => { $(same(Kind::Sum, Sum, &words.iter().map(|&word| word as i32 as $ty).collect::<Vec<_>>());)* };
    }
    of_types!(u8, i8, u16, u32, i32, u64, i64, f64);
    same(Kind::Sum, Sum, &[true, false, true]);
    same(Kind::Sum, Sum, &floats.iter().map(|&x| f16::from_f32(x)).collect::<Vec<_>>());
    same(Kind::Sum, Sum, &floats.iter().map(|&x| bf16::from_f32(x)).collect::<Vec<_>>());
    same(Op::new(Kind::Product).wrapping(), Wrapping(Product), &shorts);
    same(Kind::ScaledSum, ScaledSum, &[3e38f32, 3e38, -3e38]);
    same(Op::new(Kind::ScaledSum).compensated(), Compensated(ScaledSum), &floats);
    same(Kind::LogSumExp, LogSumExp, &floats);
    same(Op::new(Kind::Product).wide(), Wide(Product), &shorts);
    same(Op::new(Kind::Mean).compensated(), Compensated(Mean), &floats);
    let tie = [2048.0f32, 1.0, 1e-20, f32::NAN];
    same(Op::new(Kind::Sum).exact().skip_nan().stored_as(Scalar::F16), ToF16(SkipNan(Exact(Sum))), &tie);
    same(Op::new(Kind::Mean).stored_as(Scalar::Bf16), ToBf16(Mean), &shorts);
    same(Op::new(Kind::Count).and(Kind::Min).skip_nan(), (SkipNan(Count), SkipNan(Min)), &tie);

    // Bytes need no alignment, and any but 0 is true.
    let shifted = [&[0], cast_slice(&floats)].concat();
    assert_eq!(
        untyped::reduce(Kind::Sum, Values::new(Scalar::F32, &shifted[1..])),
        untyped::reduce(Kind::Sum, values(&floats))
    );
    assert_eq!(untyped::reduce(Kind::Sum, Values::new(Scalar::Bool, &[7, 0, 255])).unwrap(), 2u32.to_le_bytes());
}

#[test]
fn a_record_names_its_fields_where_they_lie() {
    let record = Op::new(Kind::Stats { ddof: 0 }).result(Scalar::I8).unwrap();
    let fields: Vec<_> = record.fields().iter().map(|field| (field.name, field.offset)).collect();
    let expected =
        [("count", 0), ("sum", 8), ("overflowed", 16), ("min", 20), ("max", 24), ("mean", 28), ("std_dev", 36)];
    assert_eq!((&fields[..], record.size()), (&expected[..], size_of::<Statistics<i32>>()));
}

#[test]
fn every_shape_gives_the_bytes_of_the_generic_call() {
    let (gpu, untyped_gpu, floats) = (gpu(), gpu().dynamic(), Random(199).floats(600));
    let (input, axis, offsets) = (values(&floats), Axis::over(&[4, 5, 30], &[0, 2]), [0, 7, 7, 600]);
    assert_eq!(untyped_gpu.reduce(Kind::Sum, input).unwrap(), reference::reduce(Sum, &floats).to_le_bytes());
    assert_eq!(untyped_gpu.scan(Kind::Sum, input), Ok(bytes(reference::scan(Sum, &floats))));
    assert_eq!(untyped_gpu.scan_exclusive(Kind::Sum, input), untyped::scan_exclusive(Kind::Sum, input));
    assert_eq!(
        untyped_gpu.reduce_axis(Kind::Sum, input, &axis),
        untyped::reduce_axes(Kind::Sum, input, &[4, 5, 30], &[0, 2])
    );
    let rows = Axis::new(&[20, 30], 1);
    macro_rules! alike {
        ($($call:ident($($argument:expr),*)),*) => {$(
            let expected = gpu.$call(Sum, &floats, $($argument),*).map(bytes).unwrap();
            assert_eq!(untyped_gpu.$call(Kind::Sum, input, $($argument),*), Ok(expected), stringify!($call));
        )*};
    }
    alike!(scan_axis(&rows), scan_axis_exclusive(&rows), reduce_segments(&offsets), scan_segments(&offsets));
    alike!(scan_segments_exclusive(&offsets), reduce_row_segments(&[0, 9, 20], 30));
    assert_eq!(
        untyped::reduce_row_segments(Kind::Sum, input, &[0, 9, 20], 30),
        Ok(bytes(gpu.reduce_row_segments(Sum, &floats, &[0, 9, 20], 30).unwrap()))
    );

    let (a, b) = ([3u8, 200, 7], [250u8, 250, 1]);
    let (wide_dot, pair) = (Op::new(Kind::Dot).wide(), values(&a).zip(Scalar::U8, &b));
    assert_eq!(
        [untyped_gpu.reduce(&wide_dot, pair), untyped::reduce(&wide_dot, pair)],
        [0, 1].map(|_| Ok(bytes(vec![50_757u64])))
    );
    let halves = Op::new(Kind::Min).and(Kind::Max).stored_as(Scalar::F16);
    assert_eq!(untyped_gpu.reduce(&halves, input), untyped::reduce(&halves, input));
}

#[test]
fn keys_and_order_give_the_bytes_of_the_generic_calls() {
    let (gpu, words) = (gpu().dynamic(), Random(200).words(500));
    let keys: Vec<i8> = words.iter().map(|word| (word % 9) as i8 - 1).collect();
    let (input, by, edges) = (values(&words), values(&keys), Edges::even(4, 0.0, 6.0).unwrap());
    macro_rules! both {
        ($call:ident($($argument:expr),*).$field:ident, $expected:expr) => {
            for got in [gpu.$call($($argument),*), untyped::$call($($argument),*)] {
                assert_eq!(cast_slice::<_, u8>(&got.unwrap().$field), bytes($expected.unwrap().$field), stringify!($call));
            }
        };
    }
    both!(reduce_bins(Kind::Sum, input, by, 5).results, reference::reduce_bins(Sum, &words, &keys, 5));
    both!(reduce_groups(Kind::Sum, input, by).results, reference::reduce_groups(Sum, &words, &keys));
    both!(reduce_groups(Kind::Sum, input, by).keys, reference::reduce_groups(Sum, &words, &keys));
    both!(histogram(by, &edges).results, reference::histogram(&keys, &edges));
    both!(
        weighted_histogram(Kind::Sum, by, input, &edges).results,
        reference::weighted_histogram(Sum, &keys, &words, &edges)
    );
    both!(top(Extreme::Least, by, 9).values, reference::top(Extreme::Least, &keys, 9));
    let order = reference::argsort(&keys, Order::Descending);
    assert_eq!(
        [gpu.argsort(by, Order::Descending), untyped::argsort(by, Order::Descending)],
        [0, 1].map(|_| Ok(order.clone()))
    );
    assert_eq!(gpu.sort(by, Order::Descending), Ok(order.iter().map(|&i| keys[i as usize] as u8).collect()));
    let runs = gpu.reduce_runs(Kind::Sum, values(&[1u32, 2, 4]), values(&[7i8, 7, -5])).unwrap();
    assert_eq!((runs.keys, runs.results), (vec![7, 251], bytes(vec![3u32, 4])));
    for (method, expected) in [
        (Method::linear(), reference::quantiles(Linear, &keys, &[0.3, 0.5]).map(bytes)),
        (
            Method::rounded(Rounded::Higher).skip_nan(),
            reference::quantiles(Rounded::Higher, &keys, &[0.3, 0.5]).map(bytes),
        ),
    ] {
        assert_eq!(
            [gpu.quantiles(method, by, &[0.3, 0.5]), untyped::quantiles(method, by, &[0.3, 0.5])],
            [0, 1].map(|_| expected.clone())
        );
        assert_eq!(expected.unwrap().len(), 2 * method.result(Scalar::I8).size());
    }

    let mut bins = gpu.bin_stream(Scalar::U32, Scalar::I8, Kind::Sum, 5).unwrap();
    assert_refused(bins.feed(input), "Invalid", "feed it [U32, I8]");
    bins.feed(input.zip(Scalar::I8, cast_slice(&keys))).unwrap();
    assert_eq!(bins.finish(), untyped::reduce_bins(Kind::Sum, input, by, 5));
}

#[test]
fn states_pass_between_untyped_and_generic_streams() {
    let shorts: Vec<i16> = Random(201).words(90).into_iter().map(|word| word as i16).collect();
    let (op, generic) = (Op::new(Kind::Sum).wide().and(Kind::ArgMin), (Wide(Sum), ArgMin));
    let reduce = gpu().context().dynamic().reduce(Scalar::I16, op).compile_lazily().unwrap();
    let (mut head, mut tail) =
        (reference::ReduceStream::at(generic, 0).unwrap(), gpu().reduce_stream_at(&reduce, 10).unwrap());
    head.feed(&shorts[..10]).unwrap();
    tail.feed(values(&shorts[10..40])).unwrap();
    tail.feed_buffer(Slice::new(gpu().upload(&shorts[40..]).unwrap().buffer()).len(50)).unwrap();
    tail.merge(&head.state().unwrap()).unwrap();
    assert_eq!(tail.finish_bytes().unwrap(), bytes_of(&reference::reduce(generic, &shorts)));
}

#[test]
fn checkers_give_the_generic_verdicts() {
    let floats = Random(202).floats(50);
    let (op, generic) = (Op::new(Kind::Max).and(Kind::Sum), (Max, Sum));
    for (tolerance, ulps) in
        [(Tolerance::Bound, 1), (Tolerance::Promised, 1 << 20), (Tolerance::Bits, 0), (Tolerance::Ulps(2), 3)]
    {
        let spoil = |result: Results2<f32, f32>| {
            bytemuck::cast([result.split().0.to_bits(), result.split().1.to_bits() + ulps])
        };
        let got = spoil(reference::reduce(generic, &floats));
        let mut checker = Checker::new(Scalar::F32, &op, tolerance, Grouping::Tree).unwrap();
        checker.feed(values(&floats)).unwrap();
        assert_eq!(
            checker.verdict(bytes_of(&got)),
            reference::check(generic, &floats, &got, tolerance, Grouping::Tree)
        );

        let got: Vec<_> = reference::scan_exclusive(generic, &floats).into_iter().map(spoil).collect();
        let mut checker = ScanChecker::new(Scalar::F32, &op, tolerance, Grouping::Scan).unwrap().exclusive();
        let expected = reference::check_scan_exclusive(generic, &floats, &got, tolerance, Grouping::Scan);
        assert_eq!(checker.feed(values(&floats), cast_slice(&got)), expected);
        assert_refused(checker.feed(values(&floats), &[0; 3]), "Range", "8 for each");
    }
}

#[test]
fn what_the_compiler_would_have_caught_is_refused() {
    let (gpu, floats, sum) = (gpu().dynamic(), values(&[1.0f32]), Op::new(Kind::Sum));
    for (op, remedy) in [
        (Op::new(Kind::BitOr), "give it integers"),
        (Op::new(Kind::Max).exact(), "Sum, Mean and Stats"),
        (sum.clone().wide(), "for integers"),
        (Op::new(Kind::Dot), "`zip` two"),
        (Op::new(Kind::ArgMax).stored_as(Scalar::F16), "store one F32"),
        (sum.clone().stored_as(Scalar::U8), "as F16 or Bf16"),
        (sum.clone().and(Kind::Dot), "run them apart"),
    ] {
        assert_refused(gpu.reduce(&op, floats), "Invalid", remedy);
        assert_refused(untyped::reduce(&op, floats), "Invalid", remedy);
    }
    assert_refused(gpu.reduce(&sum, Values::new(Scalar::F32, &[0; 7])), "Range", "whole elements");
    assert_refused(gpu.sort(Values::new(Scalar::Padding, &[0; 4]), Order::Ascending), "Invalid", "a number type");
    assert_refused(gpu.reduce_bins(&sum, floats, floats, 2), "Invalid", "give integers");
    assert_refused(crate::support::gpu().reduce(Count, floats), "Invalid", "`dynamic()`");
}
