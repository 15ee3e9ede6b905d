//! Means, variances and log-sum-exp, against two passes in f64.

use crate::operators_oracle::{
    assert_close, assert_same, bitwise, bounded, checked_on, for_all, nearest, small_tiles_without_f64, true_sum,
};
use crate::support;
use num_bigint::BigInt;
use proptest::{collection::vec, prelude::*};
use wgpu_reduce::op::*;
use wgpu_reduce::{Tolerance, bf16, f16};

fn two_pass_variance(values: &[f64], ddof: usize) -> f64 {
    let mean = true_sum::<f64>(values.iter().copied()) / values.len() as f64;
    values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (values.len() - ddof) as f64
}

macro_rules! integer_stats {
    ($($name:ident: $type:ty;)*) => {$(
        #[test]
        fn $name() {
            for_all(32, vec(any::<$type>(), 2..200), |values| {
                let stats = bounded(Stats::new(1), &values);
                let long = || values.iter().map(|&x| i128::from(x));
                let sum: i128 = long().sum();
                assert_eq!((stats.count(), stats.sum().value()), (values.len() as u64, sum.try_into().ok()));
                assert_eq!((Some(stats.min().into()), Some(stats.max().into())), (long().min(), long().max()));
                assert_same(stats.mean(), nearest::<f64>(&(BigInt::from(sum) << 1074), values.len() as u64));
                let floats: Vec<f64> = long().map(|x| x as f64).collect();
                assert_close(stats.std_dev(), two_pass_variance(&floats, 1).sqrt(), 1e-13);
            });
        }
    )*};
}
integer_stats! {
    bool_stats: bool;
    u8_stats: u8;
    i8_stats: i8;
    u16_stats: u16;
    i16_stats: i16;
    u32_stats: u32;
    i32_stats: i32;
    u64_stats: u64;
    i64_stats: i64;
}

macro_rules! float_stats {
    ($($name:ident: $type:ty, $from_f64:expr, $relative:literal;)*) => {$(
        #[test]
        fn $name() {
            for_all(32, vec(-20.0..90f64, 20..300), |values| {
                let values: Vec<$type> = values.into_iter().map($from_f64).collect();
                let (stats, log_sum_exp) = bounded((Stats::new(1), LogSumExp), &values).split();
                let wide: Vec<f64> = values.iter().map(|&x| x.into()).collect();
                let sum: f64 = true_sum(wide.iter().copied());
                assert_eq!(stats.count(), values.len() as u64);
                assert_close(stats.sum(), sum, $relative);
                assert_close(stats.mean(), sum / values.len() as f64, $relative);
                assert_same(stats.min(), wide.iter().copied().fold(f64::INFINITY, f64::min));
                assert_same(stats.max(), wide.iter().copied().fold(f64::NEG_INFINITY, f64::max));
                assert_close(stats.std_dev(), two_pass_variance(&wide, 1).sqrt(), $relative);
                assert_close(log_sum_exp, true_sum::<f64>(wide.iter().map(|x| x.exp())).ln(), $relative);
            });
        }
    )*};
}
float_stats! {
    f16_stats: f16, f16::from_f64, 1e-6;
    bf16_stats: bf16, bf16::from_f64, 1e-6;
    f32_stats: f32, |x| x as f32, 1e-6;
    f64_stats: f64, |x| x, 4e-15;
}

#[test]
fn summaries_and_integer_means_need_no_device_f64() {
    let gpu = &small_tiles_without_f64();
    let (totals, mean) = checked_on(gpu, (Summary, Mean), &[i32::MIN, i32::MIN, 7], Tolerance::Bits).split();
    assert_eq!(
        (totals.count(), totals.sum().value(), totals.min(), totals.max()),
        (3, Some(7 - (1 << 32)), i32::MIN, 7)
    );
    assert_same(mean, -4294967289.0 / 3.0);
    let totals = checked_on(gpu, Summary, &[0.5f64, -2.0, 0.25], Tolerance::Bound);
    assert_eq!((totals.count(), totals.sum(), totals.min(), totals.max()), (3, -1.25, -2.0, 0.5));
}

#[test]
fn results_lie_end_to_end_with_no_padding() {
    let stats = bounded(Stats::default(), &[1f32, 5.0]);
    let [sum, min, max, mean, std_dev] = [6f32, 1.0, 5.0, 3.0, stats.std_dev()].map(f32::to_bits);
    assert_eq!(bytemuck::cast::<_, [u32; 7]>(stats), [2, 0, sum, min, max, mean, std_dev]);
    assert_close(stats.std_dev(), 2.0, 1e-6);
    assert_eq!(bytemuck::cast::<_, [u32; 7]>(bitwise(Summary, &[u32::MAX, 3])), [2, 0, 2, 1, 0, 3, u32::MAX]);
}

#[test]
fn means_give_known_answers() {
    assert_same(bitwise(Mean, &[f32::INFINITY, 1.0]), f32::INFINITY);
    assert_same(bitwise(Mean, &[1f32, 3.0, 3.0, 3.0]), 2.5);
    assert_same(bitwise::<f32, _>(Mean, &[]), f32::NAN);
    // Rounding the sum first would give the next float up.
    let large = [3486023324493175967i64, 4497463078898259212, 2638252444414214937];
    assert_same(bitwise(Mean, &large), 3.5405796159352166e18);
    assert_same(bitwise::<i64, _>(Mean, &[]), f64::NAN);
    assert_same(bitwise(Mean, &[-5i64, 5]), 0.0);
    // The tree merges a subtree that holds the 1 alone with one that holds three 3s.
    let gaps = [f32::NAN, 1.0, f32::NAN, f32::NAN, 3.0, 3.0, 3.0];
    let stats = bounded(SkipNan(Stats::default()), &gaps);
    assert_eq!((stats.count(), stats.mean()), (4, 2.5));
    assert_close(stats.std_dev(), 0.75f64.sqrt(), 1e-6);
}

#[test]
fn the_chosen_accuracy_reaches_the_sum_and_the_mean() {
    let values = [1e8f32, 1.0, -1e8, 1.0];
    let (compensated, mean) = bounded((Compensated(Stats::default()), Compensated(Mean)), &values).split();
    assert_eq!((compensated.sum(), compensated.mean(), mean), (2.0, 0.5, 0.5));
    let exact = bounded(Exact(Stats::new(1)), &values);
    assert_eq!((exact.sum(), exact.mean(), exact.max()), (2.0, 0.5, 1e8));
    assert_close(exact.std_dev(), two_pass_variance(&values.map(f64::from), 1).sqrt(), 1e-6);
    let beyond = bounded(Exact(Stats::new(1)), &[2.5e38f32; 2]);
    assert_eq!((beyond.sum(), beyond.mean(), beyond.std_dev()), (f32::INFINITY, 2.5e38, 0.0));
}

#[test]
fn variance_survives_a_large_mean() {
    let run = |values: &[f32]| checked_on(support::gpu(), Stats::default(), values, Tolerance::Bound);
    for constant in [100f32, -100.0, 0.1] {
        assert_same(run(&vec![constant; 1_000_000]).std_dev(), 0.0);
    }
    let values: Vec<f32> = (0..300_001).map(|i| 10_000.0 + (i as f32).sin()).collect();
    let wide: Vec<f64> = values.iter().map(|&x| x.into()).collect();
    assert_close(run(&values).std_dev(), two_pass_variance(&wide, 0).sqrt(), 1e-6);
}

#[test]
fn variance_follows_numpy_at_the_edges() {
    for (values, population, less_two) in [
        (&[][..], f32::NAN, f32::NAN),
        (&[4.0], 0.0, f32::NAN),
        (&[1.0, 3.0], 1.0, f32::INFINITY),
        (&[1.0, 1.0, 5.0, 5.0], 4.0, 8.0),
        (&[f32::INFINITY], f32::NAN, f32::NAN),
        (&[1.0, 2.0, f32::INFINITY], f32::NAN, f32::NAN),
        (&[1.0, f32::NAN, 2.0], f32::NAN, f32::NAN),
    ] {
        let got = bounded((Variance::default(), Variance::new(2)), values).split();
        assert_same(got.0, population);
        assert_same(got.1, less_two);
    }
}

#[test]
fn log_sum_exp_neither_overflows_nor_invents_nan() {
    let (infinity, nan) = (f64::INFINITY, f64::NAN);
    for (values, expected) in [
        (&[][..], -infinity),
        (&[-infinity; 5], -infinity),
        (&[-infinity, 2.0, -infinity], 2.0),
        (&[infinity, infinity, 1.0], infinity),
        (&[1.0, -nan, infinity], nan),
        (&[3e38, -3e38], 3e38),
        (&[1000.0, 1000.0], 1000.0 + 2f64.ln()),
        (&[-1000.0; 3], -1000.0 + 3f64.ln()),
    ] {
        let single = bounded(LogSumExp, &values.iter().map(|&x| x as f32).collect::<Vec<_>>());
        let double = bounded(LogSumExp, values);
        if expected.is_finite() {
            assert_close(single, expected, 1e-6);
            assert_close(double, expected, 1e-15);
        } else {
            assert_same(single, expected);
            assert_same(double, expected);
        }
    }
}
