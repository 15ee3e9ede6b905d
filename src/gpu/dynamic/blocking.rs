//! The host layer without futures.

use super::super::blocking::{self, BinStream, QuantileStream, ScanStream, waiting};
use super::super::{Axis, Runs, Scan};
use crate::dynamic::{Method, Op, Untyped, Values};
use crate::{Binned, Edges, Extreme, Groups, Order, Ranked, Result, Scalar};
use pollster::block_on;

/// The blocking twin of [`Gpu`](super::Gpu).
#[derive(Clone, Debug)]
pub struct Gpu(super::Gpu);

impl blocking::Gpu {
    /// The same device, for types that are known only at run time.
    pub fn dynamic(&self) -> Gpu {
        Gpu(self.0.dynamic())
    }
}

impl Gpu {
    /// As [`Gpu::scan_stream`](super::Gpu::scan_stream).
    pub fn scan_stream(&self, scan: &Scan<Untyped, Untyped>) -> Result<ScanStream<Untyped, u8>> {
        self.0.scan_stream(scan).map(ScanStream)
    }

    /// As [`Gpu::bin_stream`](super::Gpu::bin_stream).
    pub fn bin_stream(
        &self,
        element: Scalar,
        key: Scalar,
        op: impl Into<Op>,
        bins: u32,
    ) -> Result<BinStream<Untyped, u8>> {
        self.0.bin_stream(element, key, op, bins).map(BinStream)
    }

    /// As [`Gpu::histogram_stream`](super::Gpu::histogram_stream).
    pub fn histogram_stream(&self, element: Scalar, edges: &Edges) -> Result<BinStream<Untyped, u64>> {
        self.0.histogram_stream(element, edges).map(BinStream)
    }

    /// As [`Gpu::weighted_histogram_stream`](super::Gpu::weighted_histogram_stream).
    pub fn weighted_histogram_stream(
        &self,
        element: Scalar,
        weight: Scalar,
        op: impl Into<Op>,
        edges: &Edges,
    ) -> Result<BinStream<Untyped, u8>> {
        self.0.weighted_histogram_stream(element, weight, op, edges).map(BinStream)
    }

    /// As [`Gpu::quantile_stream`](super::Gpu::quantile_stream).
    pub fn quantile_stream(
        &self,
        element: Scalar,
        method: Method,
        fractions: &[f64],
    ) -> Result<QuantileStream<Untyped, u8>> {
        self.0.quantile_stream(element, method, fractions).map(QuantileStream)
    }

    waiting! { "Gpu";
        fn reduce[](&Self, op: impl Into<Op>, input: Values) -> Vec<u8>;
        fn scan[](&Self, op: impl Into<Op>, input: Values) -> Vec<u8>;
        fn scan_exclusive[](&Self, op: impl Into<Op>, input: Values) -> Vec<u8>;
        fn reduce_axis[](&Self, op: impl Into<Op>, input: Values, axis: &Axis) -> Vec<u8>;
        fn scan_axis[](&Self, op: impl Into<Op>, input: Values, axis: &Axis) -> Vec<u8>;
        fn scan_axis_exclusive[](&Self, op: impl Into<Op>, input: Values, axis: &Axis) -> Vec<u8>;
        fn reduce_segments[](&Self, op: impl Into<Op>, input: Values, offsets: &[u32]) -> Vec<u8>;
        fn scan_segments[](&Self, op: impl Into<Op>, input: Values, offsets: &[u32]) -> Vec<u8>;
        fn scan_segments_exclusive[](&Self, op: impl Into<Op>, input: Values, offsets: &[u32]) -> Vec<u8>;
        fn reduce_row_segments[](&Self, op: impl Into<Op>, input: Values, offsets: &[u32], width: u32) -> Vec<u8>;
        fn reduce_runs[](&Self, op: impl Into<Op>, input: Values, keys: Values) -> Runs<u8, u8>;
        fn reduce_groups[](&Self, op: impl Into<Op>, input: Values, keys: Values) -> Groups<u8, u8>;
        fn reduce_bins[](&Self, op: impl Into<Op>, input: Values, keys: Values, bins: u32) -> Binned<u8>;
        fn histogram[](&Self, values: Values, edges: &Edges) -> Binned<u64>;
        fn weighted_histogram[](&Self, op: impl Into<Op>, values: Values, weights: Values, edges: &Edges) -> Binned<u8>;
        fn sort[](&Self, keys: Values, order: Order) -> Vec<u8>;
        fn argsort[](&Self, keys: Values, order: Order) -> Vec<u32>;
        fn quantiles[](&Self, method: Method, values: Values, fractions: &[f64]) -> Vec<u8>;
        fn quantiles_axis[](&Self, method: Method, values: Values, axis: &Axis, fractions: &[f64]) -> Vec<u8>;
        fn top[](&Self, extreme: Extreme, values: Values, k: u32) -> Ranked<u8>;
        fn top_axis[](&Self, extreme: Extreme, values: Values, axis: &Axis, k: u32) -> Ranked<u8>;
    }
}
