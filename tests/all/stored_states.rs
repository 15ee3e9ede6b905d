//! States that users have stored must open in every release. The files in `stored/` may never change.

use crate::support::{gpu, gpu_without_f64};
use std::path::Path;
use wgpu_reduce::op::*;
use wgpu_reduce::reference::{self, Grouping};
use wgpu_reduce::{Item, StreamState, Tolerance, f16};

/// The file holds a version 1 state of `op` over `values`.
fn opens<T: Item, O: Twin<T>>(file: &str, op: O, values: &[T]) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/all/stored").join(file).with_extension("v1");
    let state = StreamState::from_bytes(&std::fs::read(path).unwrap()).unwrap();
    // A state made on one device must serve another, whatever their features.
    let result = [gpu_without_f64(), gpu()].into_iter().find_map(|gpu| {
        let reduce = gpu.context().reduce::<T, _>(&op).compile_lazily().ok()?;
        let mut stream = gpu.reduce_stream(&reduce).unwrap();
        stream.merge(&state).unwrap_or_else(|error| panic!("{file}: {error}"));
        Some(stream.finish().unwrap())
    });
    let Some(result) = result else {
        assert!(!gpu().context().has_f64(), "{file} does not compile");
        return eprintln!("{file}: skipped, since this adapter has no f64");
    };
    let verdict = reference::check(op, values, &result, Tolerance::Promised, Grouping::Tree).unwrap();
    assert!(verdict.passed(), "{file}: {verdict}");
}

#[test]
fn states_of_float_operators_open() {
    let values = [1.5f32, -6.0, 4.25];
    opens("f32-order", (MinMax, (ArgMin, ArgMax), MaxMagnitude, (Any, All, Count)), &values);
    opens("f32-arithmetic", (Product, SumOfSquares, Compensated(Mean), LogSumExp), &values);
    opens("f32-statistics", (Stats::new(1), Summary, Variance::new(0)), &values);
    let values = [[1.5, f32::NAN], [-6.0, 2.0], [4.25, 8.0]].map(|pair| pair.map(f16::from_f32));
    opens("f16-pairs", SkipNan(Mean), &values);
    opens("f32-dot", Dot, &[(1.5f32, 2.0), (-6.0, 3.0), (4.25, 4.0)]);
    let values = [1.5f64, -6e10, 4.25];
    opens("f64", (Sum, Min, Max, ArgMax), &values);
    opens("f64-exact", Exact(Sum), &values);
    opens("f64-native", (Product, StdDev::new(0), Compensated(Sum)), &values);
}

#[test]
fn states_of_integer_operators_open() {
    let values = [15i32, -60_000, 425_000];
    opens("i32-arithmetic", ((Sum, Product), (CheckedSum, CheckedProduct), Wide(Sum), Mean), &values);
    opens("i32-order", ((Min, Max, ArgMin), MaxMagnitude, (BitAnd, BitOr, BitXor)), &values);
    let values = [15u64, 6 << 40, u64::MAX];
    opens("u64", (Summary, Product, CheckedProduct), &values);
}
