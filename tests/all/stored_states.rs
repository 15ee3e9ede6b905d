//! States that users have stored must open in every release. The files in `stored/` may never change.
//!
//! A state made on one device must serve another, so each opens without f64 unless its operator needs that.

use crate::operators_oracle::small_tiles;
use crate::streams::state_of;
use crate::support::{gpu, gpu_without_f64};
use std::path::{Path, PathBuf};
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::*;
use wgpu_reduce::reference::{self, Grouping};
use wgpu_reduce::{Element, Item, StreamState, Tolerance, f16};

fn path(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/all/stored").join(file)
}

/// The state in `file`, which must also be written back as it was.
fn stored(file: &str) -> StreamState {
    let bytes = std::fs::read(path(file)).unwrap_or_else(|error| panic!("{file}: {error}"));
    let state = StreamState::from_bytes(&bytes).unwrap_or_else(|error| panic!("{file}: {error}"));
    assert_eq!(state.to_bytes(), bytes, "{file}");
    state
}

/// The files of this name, one for each of several versions, merge with `others` to the result of `op` over `values`.
fn merges<T: Item, O: Twin<T>>(gpu: &Gpu, name: &str, op: O, values: &[T], others: &[StreamState]) {
    let reduce = gpu.context().reduce::<T, _>(&op).compile_lazily().unwrap_or_else(|error| panic!("{name}: {error}"));
    let files: Vec<String> =
        (1..=3).map(|version| format!("{name}.v{version}")).filter(|file| path(file).exists()).collect();
    assert!(files.len() >= 2, "{name} has only {files:?}");
    for file in files {
        let mut stream = gpu.reduce_stream(&reduce).unwrap();
        for state in others.iter().chain([&stored(&file)]) {
            stream.merge(state).unwrap_or_else(|error| panic!("{file}: {error}"));
        }
        let result = stream.finish().unwrap();
        let verdict = reference::check(&op, values, &result, Tolerance::Promised, Grouping::Tree).unwrap();
        assert!(verdict.passed(), "{file}: {verdict}");

        let mut on_cpu = reference::ReduceStream::new(&op).unwrap();
        others.iter().chain([&stored(&file)]).for_each(|state| on_cpu.merge(state).unwrap());
        let verdict = reference::check(&op, values, &on_cpu.finish().unwrap(), Tolerance::Promised, Grouping::Tree);
        assert!(verdict.as_ref().is_ok_and(|verdict| verdict.passed()), "{file} on the CPU: {verdict:?}");
    }
}

/// The files hold all of `values`.
fn opens<T: Item, O: Twin<T>>(gpu: &Gpu, name: &str, op: O, values: &[T]) {
    merges(gpu, name, op, values, &[]);
}

/// The files hold the first three of `values`, and a stream of today the others.
fn goes_on<T: Element, O: Twin<T>>(gpu: &Gpu, name: &str, op: O, values: &[T]) {
    let rest = state_of(&small_tiles(), &op, 3, &values[3..]);
    merges(gpu, name, op, values, &[rest]);
}

#[test]
fn states_of_float_operators_open() {
    let (plain, values) = (gpu_without_f64(), [1.5f32, -6.0, 4.25]);
    opens(plain, "f32-order", (MinMax, (ArgMin, ArgMax), MaxMagnitude, (Any, All, Count)), &values);
    opens(plain, "f32-arithmetic", (Product, SumOfSquares, Compensated(Mean), LogSumExp), &values);
    opens(plain, "f32-statistics", (Stats::new(1), Summary, Variance::new(0)), &values);
    let values = [[1.5, f32::NAN], [-6.0, 2.0], [4.25, 8.0]].map(|pair| pair.map(f16::from_f32));
    opens(plain, "f16-pairs", SkipNan(Mean), &values);
    opens(plain, "f32-dot", Dot, &[(1.5f32, 2.0), (-6.0, 3.0), (4.25, 4.0)]);
    let values = [1.5f64, -6e10, 4.25];
    opens(plain, "f64", (Sum, Min, Max, ArgMax), &values);
    opens(plain, "f64-exact", Exact(Sum), &values);
    opens(gpu(), "f64-native", (Product, StdDev::new(0), Compensated(Sum)), &values);
}

#[test]
fn states_of_integer_operators_open() {
    let (plain, values) = (gpu_without_f64(), [15i32, -60_000, 425_000]);
    opens(plain, "i32-arithmetic", ((Sum, Product), (CheckedSum, CheckedProduct), Wide(Sum), Mean), &values);
    opens(plain, "i32-order", ((Min, Max, ArgMin), MaxMagnitude, (BitAnd, BitOr, BitXor)), &values);
    let values = [15u64, 6 << 40, u64::MAX];
    opens(plain, "u64", (Summary, Product, CheckedProduct), &values);
}

/// A variance's accumulator changed in version 2, and here it lies within every kind of combinator.
#[test]
fn states_of_variances_merge_with_todays() {
    let values = [[1.5f32, f32::NAN], [-6.0, 2e10], [4.25, 8e10], [700.0, -3e10], [f32::NAN, 5.0]];
    goes_on(gpu_without_f64(), "f32-pair-spreads", (SkipNan(StdDev::new(1)), Count), &values);
    let values = [1.5e-9f32, -6e-9, 4.25e-9, 2e-9, 1e-8];
    goes_on(gpu_without_f64(), "f32-exact-statistics", (Exact(Stats::new(0)), Exact(Mean)), &values);
    goes_on(gpu(), "i32-spreads", (Stats::new(1), Wide(Variance::new(0))), &[15i32, -60_000, 425_000, 7, -1 << 30]);
}

/// The first two have more words in a stream than in a state, and the others changed in version 3.
#[test]
fn states_of_means_products_and_narrow_totals_merge_with_todays() {
    goes_on(gpu_without_f64(), "u8-totals", (Sum, Product, SumOfSquares), &[200u8, 3, 255, 9, 2]);
    goes_on(gpu_without_f64(), "i16-totals", (Sum, Product, SumOfSquares), &[-300i16, 7, 255, -9, 2]);
    let (op, values) = ((Mean, Product, Compensated(Stats::new(0))), [1.5e30f32, -6e-10, 4.25, 3e38, 3e38]);
    goes_on(gpu_without_f64(), "f32-means", op, &values);
    goes_on(gpu(), "f64-means", (Mean, Compensated(Mean), Product), &[1.5e300f64, -6e-10, 4.25, 1e200, 1e-250]);
}

#[test]
fn a_state_too_wide_for_any_device_today_finishes_on_the_cpu() {
    let mut stream = reference::ReduceStream::<[f32; 240], _>::new(Product).unwrap();
    stream.merge(&stored("f32-wide-product.v2")).unwrap();
    stream.feed(&[[3.0; 240]]).unwrap();
    assert_eq!(stream.finish(), Ok([4.5; 240]));
}

#[test]
fn a_state_that_claimed_no_place_holds_the_indices_of_its_range() {
    let mut stream = reference::ReduceStream::<u32, _>::new(ArgMax).unwrap();
    stream.merge(&stored("u32-placeless.v2")).unwrap();
    assert!(matches!(stream.merge(&stored("u32-placeless.v2")), Err(wgpu_reduce::Error::Refused(_))));
    assert_eq!(stream.finish(), Ok(2));
}
