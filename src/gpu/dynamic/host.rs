//! The host layer.

use super::super::{self as generic, Axis, BinStream, Builder, Histogram, QuantileStream, Runs, Scan, ScanStream};
use super::context::{Context, spec_of};
use crate::dynamic::{Kind, Method, Op, Resolved, Untyped, Values};
use crate::host_input::sealed::Bytes;
use crate::{Binned, Edges, Extreme, Groups, Order, Ranked, Result, Scalar};

/// A [`Gpu`](generic::Gpu) whose types are values, and whose keys and results come back as bytes.
///
/// A reduce stream needs no call here: open it from a [`Context::reduce`] as ever, and end it with `finish_bytes`.
#[derive(Clone, Debug)]
pub struct Gpu(generic::Gpu);

impl generic::Gpu {
    /// The same device, for types that are known only at run time.
    pub fn dynamic(&self) -> Gpu {
        Gpu(self.clone())
    }
}

impl Gpu {
    fn context(&self) -> Context {
        self.0.context().dynamic()
    }

    /// What `begin` builds of `op`, and `input` once it is known to suit that.
    fn prepare<'a, P>(
        &self,
        op: impl Into<Op>,
        input: Values<'a>,
        begin: impl FnOnce(&Context, Scalar, Op) -> Builder<P>,
    ) -> Result<(Builder<P>, Bytes<'a>)> {
        let (op, element) = (op.into(), input.scalar());
        let bytes = input.bytes(Resolved::of(element, op.clone())?.inputs.len())?;
        Ok((begin(&self.context(), element, op), bytes))
    }

    /// As [`Gpu::reduce`](generic::Gpu::reduce).
    pub async fn reduce(&self, op: impl Into<Op>, input: Values<'_>) -> Result<Vec<u8>> {
        let (reduce, input) = self.prepare(op, input, Context::reduce)?;
        self.0.reduce_stream(&reduce.compile_for_host(input.len()?)?)?.finish_with(input).await
    }

    /// As [`Gpu::scan`](generic::Gpu::scan).
    pub async fn scan(&self, op: impl Into<Op>, input: Values<'_>) -> Result<Vec<u8>> {
        self.0.scan_with(self.prepare(op, input, Context::scan)?.0, input).await
    }

    /// As [`Gpu::scan_exclusive`](generic::Gpu::scan_exclusive).
    pub async fn scan_exclusive(&self, op: impl Into<Op>, input: Values<'_>) -> Result<Vec<u8>> {
        self.0.scan_with(self.prepare(op, input, Context::scan)?.0.exclusive(), input).await
    }

    /// As [`Gpu::reduce_axis`](generic::Gpu::reduce_axis).
    pub async fn reduce_axis(&self, op: impl Into<Op>, input: Values<'_>, axis: &Axis) -> Result<Vec<u8>> {
        let (reduce, input) = self.prepare(op, input, Context::reduce_axis)?;
        self.0.reduce_axis_with(reduce, input, axis).await
    }

    /// As [`Gpu::scan_axis`](generic::Gpu::scan_axis).
    pub async fn scan_axis(&self, op: impl Into<Op>, input: Values<'_>, axis: &Axis) -> Result<Vec<u8>> {
        let (scan, input) = self.prepare(op, input, Context::scan_axis)?;
        self.0.scan_axis_with(scan, input, axis).await
    }

    /// As [`Gpu::scan_axis_exclusive`](generic::Gpu::scan_axis_exclusive).
    pub async fn scan_axis_exclusive(&self, op: impl Into<Op>, input: Values<'_>, axis: &Axis) -> Result<Vec<u8>> {
        let (scan, input) = self.prepare(op, input, Context::scan_axis)?;
        self.0.scan_axis_with(scan.exclusive(), input, axis).await
    }

    /// As [`Gpu::reduce_segments`](generic::Gpu::reduce_segments).
    pub async fn reduce_segments(&self, op: impl Into<Op>, input: Values<'_>, offsets: &[u32]) -> Result<Vec<u8>> {
        let (reduce, input) = self.prepare(op, input, Context::reduce_segments)?;
        self.0.reduce_segments_with(reduce, input, offsets).await
    }

    /// As [`Gpu::scan_segments`](generic::Gpu::scan_segments).
    pub async fn scan_segments(&self, op: impl Into<Op>, input: Values<'_>, offsets: &[u32]) -> Result<Vec<u8>> {
        let (scan, input) = self.prepare(op, input, Context::scan_segments)?;
        self.0.scan_segments_with(scan, input, offsets).await
    }

    /// As [`Gpu::scan_segments_exclusive`](generic::Gpu::scan_segments_exclusive).
    pub async fn scan_segments_exclusive(
        &self,
        op: impl Into<Op>,
        input: Values<'_>,
        offsets: &[u32],
    ) -> Result<Vec<u8>> {
        let (scan, input) = self.prepare(op, input, Context::scan_segments)?;
        self.0.scan_segments_with(scan.exclusive(), input, offsets).await
    }

    /// As [`Gpu::reduce_row_segments`](generic::Gpu::reduce_row_segments).
    pub async fn reduce_row_segments(
        &self,
        op: impl Into<Op>,
        input: Values<'_>,
        offsets: &[u32],
        width: u32,
    ) -> Result<Vec<u8>> {
        let (reduce, input) = self.prepare(op, input, Context::reduce_row_segments)?;
        self.0.reduce_row_segments_with(reduce, input, offsets, width).await
    }

    /// As [`Gpu::reduce_runs`](generic::Gpu::reduce_runs).
    pub async fn reduce_runs(&self, op: impl Into<Op>, input: Values<'_>, keys: Values<'_>) -> Result<Runs<u8, u8>> {
        let (reduce, input) =
            self.prepare(op, input, |context, element, op| context.reduce_runs(element, keys.scalar(), op))?;
        self.0.reduce_runs_with(reduce, input, keys.bytes(1)?).await
    }

    /// As [`Gpu::reduce_groups`](generic::Gpu::reduce_groups).
    pub async fn reduce_groups(
        &self,
        op: impl Into<Op>,
        input: Values<'_>,
        keys: Values<'_>,
    ) -> Result<Groups<u8, u8>> {
        let (reduce, input) =
            self.prepare(op, input, |context, element, op| context.reduce_groups(element, keys.scalar(), op))?;
        self.0.reduce_groups_with(reduce, input, keys.bytes(1)?).await
    }

    /// As [`Gpu::reduce_bins`](generic::Gpu::reduce_bins).
    pub async fn reduce_bins(
        &self,
        op: impl Into<Op>,
        input: Values<'_>,
        keys: Values<'_>,
        bins: u32,
    ) -> Result<Binned<u8>> {
        let (reduce, input) =
            self.prepare(op, input, |context, element, op| context.reduce_bins(element, keys.scalar(), op))?;
        self.0.reduce_bins_with(reduce, input, keys.bytes(1)?, bins).await
    }

    /// As [`Gpu::histogram`](generic::Gpu::histogram).
    pub async fn histogram(&self, values: Values<'_>, edges: &Edges) -> Result<Binned<u64>> {
        let mut stream = self.histogram_stream(values.scalar(), edges)?;
        stream.feed(values).await?;
        stream.finish().await
    }

    /// As [`Gpu::weighted_histogram`](generic::Gpu::weighted_histogram).
    pub async fn weighted_histogram(
        &self,
        op: impl Into<Op>,
        values: Values<'_>,
        weights: Values<'_>,
        edges: &Edges,
    ) -> Result<Binned<u8>> {
        let histogram = self.context().weighted_histogram(values.scalar(), weights.scalar(), op);
        self.0.weighted_histogram_with(histogram, values.bytes(1)?, weights.bytes(1)?, edges).await
    }

    /// As [`Gpu::sort`](generic::Gpu::sort).
    pub async fn sort(&self, keys: Values<'_>, order: Order) -> Result<Vec<u8>> {
        self.0.sort_with(self.context().sort(keys.scalar()), keys.bytes(1)?, order).await
    }

    /// As [`Gpu::argsort`](generic::Gpu::argsort).
    pub async fn argsort(&self, keys: Values<'_>, order: Order) -> Result<Vec<u32>> {
        self.0.argsort_with(self.context().sort(keys.scalar()), keys.bytes(1)?, order).await
    }

    /// As [`Gpu::quantiles`](generic::Gpu::quantiles).
    pub async fn quantiles(&self, method: Method, values: Values<'_>, fractions: &[f64]) -> Result<Vec<u8>> {
        self.0.quantiles_with(self.context().quantiles(values.scalar(), method), values, fractions).await
    }

    /// As [`Gpu::quantiles_axis`](generic::Gpu::quantiles_axis).
    pub async fn quantiles_axis(
        &self,
        method: Method,
        values: Values<'_>,
        axis: &Axis,
        fractions: &[f64],
    ) -> Result<Vec<u8>> {
        let quantiles = self.context().quantiles(values.scalar(), method);
        self.0.quantiles_axis_with(quantiles, values.bytes(1)?, axis, fractions).await
    }

    /// As [`Gpu::top`](generic::Gpu::top).
    pub async fn top(&self, extreme: Extreme, values: Values<'_>, k: u32) -> Result<Ranked<u8>> {
        self.top_axis(extreme, values, &Axis::new(&[values.bytes(1)?.len()?], 0), k).await
    }

    /// As [`Gpu::top_axis`](generic::Gpu::top_axis).
    pub async fn top_axis(&self, extreme: Extreme, values: Values<'_>, axis: &Axis, k: u32) -> Result<Ranked<u8>> {
        self.0.top_with(self.context().top(values.scalar(), extreme), values.bytes(1)?, axis, k).await
    }

    /// As [`Gpu::scan_stream`](generic::Gpu::scan_stream).
    pub fn scan_stream(&self, scan: &Scan<Untyped, Untyped>) -> Result<ScanStream<Untyped, u8>> {
        self.0.open_scan(scan)
    }

    /// As [`Gpu::bin_stream`](generic::Gpu::bin_stream). It is fed elements [zipped](Values::zip) with keys.
    pub fn bin_stream(
        &self,
        element: Scalar,
        key: Scalar,
        op: impl Into<Op>,
        bins: u32,
    ) -> Result<BinStream<Untyped, u8>> {
        self.0.open_bins(self.context().bins_to_stream(element, key, op.into()), bins, None)
    }

    /// As [`Gpu::histogram_stream`](generic::Gpu::histogram_stream).
    pub fn histogram_stream(&self, element: Scalar, edges: &Edges) -> Result<BinStream<Untyped, u64>> {
        let counts = spec_of(element, Kind::Count.into());
        let histogram: Builder<Histogram<Untyped>> = self.0.context().between_edges(Ok((element, 1)), counts, false);
        self.0.open_bins(histogram, edges.bins(), Some(edges))
    }

    /// As [`Gpu::weighted_histogram_stream`](generic::Gpu::weighted_histogram_stream).
    pub fn weighted_histogram_stream(
        &self,
        element: Scalar,
        weight: Scalar,
        op: impl Into<Op>,
        edges: &Edges,
    ) -> Result<BinStream<Untyped, u8>> {
        self.0.open_bins(self.context().weighted_histogram(element, weight, op), edges.bins(), Some(edges))
    }

    /// As [`Gpu::quantile_stream`](generic::Gpu::quantile_stream).
    pub fn quantile_stream(
        &self,
        element: Scalar,
        method: Method,
        fractions: &[f64],
    ) -> Result<QuantileStream<Untyped, u8>> {
        self.0.open_quantiles(self.context().quantiles(element, method), fractions)
    }
}
