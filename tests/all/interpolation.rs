//! A linear quantile is the true interpolation, rounded once.

use crate::operators_oracle::{in_units, nearest, small_tiles};
use crate::support::{Random, assert_same};
use num_bigint::{BigInt, Sign};
use std::fmt::Debug;
use std::str::FromStr;
use wgpu_reduce::op::Number;
use wgpu_reduce::quantile::{Linear, Method};
use wgpu_reduce::{Axis, reference};

/// With one of 2⁻³⁰⁰, the last pairs of doubles below cancel all but their least term.
fn shares() -> [f64; 10] {
    [0.0, 0.5, 0.25, 0.1, 1.0 / 3.0, 0.999, 1f64.next_down(), 1e-17, 2f64.powi(-300), 5e-324]
}

/// `exact` gives an element in units of 2⁻¹⁰⁷⁴.
fn check<T: Number + PartialOrd, F>(pairs: Vec<[T; 2]>, exact: impl Fn(T) -> BigInt)
where
    Linear: Method<T, Output = F>,
    F: FromStr<Err: Debug> + Debug + PartialEq + Copy,
{
    let values = pairs.as_flattened();
    let got = small_tiles().quantiles_axis(Linear, values, &Axis::new(&[pairs.len() as u64, 2], 1), &shares()).unwrap();
    for (share, got) in shares().into_iter().zip(got.chunks(pairs.len())) {
        let between = |&[a, b]: &[T; 2]| {
            let (low, high) = if a < b { (exact(a), exact(b)) } else { (exact(b), exact(a)) };
            let fine = (&low << 1074u32) + in_units(share) * (high - low);
            // Eighths of a unit, with the last set if any finer part was lost.
            let eighths = fine.magnitude() >> 1071u32;
            let is_cut = &eighths << 1071u32 != *fine.magnitude();
            let sign = if fine.sign() == Sign::Minus { Sign::Minus } else { Sign::Plus };
            nearest::<F>(&BigInt::from_biguint(sign, eighths | num_bigint::BigUint::from(u8::from(is_cut))), 8)
        };
        let expected: Vec<F> = pairs.iter().map(between).collect();
        assert_same(got, &expected, share);
        let on_cpu: Vec<F> =
            pairs.iter().map(|pair| reference::quantiles(Linear, pair, &[share]).unwrap()[0]).collect();
        assert_same(&on_cpu, &expected, share);
    }
}

#[test]
fn between_doubles_at_any_distance() {
    let mut random = Random(242);
    let mut pairs = Vec::new();
    for gap in (0..300).chain([1000, 2000]) {
        let field = random.below(2047 - gap) as u64;
        // Few digits make ties and cancellations.
        let digits = if gap % 2 == 0 { 0x800f_ffff_ffff_ffff } else { 0x800c_0000_0000_0001 };
        pairs.push([field, field + gap as u64].map(|field| f64::from_bits(random.next() & digits | field << 52)));
    }
    pairs.extend([[-1.0, 1.0 + f64::EPSILON], [f64::MIN, f64::MAX], [0.0, 5e-324], [-5e-324, 0.0], [0.0, 1e300]]);
    pairs.extend([[-1.0, 2f64.powi(300)], [-3.0, 3.0 * 2f64.powi(300)], [-1.0, 3.0], [-1.0, 9.0]]);
    check(pairs, in_units);
    assert_eq!(small_tiles().quantiles(Linear, &[-1.0, 1.0 + f64::EPSILON], &[0.5]), Ok(vec![f64::EPSILON / 2.0]));
}

#[test]
fn between_singles_and_between_integers_that_no_double_holds() {
    let mut random = Random(243);
    let single =
        |random: &mut Random| f32::from_bits(random.next() as u32 & 0x807f_ffff | (random.below(255) as u32) << 23);
    let singles = (0..150).map(|_| [single(&mut random), single(&mut random)]);
    check(singles.chain([[1.0, 1f32.next_up()], [0.0, 1e-45]]).collect(), |x| in_units(x.into()));

    let tie = (1 << 53) + 1;
    let mut integers =
        vec![[i64::MIN, i64::MAX], [tie, tie], [tie, tie + 1], [-tie, 1], [-tie, i64::MAX], [tie, 1 << 62]];
    integers.extend((0..150).map(|_| [0; 2].map(|_| random.next() as i64 >> random.below(20))));
    check(integers, |x| BigInt::from(x) << 1074u32);
    assert_eq!(small_tiles().quantiles(Linear, &[i64::MIN, i64::MAX], &[0.5]), Ok(vec![-0.5]));
}
