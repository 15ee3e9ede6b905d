//! The host layer without futures. It does not exist on the web, where nothing may block.

use super::{Axis, Context, Input, Plan, Reduce, Runs, Scan, Slice, wgpu};
use crate::op::{Integer, Number, Operator, Twin, Wgsl};
use crate::quantile::Method;
use crate::verify::{Outcome, Report, Suite};
use crate::{
    Binned, Edges, Element, Extreme, Groups, HostInput, Item, Options, Order, Ranked, Result, StreamState, Tolerance,
    Tuning, Verdict,
};
use bytemuck::Pod;
use pollster::block_on;

/// Methods that wait for their twins on the wrapped type.
macro_rules! waiting {
    ($twin:literal; $(fn $name:ident[$($generics:tt)*]($receiver:ty $(, $argument:ident: $ty:ty)*) -> $result:ty;)*) => {$(
        #[doc = concat!("Waits for [`", $twin, "::", stringify!($name), "`](super::", $twin, "::", stringify!($name), ").")]
        #[allow(clippy::needless_arbitrary_self_type, reason = "one pattern serves all receivers")]
        pub fn $name<$($generics)*>(self: $receiver $(, $argument: $ty)*) -> Result<$result> {
            block_on(self.0.$name($($argument),*))
        }
    )*};
}
#[cfg(feature = "dynamic")]
pub(super) use waiting;

/// The blocking twin of [`Gpu`](super::Gpu).
///
/// ```
/// use wgpu_reduce::{Tolerance, blocking::Gpu, op::{ArgMax, Sum}};
///
/// let gpu = Gpu::open()?;
/// let values = [0.5f32, 4.0, -1.25];
/// let (sum, verdict) = gpu.reduce_checked(Sum, &values, Tolerance::Bits)?;
/// assert!(sum == 3.25 && verdict.passed());
/// assert_eq!(gpu.reduce(ArgMax, &values)?, 1);
/// assert_eq!(gpu.scan(Sum, &values)?, [0.5, 4.5, 3.25]);
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Gpu(pub(crate) super::Gpu);

impl From<super::Gpu> for Gpu {
    fn from(mut gpu: super::Gpu) -> Self {
        gpu.may_block = true;
        Self(gpu)
    }
}

impl From<Gpu> for super::Gpu {
    fn from(mut gpu: Gpu) -> Self {
        gpu.0.may_block = false;
        gpu.0
    }
}

impl Gpu {
    /// Waits for [`Gpu::open`](super::Gpu::open).
    pub fn open() -> Result<Self> {
        block_on(super::Gpu::open()).map(Self::from)
    }

    /// Waits for [`Gpu::open_named`](super::Gpu::open_named).
    pub fn open_named(name: &str) -> Result<Self> {
        block_on(super::Gpu::open_named(name)).map(Self::from)
    }

    /// Waits for [`Gpu::open_adapter`](super::Gpu::open_adapter).
    pub fn open_adapter(adapter: &wgpu::Adapter) -> Result<Self> {
        block_on(super::Gpu::open_adapter(adapter)).map(Self::from)
    }

    /// Waits for [`Gpu::adapters`](super::Gpu::adapters).
    pub fn adapters() -> Result<Vec<wgpu::Adapter>> {
        block_on(super::Gpu::adapters())
    }

    /// Works on a device that the application already has.
    pub fn from_device(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        super::Gpu::from_device(device, queue).into()
    }

    /// The same device, with these options in place of any earlier ones.
    #[must_use]
    pub fn with_options(&self, options: &Options) -> Self {
        Self(self.0.with_options(options))
    }

    /// The same device, with [`Context::with_pipeline_cache`].
    #[must_use]
    pub fn with_pipeline_cache(&self, cache: &wgpu::PipelineCache) -> Self {
        Self(self.0.with_pipeline_cache(cache))
    }

    /// The embedded layer on this device.
    pub fn context(&self) -> &Context {
        self.0.context()
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        self.0.device()
    }

    /// Its queue.
    pub fn queue(&self) -> &wgpu::Queue {
        self.0.queue()
    }

    /// As [`Gpu::upload`](super::Gpu::upload), waiting for the chunks of a large upload.
    pub fn upload<T: Element>(&self, values: &[T]) -> Result<Slice<T>> {
        block_on(self.0.upload_paced(values))
    }

    /// As [`Gpu::allocate`](super::Gpu::allocate).
    pub fn allocate<T: Element>(&self, len: u64) -> Result<Slice<T>> {
        self.0.allocate(len)
    }

    /// As [`Gpu::reduce_stream`](super::Gpu::reduce_stream).
    pub fn reduce_stream<T, O>(&self, reduce: &Reduce<T, O>) -> Result<ReduceStream<T, O>> {
        self.0.reduce_stream(reduce).map(ReduceStream)
    }

    /// As [`Gpu::reduce_stream_at`](super::Gpu::reduce_stream_at).
    pub fn reduce_stream_at<T, O>(&self, reduce: &Reduce<T, O>, start: u64) -> Result<ReduceStream<T, O>> {
        self.0.reduce_stream_at(reduce, start).map(ReduceStream)
    }

    /// As [`Gpu::scan_stream`](super::Gpu::scan_stream).
    pub fn scan_stream<T, O>(&self, scan: &Scan<T, O>) -> Result<ScanStream<T, O>> {
        self.0.scan_stream(scan).map(ScanStream)
    }

    /// As [`Gpu::bin_stream`](super::Gpu::bin_stream).
    pub fn bin_stream<T: Element, K: Integer, O: Operator<T>>(
        &self,
        op: O,
        bins: u32,
    ) -> Result<BinStream<(T, K), O::Output>> {
        self.0.bin_stream(op, bins).map(BinStream)
    }

    /// As [`Gpu::histogram_stream`](super::Gpu::histogram_stream).
    pub fn histogram_stream<T: Element>(&self, edges: &Edges) -> Result<BinStream<T, u64>> {
        self.0.histogram_stream(edges).map(BinStream)
    }

    /// As [`Gpu::weighted_histogram_stream`](super::Gpu::weighted_histogram_stream).
    pub fn weighted_histogram_stream<T: Element, W: Element, O: Operator<W>>(
        &self,
        op: O,
        edges: &Edges,
    ) -> Result<BinStream<(T, W), O::Output>> {
        self.0.weighted_histogram_stream(op, edges).map(BinStream)
    }

    /// As [`Gpu::quantile_stream`](super::Gpu::quantile_stream).
    pub fn quantile_stream<T: Number, M: Method<T>>(
        &self,
        method: M,
        fractions: &[f64],
    ) -> Result<QuantileStream<T, M::Output>> {
        self.0.quantile_stream(method, fractions).map(QuantileStream)
    }

    waiting! { "Gpu";
        fn run[](&Self, plan: &Plan) -> ();
        fn tune[](&Self) -> Tuning;
        fn read[T: Element + Pod](&Self, slice: impl Into<Slice<T>>) -> Vec<T>;
        fn reduce[T: Item, O: Operator<T>](&Self, op: O, input: impl HostInput<T>) -> O::Output;
        fn reduce_checked[T: Item, O: Twin<T>](&Self, op: O, input: impl HostInput<T>, tolerance: Tolerance) -> (O::Output, Verdict);
        fn scan[T: Item, O: Operator<T>](&Self, op: O, input: impl HostInput<T>) -> Vec<O::Output>;
        fn scan_exclusive[T: Item, O: Operator<T>](&Self, op: O, input: impl HostInput<T>) -> Vec<O::Output>;
        fn select[T: Element + Pod](&Self, keep: Wgsl, input: impl HostInput<T>) -> Vec<T>;
        fn select_flagged[T: Element + Pod, F: Element](&Self, input: impl HostInput<(T, F)>) -> Vec<T>;
        fn reduce_axis[T: Item, O: Operator<T>](&Self, op: O, input: impl HostInput<T>, axis: &Axis) -> Vec<O::Output>;
        fn scan_axis[T: Item, O: Operator<T>](&Self, op: O, input: impl HostInput<T>, axis: &Axis) -> Vec<O::Output>;
        fn scan_axis_exclusive[T: Item, O: Operator<T>](&Self, op: O, input: impl HostInput<T>, axis: &Axis) -> Vec<O::Output>;
        fn reduce_segments[T: Item, O: Operator<T>](&Self, op: O, input: impl HostInput<T>, offsets: &[u32]) -> Vec<O::Output>;
        fn reduce_row_segments[T: Item, O: Operator<T>](&Self, op: O, input: impl HostInput<T>, offsets: &[u32], width: u32) -> Vec<O::Output>;
        fn scan_segments[T: Item, O: Operator<T>](&Self, op: O, input: impl HostInput<T>, offsets: &[u32]) -> Vec<O::Output>;
        fn scan_segments_exclusive[T: Item, O: Operator<T>](&Self, op: O, input: impl HostInput<T>, offsets: &[u32]) -> Vec<O::Output>;
        fn reduce_runs[T: Item, K: Element + Pod, O: Operator<T>](&Self, op: O, input: impl HostInput<T>, keys: &[K]) -> Runs<K, O::Output>;
        fn reduce_groups[T: Item, K: Number + Pod, O: Operator<T>](&Self, op: O, input: impl HostInput<T>, keys: &[K]) -> Groups<K, O::Output>;
        fn reduce_bins[T: Item, K: Integer, O: Operator<T>](&Self, op: O, input: impl HostInput<T>, keys: &[K], bins: u32) -> Binned<O::Output>;
        fn reduce_bins_by[T: Item, O: Operator<T>](&Self, key: Wgsl, op: O, input: impl HostInput<T>, bins: u32) -> Binned<O::Output>;
        fn histogram[T: Element](&Self, values: &[T], edges: &Edges) -> Binned<u64>;
        fn weighted_histogram[T: Element, W: Element, O: Operator<W>](&Self, op: O, values: &[T], weights: &[W], edges: &Edges) -> Binned<O::Output>;
        fn sort[K: Number + Pod](&Self, keys: &[K], order: Order) -> Vec<K>;
        fn argsort[K: Number](&Self, keys: &[K], order: Order) -> Vec<u32>;
        fn sort_pairs[K: Number + Pod, V: Element + Pod](&Self, keys: &[K], values: &[V], order: Order) -> (Vec<K>, Vec<V>);
        fn quantiles[T: Number, M: Method<T>](&Self, method: M, values: &[T], fractions: &[f64]) -> Vec<M::Output>;
        fn quantiles_axis[T: Number, M: Method<T>](&Self, method: M, values: &[T], axis: &Axis, fractions: &[f64]) -> Vec<M::Output>;
        fn top[T: Number](&Self, extreme: Extreme, values: &[T], k: u32) -> Ranked<T::Wide>;
        fn top_axis[T: Number](&Self, extreme: Extreme, values: &[T], axis: &Axis, k: u32) -> Ranked<T::Wide>;
        fn verify[](&Self, suite: &Suite, progress: impl FnMut(&Outcome)) -> Report;
    }
}

/// The blocking twin of [`ReduceStream`](super::ReduceStream).
#[derive(Debug)]
pub struct ReduceStream<T, O>(super::ReduceStream<T, O>);

impl<T: Item, O> ReduceStream<T, O> {
    waiting! { "ReduceStream";
        fn feed[](&mut Self, input: impl HostInput<T>) -> ();
        fn feed_buffer[](&mut Self, input: impl Into<Input<T>>) -> ();
        fn state[](&mut Self) -> StreamState;
        fn merge[](&mut Self, state: &StreamState) -> ();
    }

    /// Waits for [`ReduceStream::finish`](super::ReduceStream::finish).
    pub fn finish(self) -> Result<O>
    where
        O: Pod,
    {
        block_on(self.0.finish())
    }
}

#[cfg(feature = "dynamic")]
impl ReduceStream<crate::dynamic::Untyped, crate::dynamic::Untyped> {
    waiting! { "ReduceStream";
        fn finish_bytes[](Self) -> Vec<u8>;
    }
}

/// The blocking twin of [`ScanStream`](super::ScanStream).
#[derive(Debug)]
pub struct ScanStream<T, O>(pub(super) super::ScanStream<T, O>);

impl<T: Item, O: Pod> ScanStream<T, O> {
    waiting! { "ScanStream";
        fn feed[](&mut Self, input: impl HostInput<T>) -> Vec<O>;
        fn finish[](Self) -> Vec<O>;
    }
}

/// The blocking twin of [`BinStream`](super::BinStream).
#[derive(Debug)]
pub struct BinStream<I, O>(pub(super) super::BinStream<I, O>);

impl<I: Item, O: Element + Pod> BinStream<I, O> {
    waiting! { "BinStream";
        fn feed[](&mut Self, input: impl HostInput<I>) -> ();
        fn finish[](Self) -> Binned<O>;
    }
}

/// The blocking twin of [`QuantileStream`](super::QuantileStream).
#[derive(Debug)]
pub struct QuantileStream<T, O>(pub(super) super::QuantileStream<T, O>);

impl<T: Item, O: Pod> QuantileStream<T, O> {
    waiting! { "QuantileStream";
        fn feed[](&mut Self, values: impl HostInput<T>) -> ();
        fn end_pass[](&mut Self) -> Option<Vec<O>>;
    }
}
