//! What the tests of operators share: seeded inputs, and big-integer arithmetic on floats.

use crate::support::Setup;
use num_bigint::{BigInt, Sign};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use std::{any::TypeId, fmt::Debug, str::FromStr};
use wgpu_reduce::reference::{self, Grouping};
use wgpu_reduce::{Element, Profile, Tolerance, blocking::Gpu, op::Twin};

/// Runs `test` on the same `cases` inputs every time.
pub fn for_all<S: Strategy>(cases: u32, inputs: S, test: impl Fn(S::Value)) {
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 40, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&inputs, |input| {
        test(input);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// Tiles shrunk, so that short inputs span several and each shader holds few copies of its operator.
pub fn small_tiles() -> Gpu {
    Setup::tiny(Profile::Software).gpu()
}

pub fn small_tiles_without_f64() -> Gpu {
    Setup::tiny(Profile::Software).with(|switches| switches.no_f64 = true).gpu()
}

/// The GPU's result, once it has been held to the operator's twin.
#[track_caller]
pub fn checked_on<T: Element, O: Twin<T>>(gpu: &Gpu, op: O, values: &[T], tolerance: Tolerance) -> O::Output {
    let got = gpu.reduce(&op, values).unwrap_or_else(|error| panic!("{error}"));
    let verdict = reference::check(&op, values, &got, tolerance, Grouping::Tree).unwrap();
    assert!(verdict.passed(), "{verdict}");
    got
}

/// The result on both profiles, with and without subgroups, each held to the twin. Every family of operators takes
/// `f32` or `i32`, which run all four ways. Compiling takes most of the time, so each other type runs one.
#[track_caller]
fn checked<T: Element, O: Twin<T>>(op: O, values: &[T], tolerance: Tolerance) -> O::Output {
    let setups = Setup::all().filter(|setup| setup.switches.tiny_tiles).enumerate();
    let own = std::any::type_name::<T>().bytes().map(usize::from).sum::<usize>() % 4;
    let runs_all = [TypeId::of::<f32>(), TypeId::of::<i32>()].contains(&TypeId::of::<T>());
    let mut result = None;
    for (_, setup) in setups.filter(|&(index, _)| runs_all || index == own) {
        let got = checked_on(&setup.gpu(), &op, values, tolerance);
        result.get_or_insert(got);
    }
    result.unwrap()
}

/// The GPU's result, which has the twin's bits.
#[track_caller]
pub fn bitwise<T: Element, O: Twin<T>>(op: O, values: &[T]) -> O::Output {
    checked(op, values, Tolerance::Bits)
}

/// The GPU's result, which is within the operator's bound.
#[track_caller]
pub fn bounded<T: Element, O: Twin<T>>(op: O, values: &[T]) -> O::Output {
    checked(op, values, Tolerance::Bound)
}

#[track_caller]
pub fn assert_same(got: impl Into<f64>, expected: impl Into<f64>) {
    let (got, expected) = (got.into(), expected.into());
    assert!(got.to_bits() == expected.to_bits() || (got.is_nan() && expected.is_nan()), "{got:?} is not {expected:?}");
}

#[track_caller]
pub fn assert_close(got: impl Into<f64>, expected: f64, relative: f64) {
    let got = got.into();
    assert!(got == expected || (got - expected).abs() <= relative * expected.abs(), "{got:?} is not near {expected:?}");
}

/// The carry tree, by its definition. `values` is not empty.
pub fn by_levels<T: Copy>(values: &[T], combine: fn(T, T) -> T) -> T {
    let level: Vec<T> = values.chunks(2).filter_map(|pair| pair.iter().copied().reduce(combine)).collect();
    if level.len() == 1 { level[0] } else { by_levels(&level, combine) }
}

/// A finite value in units of 2⁻¹⁰⁷⁴.
pub fn in_units(value: f64) -> BigInt {
    let (exponent, fraction) = (value.abs().to_bits() >> 52, value.to_bits() % (1 << 52));
    let magnitude = match exponent {
        0 => BigInt::from(fraction),
        _ => BigInt::from(fraction + (1 << 52)) << (exponent - 1),
    };
    if value < 0.0 { -magnitude } else { magnitude }
}

/// The float nearest to `units / divisor` times 2⁻¹⁰⁷⁴. The standard library's parser does the rounding.
pub fn nearest<F: FromStr<Err: Debug>>(units: &BigInt, divisor: u64) -> F {
    let scaled = units.magnitude() * num_bigint::BigUint::from(5u32).pow(1074) * 10u32;
    let inexact = u8::from(&scaled % divisor != 0u32.into());
    let sign = if units.sign() == Sign::Minus { "-" } else { "" };
    format!("{sign}{}{inexact}e-1076", scaled / divisor).parse().unwrap()
}

/// The correctly rounded sum under IEEE 754's rules.
pub fn true_sum<F: FromStr<Err: Debug>>(values: impl IntoIterator<Item = f64>) -> F {
    true_quotient(values, 1)
}

/// The same for the sum over `divisor`, which is not 0.
pub fn true_quotient<F: FromStr<Err: Debug>>(values: impl IntoIterator<Item = f64>, divisor: u64) -> F {
    let values: Vec<f64> = values.into_iter().collect();
    if values.iter().any(|x| !x.is_finite()) {
        return values.iter().filter(|x| !x.is_finite()).sum::<f64>().to_string().parse().unwrap();
    }
    if !values.is_empty() && values.iter().all(|x| x.to_bits() == (-0f64).to_bits()) {
        return "-0".parse().unwrap();
    }
    nearest(&values.into_iter().map(in_units).sum(), divisor)
}
