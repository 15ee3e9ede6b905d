//! Exact and compensated sums, and f64 in integers, against big-integer arithmetic.

use crate::operators_oracle::{
    assert_same, bitwise, bounded, by_levels, checked_on, for_all, in_units, nearest, small_tiles,
    small_tiles_without_f64, true_quotient, true_sum,
};
use crate::support;
use num_bigint::BigInt;
use proptest::{collection::vec, prelude::*};
use wgpu_reduce::op::{Compensated, Exact, Mean, Sum, Twin};
use wgpu_reduce::{Element, Tolerance, bf16, f16, reference};

/// The bits of lists that are hard to sum, in a format of this many fraction and exponent bits.
fn hard_sums(fraction: u32, exponent: u32) -> impl Strategy<Value = Vec<u64>> {
    let (sign, infinite) = (1u64 << (fraction + exponent), (1u64 << exponent) - 1);
    let within = move |exponents: std::ops::Range<u64>| {
        (any::<u64>(), exponents).prop_map(move |(bits, e)| bits & (sign | ((1 << fraction) - 1)) | e << fraction)
    };
    let clustered =
        (0..infinite, 1..45u64).prop_flat_map(move |(low, span)| vec(within(low..infinite.min(low + span)), 1..300));
    let cancelling = (vec(within(0..infinite), 1..60), vec(within(0..infinite), 0..3))
        .prop_map(move |(terms, rest)| terms.iter().flat_map(|&x| [x, x ^ sign]).chain(rest).collect::<Vec<_>>())
        .prop_shuffle();
    // A value and half its last place, then perhaps something far smaller that breaks the tie.
    let ties = (within(u64::from(fraction) + 2..infinite), any::<bool>(), vec(within(0..2), 0..2)).prop_map(
        move |(x, down, rest)| {
            let half = ((x & !sign) >> fraction) - u64::from(fraction) - 1;
            [vec![x, half << fraction | if down { sign } else { 0 }], rest].concat()
        },
    );
    // Full significands at the top of the window that the first element opens.
    let carrying = (1..infinite - 13, 11..14u64, any::<bool>(), 60..300usize).prop_map(move |(e, above, down, n)| {
        let full = (((e + above + 1) << fraction) - 1) | if down { sign } else { 0 };
        (0..n).map(|i| if i % 64 == 0 { e << fraction } else { full }).collect()
    });
    let special = proptest::sample::select(vec![0, 1, infinite << fraction, (infinite << fraction) - 1, sign - 1]);
    let specials = vec((special, any::<bool>()).prop_map(move |(x, down)| if down { x | sign } else { x }), 0..4);
    prop_oneof![
        vec(within(0..infinite), 1..200),
        vec(within(0..2), 1..200),
        clustered,
        cancelling,
        ties,
        carrying,
        specials
    ]
}

/// The CPU reference adds long blocks by exponent.
#[test]
fn long_exact_sums_on_the_cpu() {
    let repeated = |bits: Vec<u64>| bits.iter().copied().cycle().take(if bits.is_empty() { 0 } else { 5000 }).collect();
    for_all(40, hard_sums(23, 8).prop_map(repeated), |bits: Vec<u64>| {
        let values: Vec<f32> = bits.into_iter().map(|bits| f32::from_bits(bits as u32)).collect();
        assert_same(reference::reduce(Exact(Sum), &values), true_sum::<f32>(values.iter().map(|&x| x.into())));
    });
    for_all(40, hard_sums(52, 11).prop_map(repeated), |bits: Vec<u64>| {
        let values: Vec<f64> = bits.into_iter().map(f64::from_bits).collect();
        assert_same(reference::reduce(Exact(Sum), &values), true_sum::<f64>(values.iter().copied()));
    });
    // Enough of one exponent to fill its bin several times.
    let values = vec![-(2f64.next_down()); 1 << 14];
    assert_same(reference::reduce(Exact(Sum), &values), true_sum::<f64>(values.iter().copied()));
}

fn without_f64<T: Element, O: Twin<T>>(op: O, values: &[T]) -> O::Output {
    checked_on(support::gpu_without_f64(), op, values, Tolerance::Bits)
}

macro_rules! exact_tests {
    ($($name:ident: $type:ty, $bits:ty, $fraction:literal, $exponent:literal => $wide:ty, $cases:literal;)*) => {$(
        #[test]
        fn $name() {
            for_all($cases, hard_sums($fraction, $exponent), |bits| {
                let values: Vec<$type> = bits.into_iter().map(|bits| <$type>::from_bits(bits as $bits)).collect();
                assert_same(without_f64(Exact(Sum), &values), true_sum::<$wide>(values.iter().map(|&x| x.into())));
            });
        }
    )*};
}
exact_tests! {
    exact_f16_sums_are_correctly_rounded: f16, u16, 10, 5 => f32, 100;
    exact_bf16_sums_are_correctly_rounded: bf16, u16, 7, 8 => f32, 100;
    exact_f32_sums_are_correctly_rounded: f32, u32, 23, 8 => f32, 600;
    exact_f64_sums_are_correctly_rounded: f64, u64, 52, 11 => f64, 300;
}

#[test]
fn exact_sums_give_known_answers() {
    let (tiny, exact) = (f32::from_bits(1), |values: &[f32]| without_f64(Exact(Sum), values));
    assert_same(exact(&[1e8, 1.0, -1e8, 1.0]), 2.0);
    assert_same(exact(&[3e38, 3e38, -3e38]), 3e38f32);
    assert_same(exact(&[3e38, 3e38]), f32::INFINITY);
    assert_same(exact(&[16777216.0, 1.0, tiny]), 16777218.0);
    assert_same(exact(&[16777216.0, 1.0]), 16777216.0);
    assert_same(exact(&[tiny; 1000]), f32::from_bits(1000));
    assert_same(exact(&[f32::INFINITY, f32::NEG_INFINITY]), f32::NAN);
    assert_same(exact(&[-0.0, -0.0]), -0.0);
    assert_same(exact(&[-1.0, 1.0]), 0.0);
    assert_same(exact(&[]), 0.0);
    assert_same(without_f64(Exact(Sum), &[1e16, 1.0, -1e16, 1.0]), 2.0);
}

#[test]
fn exact_sums_carry_across_tiles() {
    let ones = [vec![16777216f32], vec![1.0; 1 << 20]].concat();
    assert_eq!(ones.iter().sum::<f32>(), 16777216.0);
    assert_same(without_f64(Exact(Sum), &ones), 17825792.0);

    let singles = [vec![f32::MAX; 150_000], vec![0.1], vec![-f32::MAX; 150_000]].concat();
    assert_same(without_f64(Exact(Sum), &singles), 0.1f32);
    let doubles = [vec![-f64::MAX; 40_000], vec![5e-324], vec![f64::MAX; 40_000]].concat();
    assert_same(without_f64(Exact(Sum), &doubles), 5e-324);
}

#[test]
fn exact_sums_survive_long_inputs_that_miss_the_fast_path() {
    let bits = |i: u64| i.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let singles: Vec<f32> = (0..150_000).map(|i| f32::from_bits((bits(i) >> 32) as u32 & !(1 << 30))).collect();
    assert_same(without_f64(Exact(Sum), &singles), true_sum::<f32>(singles.iter().map(|&x| x.into())));
    let doubles: Vec<f64> = (0..70_000).map(|i| f64::from_bits(bits(i) & !(1 << 62))).collect();
    assert_same(without_f64(Exact(Sum), &doubles), true_sum::<f64>(doubles));
}

#[test]
fn the_tree_loses_what_compensation_keeps() {
    // A full-size shader is large enough for lavapipe to compile its uniforms in, which must not undo a pin.
    assert_eq!(
        checked_on(support::gpu(), (Sum, Compensated(Sum)), &[1e8f32, 1.0, -1e8, 1.0], Tolerance::Bits).split().1,
        2.0
    );
    assert_eq!(bitwise((Sum, Compensated(Sum)), &[1e8f32, 1.0, -1e8, 1.0]).split(), (0.0, 2.0));
    assert_eq!(bitwise((Sum, Compensated(Sum)), &[1e16f64, 1.0, -1e16, 1.0]).split(), (0.0, 2.0));
    assert_eq!(bitwise((Sum, Compensated(Sum)), &[3e38f32, 3e38, 1.0]).split(), (f32::INFINITY, f32::INFINITY));
    assert_same(bitwise((Sum, Compensated(Sum)), &[f32::NEG_INFINITY, 1.0]).split().1, f32::NEG_INFINITY);
    assert_same(bitwise((Sum, Compensated(Sum)), &[-0f32, -0.0]).split().1, -0.0);
}

#[test]
fn compensated_sums_are_within_an_ulp_despite_cancellation() {
    for_all(32, (vec(-1e3..1e3f32, 50..150), 1.0..2f32), |(terms, rest)| {
        let values: Vec<f32> = terms.iter().copied().chain([rest]).chain(terms.iter().map(|x| -x)).collect();
        let (_, sum) = bitwise((Sum, Compensated(Sum)), &values).split();
        assert!((sum - rest).abs() <= f32::EPSILON, "{sum} for {rest}");
        bounded((Sum, Compensated(Sum)), &values);
    });
}

#[test]
fn f64_sums_and_means_have_the_trees_bits_without_device_f64() {
    for_all(500, hard_sums(52, 11).prop_filter("not empty", |bits| !bits.is_empty()), |bits| {
        let values: Vec<f64> = bits.into_iter().map(f64::from_bits).collect();
        let (sum, mean) = checked_on(&small_tiles_without_f64(), (Sum, Mean), &values, Tolerance::Bits).split();
        assert_same(sum, by_levels(&values, |a, b| a + b));
        // A sum that overflows is that of the values in a larger unit, in which the least are lost.
        let unit = if sum.is_finite() { 1.0 } else { 2f64.powi(100) };
        let shrunk: Vec<f64> = values.iter().map(|value| value / unit).collect();
        let expected = by_levels(&shrunk, |a, b| a + b) / values.len() as f64 * unit;
        if sum.is_finite() || expected.is_nan() || expected.abs() > 1e-200 {
            assert_same(mean, expected);
        }
    });
    assert_same(without_f64(Sum, &[1e16, 1.0, -1e16, 1.0]), 0.0);
}

#[test]
fn an_exact_mean_is_the_true_quotient_rounded_once() {
    assert_same(bitwise(Exact(Mean), &[2.5e38f32; 2]), 2.5e38f32);
    assert_same(bitwise(Exact(Mean), &[f64::MIN; 3]), f64::MIN);
    assert_same(bitwise::<f32, _>(Exact(Mean), &[]), f32::NAN);
    for_all(300, hard_sums(23, 8).prop_filter("not empty", |bits| !bits.is_empty()), |bits| {
        let values: Vec<f32> = bits.into_iter().map(|bits| f32::from_bits(bits as u32)).collect();
        let mean: f32 = true_quotient(values.iter().map(|&x| x.into()), values.len() as u64);
        assert_same(bitwise(Exact(Mean), &values), mean);
    });
    for_all(200, hard_sums(52, 11).prop_filter("not empty", |bits| !bits.is_empty()), |bits| {
        let values: Vec<f64> = bits.into_iter().map(f64::from_bits).collect();
        assert_same(bitwise(Exact(Mean), &values), true_quotient::<f64>(values.iter().copied(), values.len() as u64));
    });
}

/// Merges the state of `first` with as many zeros as make `count` elements, which double by merging with themselves.
fn padded<T: Element + Default, O: Twin<T>>(op: O, first: &[T], count: u64) -> O::Output {
    let gpu = small_tiles();
    let reduce = gpu.context().reduce::<T, _>(op).compile_lazily().unwrap();
    let (mut all, mut zeros) = (gpu.reduce_stream(&reduce).unwrap(), gpu.reduce_stream(&reduce).unwrap());
    all.feed(first).unwrap();
    zeros.feed(&[T::default()]).unwrap();
    let missing = count - first.len() as u64;
    for bit in 0..=missing.ilog2() {
        if bit > 0 {
            let half = zeros.state().unwrap();
            zeros.merge(&half).unwrap();
        }
        if missing >> bit & 1 == 1 {
            all.merge(&zeros.state().unwrap()).unwrap();
        }
    }
    all.finish().unwrap()
}

#[test]
fn the_last_bit_of_a_long_sum_decides_a_mean() {
    // The terms add up to `count` times 2⁵³ + 1, which lies half-way between two floats, and then one more or less.
    let count = (1u64 << 63) + (1 << 11) + 1;
    let tie = [116, 64, 63, 53, 11].map(|power| 2f64.powi(power));
    for (last, mean) in [(0.0, 0.0), (1.0, 0.0), (2.0, 2.0)] {
        for unit in [1.0, 2f64.powi(-7), -(2f64.powi(26))] {
            let terms: Vec<f64> = tie.iter().chain([&last]).map(|term| term * unit).collect();
            assert_same(padded(Exact(Mean), &terms, count), (2f64.powi(53) + mean) * unit);
        }
    }
    let sum = BigInt::from(i64::MIN) * 3 + 1;
    assert_same(padded(Mean, &[i64::MIN, i64::MIN, i64::MIN + 1], count), nearest::<f64>(&(sum << 1074), count));
}

#[test]
fn a_mean_divides_by_counts_that_no_float_holds() {
    let mut at = wgpu_reduce::op::Position::default();
    for count in [(1 << 24) + 1, (1 << 53) + 1, u64::MAX] {
        at.count = count;
        for sum in [1f32, 16777216.0, -3e38, 1e-30] {
            assert_same(
                Twin::<f32>::finish(&Mean, Mean.lift(sum, at), at),
                nearest::<f32>(&in_units(sum.into()), count),
            );
        }
    }
    let ones = vec![1f32; (1 << 24) + 1];
    // The sum rounds to 2²⁴, and a count rounded likewise would give 1.
    assert_same(support::gpu().reduce(Mean, &ones).unwrap(), 1f32.next_down());
}
