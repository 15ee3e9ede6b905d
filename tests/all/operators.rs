//! Every built-in on every type, against plain Rust. Tuples of operators share a pipeline.

use crate::operators_oracle::{
    assert_same, bitwise, by_levels, checked_on, for_all, small_tiles, small_tiles_without_f64,
};
use num_bigint::BigInt;
use proptest::{collection::vec, prelude::*};
use wgpu_reduce::op::*;
use wgpu_reduce::{Error, Tolerance, bf16, f16};

/// Short lists of edge values, where sums and products only just fit, and longer ones of any bits.
fn integer_bits(bits: u32) -> impl Strategy<Value = Vec<u64>> {
    let edge = (0..bits, -1i64..=1, any::<bool>()).prop_map(|(power, nudge, negate)| {
        let value = (1u64 << power).wrapping_add_signed(nudge);
        if negate { value.wrapping_neg() } else { value }
    });
    prop_oneof![vec(edge.clone(), 1..4), vec(edge, 1..40), vec(any::<u64>().prop_map(|x| x | 1), 1..300)]
}

fn first_index<T>(values: &[T], wanted: impl Fn(&T) -> bool) -> u64 {
    values.iter().position(wanted).unwrap() as u64
}

macro_rules! integer_tests {
    ($($name:ident: $type:ty => $wide:ty, $long:ty, $from_bits:expr;)*) => {$(
        #[test]
        fn $name() {
            let wrapping = Wrapping((Sum, Product, SumOfSquares));
            let arithmetic = (wrapping, (CheckedSum, CheckedProduct), (BitAnd, BitOr, BitXor));
            let order = ((MinMax, MaxMagnitude), (ArgMin, ArgMax), (Any, All, Count), Wide(Sum));
            for_all(48, integer_bits(8 * size_of::<$type>() as u32), |bits| {
                let values: Vec<$type> = bits.into_iter().map($from_bits).collect();
                let wide: Vec<$wide> = values.iter().map(|&x| x.into()).collect();
                let fold = |f: fn($wide, $wide) -> $wide| wide.iter().copied().reduce(f).unwrap();
                let big = || wide.iter().map(|&x| BigInt::from(x));

                let (wrapping, checked, logic) = bitwise(arithmetic, &values).split();
                let (sum, product) = (fold(<$wide>::wrapping_add), fold(<$wide>::wrapping_mul));
                let squares = wide.iter().fold(0, |sum, x| x.wrapping_mul(*x).wrapping_add(sum));
                assert_eq!(wrapping.split(), (sum, product, squares));
                let (checked_sum, checked_product) = checked.split();
                assert_eq!(checked_sum.value(), big().sum::<BigInt>().try_into().ok());
                assert_eq!(checked_product.value(), big().product::<BigInt>().try_into().ok());
                assert_eq!((checked_sum.wrapped(), checked_product.wrapped()), (sum, product));
                assert_eq!(logic.split(), (fold(|a, b| a & b), fold(|a, b| a | b), fold(|a, b| a ^ b)));

                let (extremes, indices, truth, long_sum) = bitwise(order, &values).split();
                let ((extent, magnitude), min, max) = (extremes.split(), fold(Ord::min), fold(Ord::max));
                assert_eq!((extent.min(), extent.max()), (min, max));
                assert_eq!(magnitude, min.abs_diff(0).max(max.abs_diff(0)));
                assert_eq!(indices.split(), (first_index(&wide, |&x| x == min), first_index(&wide, |&x| x == max)));
                let (any, all) = (wide.iter().any(|&x| x != 0), !wide.contains(&0));
                assert_eq!(truth.split(), (any.into(), all.into(), values.len() as u64));
                assert_eq!(long_sum, wide.iter().fold(0, |sum, &x| <$long>::from(x).wrapping_add(sum)));
            });

            let (wrapping, checked, logic) = bitwise::<$type, _>(arithmetic, &[]).split();
            assert_eq!((wrapping.split(), logic.split()), ((0, 1, 0), (!0, 0, 0)));
            assert_eq!((checked.split().0.value(), checked.split().1.value()), (Some(0), Some(1)));
            let (extremes, indices, truth, _) = bitwise::<$type, _>(order, &[]).split();
            assert_eq!((extremes.split().0.min(), extremes.split().0.max()), (<$wide>::MAX, <$wide>::MIN));
            assert_eq!((indices.split(), truth.split()), ((u64::MAX, u64::MAX), (0, 1, 0)));
        }
    )*};
}
integer_tests! {
    bool_operators: bool => u32, u64, |bits| bits & 2 == 0;
    u8_operators: u8 => u32, u64, |bits| bits as u8;
    i8_operators: i8 => i32, i64, |bits| bits as i8;
    u16_operators: u16 => u32, u64, |bits| bits as u16;
    i16_operators: i16 => i32, i64, |bits| bits as i16;
    u32_operators: u32 => u32, u64, |bits| bits as u32;
    i32_operators: i32 => i32, i64, |bits| bits as i32;
    u64_operators: u64 => u64, u64, |bits| bits;
    i64_operators: i64 => i64, i64, |bits| bits as i64;
}

/// Every kind of float, and lists of a few special ones that make ties likely.
macro_rules! any_floats {
    ($type:ty, $bits:ty) => {{
        let sign: $bits = 1 << (<$bits>::BITS - 1);
        let (infinity, nan) = (<$type>::INFINITY.to_bits(), <$type>::NAN.to_bits());
        let special = |bits: Vec<$bits>| {
            (proptest::sample::select(bits), any::<bool>())
                .prop_map(move |(bits, negate)| <$type>::from_bits(if negate { bits | sign } else { bits }))
        };
        prop_oneof![
            vec(any::<$bits>().prop_map(<$type>::from_bits), 1..100),
            vec(special(vec![0, 1, infinity]), 1..6),
            vec(special(vec![0, 2, infinity, infinity + 1, nan]), 1..6),
        ]
    }};
}

macro_rules! float_tests {
    ($($order:ident, $arithmetic:ident: $type:ty, $bits:ty => $wide:ty, $gpu:expr, $from_f64:expr;)*) => {$(
        #[test]
        fn $order() {
            let op = ((Min, Max, MaxMagnitude), (ArgMin, ArgMax), (Any, All));
            for_all(96, any_floats!($type, $bits), |values| {
                let (extremes, indices, truth) = checked_on($gpu, op, &values, Tolerance::Bits).split();
                let wide: Vec<$wide> = values.iter().map(|&x| x.into()).collect();
                let (mut min, mut max) = (<$wide>::NAN, <$wide>::NAN);
                if !wide.iter().any(|x| x.is_nan()) {
                    min = wide.iter().copied().min_by(<$wide>::total_cmp).unwrap();
                    max = wide.iter().copied().max_by(<$wide>::total_cmp).unwrap();
                }
                assert_same(extremes.split().0, min);
                assert_same(extremes.split().1, max);
                assert_same(extremes.split().2, min.abs().max(max.abs()));
                let first = |wanted| first_index(&wide, |x| x.is_nan() || *x == wanted);
                assert_eq!(indices.split(), (first(min), first(max)));
                assert_eq!(truth.split(), (wide.iter().any(|&x| x != 0.0).into(), (!wide.contains(&0.0)).into()));
            });
            let (extremes, indices, _) = checked_on::<$type, _>($gpu, op, &[], Tolerance::Bits).split();
            assert_eq!(extremes.split(), (<$wide>::INFINITY, <$wide>::NEG_INFINITY, 0.0));
            assert_eq!(indices.split(), (u64::MAX, u64::MAX));
        }

        #[test]
        fn $arithmetic() {
            for_all(24, vec(prop_oneof![0.7..1.4, -1.4..-0.7], 1..300), |values: Vec<f64>| {
                let values: Vec<$type> = values.into_iter().map($from_f64).collect();
                let wide: Vec<$wide> = values.iter().map(|&x| x.into()).collect();
                let squares: Vec<$wide> = wide.iter().map(|x| x * x).collect();
                let (sum, product, sum_of_squares) = bitwise((Sum, Product, SumOfSquares), &values).split();
                assert_same(sum, by_levels(&wide, |a, b| a + b));
                assert_same(product, by_levels(&wide, |a, b| a * b));
                assert_same(sum_of_squares, by_levels(&squares, |a, b| a + b));
            });
            assert_eq!(bitwise::<$type, _>((Sum, Product, SumOfSquares), &[]).split(), (0.0, 1.0, 0.0));
        }
    )*};
}
float_tests! {
    f16_order, f16_arithmetic: f16, u16 => f32, &small_tiles(), f16::from_f64;
    bf16_order, bf16_arithmetic: bf16, u16 => f32, &small_tiles(), bf16::from_f64;
    f32_order, f32_arithmetic: f32, u32 => f32, &small_tiles(), |x| x as f32;
    f64_order_without_device_f64, f64_arithmetic: f64, u64 => f64, &small_tiles_without_f64(), |x| x;
}

#[test]
fn extremes_need_no_padding_and_no_stand_in_for_infinity() {
    let run = |values: &[f32]| {
        let (extremes, indices, _) = bitwise(((Min, Max, MaxMagnitude), (ArgMin, ArgMax), (Any, All)), values).split();
        (extremes.split().1, indices.split().1)
    };
    assert_eq!(run(&[-5.0, -2.0]), (-2.0, 1));
    assert_eq!(run(&[f32::NEG_INFINITY; 2]), (f32::NEG_INFINITY, 0));
    let (max, index) = run(&[1.0, f32::NAN, 3.0]);
    assert!(max.is_nan() && index == 1);
}

#[test]
fn only_the_true_result_has_to_fit() {
    let run = |values: &[i64]| {
        let (sum, product) = bitwise((CheckedSum, CheckedProduct), values).split();
        (sum.value(), product.value())
    };
    assert_eq!(run(&[i64::MAX, 1, -1]), (Some(i64::MAX), Some(-i64::MAX)));
    assert_eq!(run(&[1 << 62, 4, 0]).1, Some(0));
    assert_eq!(run(&[1 << 62, 2, -1]).1, Some(i64::MIN));
    assert_eq!(run(&[i64::MIN, -1]), (None, None));
    let (sum, product) = bitwise(Wide((CheckedSum, CheckedProduct)), &[i32::MIN, i32::MIN, -2]).split();
    assert_eq!((sum.value(), product.value()), (Some(-(1 << 32) - 2), Some(i64::MIN)));
}

#[test]
fn narrow_floats_accumulate_wide() {
    assert_eq!(bitwise(Sum, &[f16::ONE; 3000]), 3000.0);
}

#[test]
fn dot_products_round_each_product() {
    let gpu = &small_tiles();
    for_all(16, vec((-9.0..9.0, -9.0..9.0), 1..300), |pairs: Vec<(f64, f64)>| {
        let (a, b): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
        let products: Vec<f64> = pairs.iter().map(|(a, b)| a * b).collect();
        assert_same(gpu.reduce(Dot, (&a, &b)).unwrap(), by_levels(&products, |a, b| a + b));

        let (a, b): (Vec<f32>, Vec<f32>) = pairs.iter().map(|&(a, b)| (a as f32, b as f32)).unzip();
        let products: Vec<f32> = a.iter().zip(&b).map(|(a, b)| a * b).collect();
        assert_same(gpu.reduce(Dot, (&a, &b)).unwrap(), by_levels(&products, |a, b| a + b));
    });
    assert_eq!(gpu.reduce(Dot, (&[-128i8, 3, 5], &[127i8, -4, 6])).unwrap(), -16238);
    assert_eq!(gpu.reduce(Wide(Dot), (&[i32::MIN, 3], &[i32::MAX, -4])).unwrap(), -(1 << 62) + (1 << 31) - 12);
    let (a, b) = ([[1u32, 2, 3], [4, 5, 6]], [[10u32, 20, 30], [100, 200, 300]]);
    assert_eq!(gpu.reduce(Dot, (&a, &b)).unwrap(), [410, 1040, 1890]);
    assert_eq!(wgpu_reduce::reference::reduce(Dot, &[(a[0], b[0]), (a[1], b[1])]), [410, 1040, 1890]);
}

#[test]
fn binomial_probabilities_sum_to_one_with_the_right_mean() {
    for n in [10, 20] {
        let k: Vec<f32> = (0..=n).map(|k| k as f32).collect();
        let choose = |k: u64| (0..k).fold(1, |ways, i| ways * (n - i) / (i + 1));
        let p: Vec<f32> = (0..=n).map(|k| choose(k) as f32 / (1 << n) as f32).collect();
        assert_eq!(bitwise(Sum, &p), 1.0);
        assert_eq!(small_tiles().reduce(Dot, (&k, &p)).unwrap(), n as f32 / 2.0);
    }
}

#[test]
fn arrays_reduce_component_by_component() {
    let points = [[1.0f32, -2.0, 0.5], [-4.0, 8.0, 0.25], [2.0, 3.0, f32::INFINITY]];
    let (extent, sum, index, count) = bitwise((MinMax, Sum, ArgMin, Count), &points).split();
    assert_eq!((extent.min(), extent.max()), ([-4.0, -2.0, 0.25], [2.0, 8.0, f32::INFINITY]));
    assert_eq!((sum, index, count), ([-1.0, 9.0, f32::INFINITY], [1, 0, 1], 3));

    let pixels = [[255u8, 0, 7, 1], [255, 0, 9, 2], [255, 0, 8, 4]];
    let (sum, any, or, max) = bitwise((Wide(Sum), Any, BitOr, Max), &pixels).split();
    assert_eq!((sum, any, or, max), ([765, 0, 24, 7], [1, 0, 1, 1], [255, 0, 15, 7], [255, 0, 9, 4]));

    let (sums, mean) = bitwise((CheckedSum, Mean), &[[i64::MAX, -3], [1, -4]]).split();
    assert_eq!((sums.map(Checked::value), mean), ([None, Some(-7)], [2f64.powi(62), -3.5]));

    let gaps = [[f32::NAN, 1e8], [3.0, 1.0], [5.0, -1e8]];
    assert_eq!(bitwise(SkipNan(Exact(Mean)), &gaps), [4.0, 1.0 / 3.0]);
}

#[test]
fn other_f64_work_is_refused_by_name_without_device_f64() {
    let gpu = &small_tiles_without_f64();
    for (name, outcome) in [
        ("product", gpu.reduce(Product, &[1f64])),
        ("variance", gpu.reduce(Variance::default(), &[1f64])),
        ("std-dev", gpu.reduce(StdDev::default(), &[1i32])),
        ("compensated-sum", gpu.reduce(Compensated(Sum), &[1f64])),
        ("log-sum-exp", gpu.reduce(LogSumExp, &[1f64])),
    ] {
        assert!(matches!(&outcome, Err(Error::Unsupported(why)) if why.contains(name)), "{name}: {outcome:?}");
    }
}
