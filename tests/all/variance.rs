//! Variances far from zero and at the ends of the float range, against big-integer arithmetic.

use crate::operators_oracle::{assert_close, assert_same, bounded, checked_on, for_all, in_units, small_tiles};
use crate::support::{Random, Setup, gpu};
use num_bigint::BigInt;
use proptest::{collection::vec, prelude::*};
use wgpu_reduce::op::{SkipNan, Stats, StdDev, Twin, Variance};
use wgpu_reduce::reference::{self, Grouping};
use wgpu_reduce::{Axis, Element, Profile, StreamState, Tolerance, bf16, f16};

/// The count, the sum and the sum of squares, exactly, in units of 2⁻¹⁰⁷⁴.
#[derive(Default)]
struct Sums(u64, BigInt, BigInt);

impl Sums {
    fn of<T: Copy + Into<f64>>(values: &[T]) -> Self {
        values.iter().fold(Self::default(), |sums, &x| sums.with(in_units(x.into())))
    }

    fn with(self, x: BigInt) -> Self {
        Self(self.0 + 1, self.1 + &x, self.2 + &x * &x)
    }

    /// The population's standard deviation, to within an ulp of f64.
    fn deviation(&self) -> f64 {
        let units = (&self.2 * self.0 - &self.1 * &self.1).sqrt() / self.0;
        let cut = units.bits().saturating_sub(64) as i32;
        let exponent = cut - 1074;
        u64::try_from(units >> cut).unwrap() as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
    }
}

/// Within `relative` of `expected`, on the GPU and in the reference.
#[track_caller]
fn deviates_by<T: Element, R: Into<f64>>(values: &[T], expected: f64, relative: f64)
where
    StdDev: Twin<T, Output = R>,
{
    assert_close(bounded(StdDev::new(0), values), expected, relative);
    assert_close(reference::reduce(StdDev::new(0), values), expected, relative);
}

/// Readings of 21 neighbouring floats.
fn readings(len: usize) -> Vec<f32> {
    (0..len).map(|i| 10_000.0 + ((i * 7919 % 21) as f32 - 10.0) / 1024.0).collect()
}

#[test]
fn known_spreads() {
    let values = readings(100_000);
    for gpu in [gpu(), &Setup::tiny(Profile::Hardware).gpu()] {
        assert_close(checked_on(gpu, Variance::new(0), &values, Tolerance::Bound), 3.4967518e-5, 1e-6);
    }
    assert_close(reference::reduce(Variance::new(0), &values), 3.4967518e-5, 1e-6);
    for size in [1e20f32, 1e-25, f32::MAX, f32::MIN_POSITIVE] {
        deviates_by(&[size, -size], size.into(), 1e-6);
    }
    for size in [1e200, 1e-200, f64::MAX, f64::MIN_POSITIVE] {
        deviates_by(&[size, -size], size, 1e-15);
    }
    deviates_by(&[0f32, 0.0, 0.0, 1e-30, 0.0], 4e-31, 1e-6);
    deviates_by(&[bf16::MAX, bf16::MIN], bf16::MAX.into(), 1e-6);
    deviates_by(&[2047.0, 2048.0, 2048.0].map(f16::from_f32), 2f64.sqrt() / 3.0, 1e-6);
}

#[test]
fn only_a_result_that_does_not_fit_overflows_or_underflows() {
    let variance = |values: &[f32]| checked_on(gpu(), Variance::new(0), values, Tolerance::Bound);
    assert_same(variance(&[1e20, -1e20]), f32::INFINITY);
    assert_same(variance(&[f32::MAX, f32::MIN]), f32::INFINITY);
    assert_same(variance(&[1e-25, -1e-25]), 0.0);
    assert_same(variance(&[f32::MAX; 7]), 0.0);
    // Here the sum of the squares does not fit.
    assert_close(variance(&[1e19, -1e19].repeat(500)), 1e38, 1e-6);
}

#[test]
fn the_bound_does_not_grow_with_the_distance_from_zero() {
    let values = readings(100_000);
    let passes = |got: f32| reference::check(Variance::new(0), &values, &got, Tolerance::Bound, Grouping::Tree);
    assert!(passes(3.4967518e-5).unwrap().passed());
    assert!(!passes(3.4967518e-5 * 1.0005).unwrap().passed());
}

/// The bits of positive floats: a cluster of any width at any place in the range, clear of the subnormals.
fn clusters(fraction: u32, exponent: u32) -> impl Strategy<Value = Vec<u64>> {
    let (least, infinity) = (u64::from(fraction + 8) << fraction, ((1u64 << exponent) - 1) << fraction);
    (least..infinity, 1..fraction + exponent)
        .prop_flat_map(move |(low, width)| vec(low..infinity.min(low + (1 << width)), 1..300))
}

#[test]
fn deviations_are_accurate_anywhere_in_the_range() {
    for_all(150, (clusters(23, 8), 1..400usize), |(bits, period)| {
        let signed = |(i, &bits): (usize, &u64)| f32::from_bits(bits as u32 | u32::from(i % period == 1) << 31);
        let values: Vec<f32> = bits.iter().enumerate().map(signed).collect();
        deviates_by(&values, Sums::of(&values).deviation(), 1e-6);
    });
    for_all(150, (clusters(52, 11), 1..400usize), |(bits, period)| {
        let signed = |(i, &bits): (usize, &u64)| f64::from_bits(bits | u64::from(i % period == 1) << 63);
        let values: Vec<f64> = bits.iter().enumerate().map(signed).collect();
        deviates_by(&values, Sums::of(&values).deviation(), 2e-15);
    });
}

#[test]
fn integers_that_no_float_holds_keep_their_spread() {
    let exact = |values: &mut dyn Iterator<Item = BigInt>| {
        values.fold(Sums::default(), |sums, x| sums.with(x << 1074)).deviation()
    };
    deviates_by(&[u64::MAX, u64::MAX - 2], 1.0, 1e-15);
    deviates_by(&[i64::MIN + 1; 9], 0.0, 0.0);
    let near = |(base, width): (u64, u32)| vec((0..1u64 << width).prop_map(move |x| base.wrapping_add(x)), 1..200);
    for_all(60, (any::<u64>(), 1..20u32).prop_flat_map(near), |values| {
        deviates_by(&values, exact(&mut values.iter().map(|&x| x.into())), 1e-11);
        let values: Vec<i64> = values.into_iter().map(|x| x as i64).collect();
        deviates_by(&values, exact(&mut values.iter().map(|&x| x.into())), 1e-11);
    });
}

/// A pivot that stayed on the first element would lose digits with the root of the length.
#[test]
fn a_leading_outlier_costs_no_accuracy() {
    let mut values: Vec<f32> = (0..200_000).map(|i| 1.0 + i as f32 / 70_001.0).collect();
    values[0] = -400.0;
    let expected = Sums::of(&values).deviation().powi(2);
    assert_close(checked_on(gpu(), Variance::new(0), &values, Tolerance::Bound), expected, 1e-6);
}

#[test]
fn every_shape_keeps_the_accuracy() {
    let (gpu, mut random) = (small_tiles(), Random(130));
    let deviation = |values: &[f32]| Sums::of(values).deviation();
    let offsets = [0, 1, 3, 70, 71, 1000, 1500];
    let keys: Vec<u32> = (0..1500).map(|i| offsets.partition_point(|&start| start <= i) as u32).collect();
    for unit in [1.0, 2f32.powi(110), 2f32.powi(-110)] {
        let values: Vec<f32> = (0..1500).map(|_| (10_000.0 + random.below(21) as f32 / 1024.0) * unit).collect();
        let op = StdDev::new(0);

        let mut sums = Sums::default();
        for (&x, got) in values.iter().zip(gpu.scan(op, &values).unwrap()) {
            sums = sums.with(in_units(x.into()));
            assert_close(got, sums.deviation(), 1e-6);
        }
        for (column, got) in gpu.reduce_axis(op, &values, &Axis::new(&[500, 3], 0)).unwrap().into_iter().enumerate() {
            assert_close(got, deviation(&values[column..].iter().copied().step_by(3).collect::<Vec<_>>()), 1e-6);
        }
        let segments = gpu.reduce_segments(op, &values, &offsets).unwrap();
        assert_eq!(gpu.reduce_runs(op, &values, &keys).unwrap().results, segments);
        for (i, ends) in offsets.windows(2).enumerate() {
            assert_close(segments[i], deviation(&values[ends[0] as usize..ends[1] as usize]), 1e-6);
        }

        let reduce = gpu.context().reduce::<f32, _>(op).compile_lazily().unwrap();
        let (mut head, mut tail) = (gpu.reduce_stream(&reduce).unwrap(), gpu.reduce_stream_at(&reduce, 77).unwrap());
        head.feed(&values[..77]).unwrap();
        tail.feed(&values[77..]).unwrap();
        head.merge(&StreamState::from_bytes(&tail.state().unwrap().to_bytes()).unwrap()).unwrap();
        let whole = head.finish().unwrap();
        assert_same(whole, gpu.reduce(op, &values).unwrap());
        assert_close(whole, deviation(&values), 1e-6);

        // Gaps put few elements on the left of many.
        let gaps: Vec<f32> = (0..1500).map(|i| if (1..1024).contains(&i) { f32::NAN } else { values[i] }).collect();
        let kept = [&values[..1], &values[1024..]].concat();
        assert_close(bounded(SkipNan(Stats::default()), &gaps).std_dev(), deviation(&kept), 1e-6);
    }
}

/// These filled the widest accumulator when a variance's was smaller.
#[test]
fn the_widest_arrays_are_still_accepted() {
    let context = gpu().context();
    context.reduce::<[f32; 60], _>(Variance::new(0)).compile_lazily().unwrap();
    context.reduce::<[f64; 30], _>(SkipNan(StdDev::new(0))).compile_lazily().unwrap();
}
