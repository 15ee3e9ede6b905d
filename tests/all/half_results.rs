//! Results in 16 bits, against a search through all such numbers.

use crate::misuse::assert_refused;
use crate::probes::running;
use crate::support::{Random, Setup, assert_same, gpu, gpu_without_f64};
use wgpu_reduce::op::{Exact, Max, Mean, SkipNan, Sum, ToBf16, ToF16};
use wgpu_reduce::reference::{self, Grouping};
use wgpu_reduce::{Axis, Profile, Slice, Tolerance, bf16, f16};

/// The values of the bits from 0 to infinity's. That stands for the power of two that would come next.
fn ladder(value_of: fn(u16) -> f64) -> Vec<f64> {
    let mut rungs: Vec<f64> = (0..).map(value_of).take_while(|value| value.is_finite()).collect();
    rungs.push(2.0 * rungs[rungs.len() - 1] - rungs[rungs.len() - 2]);
    rungs
}

fn nearest(rungs: &[f64], value: f64) -> u16 {
    let above = rungs.partition_point(|&rung| rung < value.abs()).clamp(1, rungs.len() - 1);
    let middle = (rungs[above - 1] + rungs[above]) / 2.0;
    let is_up = value.abs() > middle || (value.abs() == middle && above % 2 == 0);
    (above - usize::from(!is_up)) as u16 | u16::from(value.is_sign_negative()) << 15
}

/// Every number of the format, every tie, and the neighbours of those that `step` gives.
fn around_every_rung(rungs: &[f64], step: fn(f64) -> [f64; 3]) -> Vec<f64> {
    let near = rungs.windows(2).flat_map(|pair| [pair[0], (pair[0] + pair[1]) / 2.0]).flat_map(step);
    near.zip([1.0, -1.0].into_iter().cycle()).map(|(x, sign)| x * sign).chain([f64::INFINITY, -1e300, 1e-300]).collect()
}

#[test]
fn every_tie_rounds_to_even_from_either_width() {
    let (halves, brains) = (ladder(|bits| f16::from_bits(bits).into()), ladder(|bits| bf16::from_bits(bits).into()));
    macro_rules! check {
        ($op:ident, $rungs:ident, $float:ty) => {
            let step = |x: f64| [(x as $float).next_down(), x as $float, (x as $float).next_up()].map(f64::from);
            let values: Vec<$float> = around_every_rung(&$rungs, step).into_iter().map(|x| x as $float).collect();
            let expected: Vec<u16> = values.iter().map(|&x| nearest(&$rungs, x.into())).collect();
            let on_cpu: Vec<u16> = values.iter().map(|&x| reference::reduce($op(Max), &[x]).to_bits()).collect();
            assert_same(&on_cpu, &expected, "the reference");
            let values = [values, vec![<$float>::NAN]].concat();
            let each = Axis::new(&[values.len() as u64, 1], 1);
            let mut got = gpu_without_f64().reduce_axis($op(Max), &values, &each).unwrap();
            assert!(got.pop().unwrap().is_nan());
            assert_same(bytemuck::cast_slice(&got), &expected, stringify!($op of $float));
        };
    }
    check!(ToF16, halves, f32);
    check!(ToBf16, brains, f32);
    check!(ToF16, halves, f64);
    check!(ToBf16, brains, f64);
}

#[test]
fn an_exact_result_is_the_true_value_rounded_once() {
    // In f32 these sum to a tie, which would round down to 2048.
    let (terms, wanted) = ([2048.0f32, 1.0, 1e-20, f32::NAN], f16::from_f32(2050.0));
    let sum = ToF16(SkipNan(Exact(Sum)));
    assert_eq!((gpu().reduce(sum, &terms), reference::reduce(sum, &terms)), (Ok(wanted), wanted));
    // And the mean of these to a tie that would round up to 260.
    let (terms, wanted) = ([777.0f64, -1e-300, 0.0], bf16::from_f32(258.0));
    assert_eq!(reference::reduce(ToBf16(Exact(Mean)), &terms), wanted);
    let (terms, mean) = ([777.0f32, -1e-30, 0.0], ToBf16(Exact(Mean)));
    assert_eq!((gpu().reduce(mean, &terms), reference::reduce(mean, &terms)), (Ok(wanted), wanted));
}

#[test]
fn scans_and_bins_store_halves_and_leave_their_neighbours_alone() {
    let (values, rungs) = (Random(188).floats(40_001), ladder(|bits| bf16::from_bits(bits).into()));
    let prefixes = |line: &[f32]| {
        let sums = running(line, |a, b| a + b).into_iter();
        sums.map(|sum| nearest(&rungs, sum.into())).collect::<Vec<u16>>()
    };
    for setup in [Setup::tiny(Profile::Hardware), Setup::tiny(Profile::Software)] {
        let gpu = setup.gpu();
        let scan = gpu.context().scan::<f32, _>(ToBf16(Sum)).compile_lazily().unwrap();
        for (first, step) in [(0, 1), (1, 1), (3, 3)] {
            let mut expected = vec![0xabcd_u16; first + step * values.len() + 2];
            let whole = gpu.upload(&expected).unwrap();
            let output = Slice::new(whole.buffer()).offset(2 * first as u64).stride(2 * step as u64);
            gpu.run(&scan.bind(gpu.upload(&values).unwrap(), output).unwrap()).unwrap();
            expected[first..].iter_mut().step_by(step).zip(prefixes(&values)).for_each(|(place, bits)| *place = bits);
            assert_same(&gpu.read(&whole).unwrap(), &expected, (first, step, setup));
        }
        let rows = gpu.scan_axis(ToBf16(Sum), &values[..7 * 301], &Axis::new(&[7, 301], 1)).unwrap();
        assert_same(
            bytemuck::cast_slice(&rows),
            &values.chunks(301).take(7).flat_map(prefixes).collect::<Vec<_>>(),
            setup,
        );
    }
    let mut peaks = gpu().bin_stream::<[f32; 3], u32, _>(ToF16(Max), 3).unwrap();
    peaks.feed((&[[1.0, 2049.0, -7e4], [3.0, 0.5, -8e4], [9.0; 3]], &[2, 2, 0])).unwrap();
    let expected = [[9.0; 3], [f32::NEG_INFINITY; 3], [3.0, 2048.0, f32::NEG_INFINITY]];
    assert_eq!(peaks.finish().unwrap().results, expected.map(|peak| peak.map(f16::from_f32)));
    assert_refused(
        gpu().context().scan::<f16, _>(ToF16(Sum)).in_place().compile_lazily(),
        "Refused",
        "separate output",
    );
}

#[test]
fn tolerances_count_in_the_stored_type() {
    let check = |got: f32, tolerance| {
        reference::check(ToF16(Sum), &[2048.0f32, 1.5], &f16::from_f32(got), tolerance, Grouping::Tree)
            .unwrap()
            .passed()
    };
    assert!(check(2050.0, Tolerance::Bound) && !check(2048.0, Tolerance::Bound) && !check(2052.0, Tolerance::Promised));
    assert!(check(2052.0, Tolerance::Ulps(1)) && !check(2054.0, Tolerance::Ulps(1)));
    let overflow = |got| reference::check(ToF16(Sum), &[6e4f32; 2], &got, Tolerance::Bound, Grouping::Tree).unwrap();
    assert!(overflow(f16::INFINITY).passed() && !overflow(f16::MAX).passed() && !overflow(f16::NAN).passed());
}
