//! Means, scaled sums and products whose steps pass the range of their floats.

use crate::operators_oracle::{assert_same as assert_bits, checked_on, small_tiles, small_tiles_without_f64};
use crate::probes::{fixed_order, running, tree};
use crate::support::{Random, Setup, assert_same};
use wgpu_reduce::op::*;
use wgpu_reduce::{Axis, Profile, Tolerance, reference};

/// An f32 addition with the exponents of f64. That has enough digits for the two roundings to give what one would.
fn roomy_sum(a: f64, b: f64) -> f64 {
    let unit = 2f64.powi(if (a + b).abs() > 1e20 { 64 } else { 0 });
    f64::from(((a + b) / unit) as f32) * unit
}

/// The same for a multiplication, of a float and a power of two.
fn roomy_product((a, i): (f64, i32), (b, j): (f64, i32)) -> (f64, i32) {
    let power = if a * b == 0.0 { 0 } else { (a * b).abs().log2() as i32 };
    (((a * b / 2f64.powi(power)) as f32).into(), i + j + power)
}

fn as_single((float, power): (f64, i32)) -> f32 {
    (float * 2f64.powi(power.clamp(-400, 400))) as f32
}

/// Huge values that often cancel, among others of every size.
fn terms(random: &mut Random, len: usize) -> Vec<f32> {
    let floats = random.floats(len).into_iter();
    floats.map(|x| [3e38, -3e38, 2e38, -2e38, x, x * 1e-25, x * 1e34][random.below(7)]).collect()
}

fn bits(floats: impl IntoIterator<Item = f32>) -> Vec<u32> {
    floats.into_iter().map(f32::to_bits).collect()
}

#[test]
fn sums_and_means_are_those_of_a_tree_with_no_greatest_exponent() {
    let values = terms(&mut Random(240), 6000);
    let wide: Vec<f64> = values.iter().map(|&x| x.into()).collect();
    let prefixes = running(&wide, roomy_sum).into_iter().map(|sum| sum as f32);
    let prefixes = bits(prefixes);
    assert_same(&bits(reference::scan(ScaledSum, &values)), &prefixes, "reference");
    for setup in [Profile::Hardware, Profile::Software].map(Setup::tiny) {
        assert_same(&bits(setup.gpu().scan(ScaledSum, &values).unwrap()), &prefixes, setup);
        for length in [2, 5, 8, 600] {
            let lines = Axis::new(&[6000 / length as u64, length as u64], 1);
            let sums: Vec<f64> = wide.chunks(length).map(|line| tree(line, roomy_sum).unwrap()).collect();
            let got = setup.gpu().reduce_axis((ScaledSum, Mean), &values, &lines).unwrap();
            assert_same(&bits(got.iter().map(|both| both.split().0)), &bits(sums.iter().map(|&s| s as f32)), length);
            let means = bits(sums.iter().map(|sum| (sum / length as f64) as f32));
            assert_same(&bits(got.iter().map(|both| both.split().1)), &means, length);
            assert_same(&bits(values.chunks(length).map(|line| reference::reduce(Mean, line))), &means, length);
        }
    }
}

#[test]
fn the_mean_of_finite_values_is_finite_at_every_accuracy() {
    let (gpu, greatest) = (small_tiles(), vec![f32::MAX; 1001]);
    for (values, mean) in [(&[2.5e38f32; 2][..], 2.5e38), (&greatest[..1000], f32::MAX), (&[3e38, 3e38, -3e38], 1e38)] {
        let all = checked_on(&gpu, (Mean, Compensated(Mean), Stats::new(0)), values, Tolerance::Bound).split();
        assert!([all.0, all.1, all.2.mean()].iter().all(|got| (got / mean - 1.0).abs() < 2e-7), "{all:?}");
    }
    assert_eq!(gpu.reduce(Stats::new(0), &[3e38f32, 3e38, -3e38]).unwrap().sum(), 3e38);
    assert_eq!(gpu.reduce(Stats::new(0), &greatest).unwrap().sum(), f32::INFINITY);

    let (huge, inf) = (1e308, f64::INFINITY);
    for gpu in [small_tiles(), small_tiles_without_f64()] {
        for (values, sum, mean) in [
            (&[huge, huge][..], inf, huge),
            (&[huge, huge, -huge], huge, huge / 3.0),
            (&[huge, huge, -huge, -huge, 1e-300], 1e-300, 1e-300 / 5.0),
            (&[huge, huge, -inf], -inf, -inf),
            (&[inf, 1.0, -inf], f64::NAN, f64::NAN),
            (&[-0.0, -0.0], -0.0, -0.0),
        ] {
            let got = checked_on(&gpu, (ScaledSum, Mean), values, Tolerance::Bits).split();
            assert_bits(got.0, sum);
            assert_bits(got.1, mean);
        }
    }
}

#[test]
fn a_compensated_sum_keeps_what_huge_terms_would_swallow() {
    for (values, sum) in [
        (&[2e38f32, 1e-30, -2e38][..], 1e-30),
        (&[3e38, 3e38, 7.0, 0.0, -3e38, -3e38], 7.0),
        (&[3e38, 3e38, 1e25, 0.0, -3e38, -3e38], 1e25),
        (&[3e38, 3e38], f32::INFINITY),
    ] {
        assert_eq!(checked_on(&small_tiles(), Compensated(ScaledSum), values, Tolerance::Bits), sum, "{values:?}");
    }
}

#[test]
fn a_product_is_that_of_a_tree_with_no_limit_to_its_exponent() {
    let mut random = Random(241);
    let mut factor = |_| f32::from_bits((random.next() as u32 & 0x807f_ffff) | (random.below(255) as u32) << 23);
    let mut values: Vec<f32> = (0..6000).map(&mut factor).collect();
    values[5003] = 0.0;
    let wide: Vec<(f64, i32)> = values.iter().map(|&x| (x.into(), 0)).collect();
    let prefixes = bits(fixed_order(&wide, None, roomy_product).into_iter().flatten().map(as_single));
    assert_same(&bits(reference::scan(Product, &values)), &prefixes, "reference");
    for setup in [Profile::Hardware, Profile::Software].map(Setup::tiny) {
        assert_same(&bits(setup.gpu().scan(Product, &values).unwrap()), &prefixes, setup);
    }
    for length in [1, 3, 8] {
        let got = small_tiles().reduce_axis(Product, &values, &Axis::new(&[6000 / length as u64, length as u64], 1));
        let expected = wide.chunks(length).map(|line| as_single(tree(line, roomy_product).unwrap()));
        assert_same(&bits(got.unwrap()), &bits(expected), length);
    }
}

#[test]
fn a_product_overflows_or_underflows_only_if_the_true_one_does() {
    let gpu = small_tiles();
    let from_zero: Vec<f32> = (0..64u8).map(f32::from).collect();
    assert_bits(checked_on(&gpu, Product, &from_zero, Tolerance::Bound), 0.0);
    assert_eq!(gpu.scan(Product, &[0.0, 1.0, 1e200, 1e200]), Ok(vec![0.0; 4]));
    let tiny = checked_on(&gpu, Product, &[1e200f64, 1e-100, 1e-200, 1e-200], Tolerance::Bound);
    assert!((tiny / 1e-300f64 - 1.0).abs() < 1e-15, "{tiny}");
    for (values, product) in [([5e-324, 2f64.powi(1000)], 2f64.powi(-74)), ([0.0, f64::INFINITY], f64::NAN)] {
        assert_bits(checked_on(&gpu, Product, &values, Tolerance::Bits), product);
    }
    // The exponent passes 2³¹ and comes back.
    let far = [vec![2f64.powi(1023); 2_200_000], vec![2f64.powi(-1023); 2_200_000], vec![3.0]].concat();
    let gpu = crate::support::gpu();
    assert_eq!((gpu.reduce(Product, &far), reference::reduce(Product, &far)), (Ok(3.0), 3.0));
    assert_eq!(gpu.reduce(Product, &far[..2_200_000]), Ok(f64::INFINITY));
}
