//! The histograms.

use super::bins::{Bins, counts_left_out};
#[cfg(feature = "dynamic")]
use super::runtime::dynamic::{self, Op, Untyped, Values, layout_of};
use super::runtime::{Builder, Context, Gpu, Input, Operation, Plan, RawSlice, Slice, host_calls, operation};
use crate::op::Operator;
use crate::plan::{Binner, Choices, Keying, Spec};
use crate::types::{Bytes, ErasedInput as _, Layout, channels_of, check_one_each};
use crate::{Binned, Edges, Element, Result, Scalar};
use bytemuck::Pod;

operation! {
    /// A compiled count of the values in each bin between some [`Edges`], in one read of the input.
    ///
    /// `T` is a number, or an array of up to four, such as a texel. Each channel then has bins of its own, and the
    /// output holds all of the first channel's first. NaN and values outside the edges are left out.
    ///
    /// ```
    /// use wgpu_reduce::{Edges, blocking::Gpu};
    ///
    /// let gpu = Gpu::open()?;
    /// let (points, counts) = (gpu.upload(&[[0.1f32, 0.9], [0.5, 1.0], [0.2, 3.0]])?, gpu.allocate(4)?);
    /// let histogram = gpu.context().histogram::<[f32; 2]>().compile_lazily()?;
    /// gpu.run(&histogram.bind(&points, &Edges::even(2, 0.0, 1.0)?, &counts)?)?;
    /// assert_eq!(gpu.read(&counts)?, [2, 1, 0, 2]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    plain Histogram<T>: Binner { left_out: RawSlice }
}

operation! {
    /// As [`Histogram`], but each bin gives the reduce of its values' weights `W`, as a bin of
    /// [`ReduceBins`](super::ReduceBins) would. For float weights the fastest sum is the exact one.
    ///
    /// ```
    /// use wgpu_reduce::{Edges, blocking::Gpu, op::{Exact, Sum}};
    ///
    /// let gpu = Gpu::open()?;
    /// let (ages, weights, sums) = (gpu.upload(&[3u8, 70, 17])?, gpu.upload(&[0.5f32, 2.0, 0.25])?, gpu.allocate(2)?);
    /// let histogram = gpu.context().weighted_histogram::<u8, f32, _>(Exact(Sum)).compile_lazily()?;
    /// gpu.run(&histogram.bind(&ages, &weights, &Edges::new(&[0.0, 18.0, 120.0])?, &sums)?)?;
    /// assert_eq!(gpu.read(&sums)?, [0.75, 2.0]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    WeightedHistogram<T, W, O>: Binner { left_out: RawSlice }
}

impl Context {
    /// Begins a histogram. See [`Histogram`] for an example.
    pub fn histogram<T: Element>(&self) -> Builder<Histogram<T>> {
        self.between_edges(channels_of::<T>(), Spec::tallying::<T>(), false)
    }

    /// Begins a histogram of weights. See [`WeightedHistogram`] for an example.
    pub fn weighted_histogram<T: Element, W: Element, O: Operator<W>>(
        &self,
        op: O,
    ) -> Builder<WeightedHistogram<T, W, O::Output>> {
        self.between_edges(channels_of::<T>(), Spec::of(&op), true)
    }

    /// `spec` is over the weights, or else over the values.
    pub(super) fn between_edges<P: Operation>(
        &self,
        channels: Result<(Scalar, u32)>,
        spec: Result<Spec>,
        is_weighted: bool,
    ) -> Builder<P> {
        let mut choices = Choices::default();
        let spec = spec.and_then(|spec| {
            let (scalar, channels) = channels?;
            choices.keying = Keying::Edges { channels, weight: is_weighted.then(|| spec.inputs[0]) };
            Ok(Spec { inputs: vec![Layout { size: scalar.size() as u32 * channels, scalar }], ..spec })
        });
        Builder::new(self, spec, choices)
    }
}

impl<T> Histogram<T> {
    counts_left_out!();

    /// Plans the count of `input`'s values into `counts`. Each channel that is left out counts as an element.
    pub fn bind(&self, input: impl Into<Input<T>>, edges: &Edges, counts: impl Into<Slice<u32>>) -> Result<Plan> {
        let bins = Bins { input: input.into().raw, side: None, bins: edges.bins(), edges: Some(edges) };
        self.compiled.bind_bins(&bins, &counts.into().raw, self.left_out.as_ref())
    }
}

impl<T, W, O> WeightedHistogram<T, W, O> {
    counts_left_out!();

    /// Plans the reduce of `weights`, one for each element of `input`, into `output`.
    pub fn bind(
        &self,
        input: impl Into<Input<T>>,
        weights: impl Into<Slice<W>>,
        edges: &Edges,
        output: impl Into<Slice<O>>,
    ) -> Result<Plan> {
        let bins =
            Bins { input: input.into().raw, side: Some(weights.into().raw), bins: edges.bins(), edges: Some(edges) };
        self.compiled.bind_bins(&bins, &output.into().raw, self.left_out.as_ref())
    }
}

impl<T, W, O> Builder<WeightedHistogram<T, W, O>> {
    async fn run<R: Pod>(self, gpu: &Gpu, values: Bytes<'_>, weights: Bytes<'_>, edges: &Edges) -> Result<Binned<R>> {
        check_one_each("weights", weights.len()? as usize, values.len()?)?;
        let histogram = self.compile_for_host(values.len()?)?;
        let (values, weights) = (gpu.upload_input::<T>(&values).await?, gpu.upload_range::<W>(&weights, 0).await?);
        let bins = Bins { input: values.raw, side: Some(weights.raw), bins: edges.bins(), edges: Some(edges) };
        bins.run(gpu, &histogram.compiled).await
    }
}

host_calls! { Gpu;
    /// Counts the values in each bin, however many. See [`Histogram`].
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Edges, Gpu};
    /// # let gpu = Gpu::open().await?;
    /// assert_eq!(gpu.histogram(&[0.1f32, 0.5, 1.0], &Edges::even(2, 0.0, 1.0)?).await?.results, [1, 2]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn histogram[T: Element](&self, values: &[T], edges: &Edges) -> Result<Binned<u64>> {
        let mut stream = self.histogram_stream::<T>(edges)?;
        stream.feed(values).await?;
        stream.finish().await
    }

    /// Reduces the weights of the values in each bin. They must fit one buffer; for more there is
    /// [`weighted_histogram_stream`](Self::weighted_histogram_stream).
    pub async fn weighted_histogram[T: Element, W: Element, O: Operator<W>](
        &self, op: O, values: &[T], weights: &[W], edges: &Edges,
    ) -> Result<Binned<O::Output>> {
        let histogram = self.context().weighted_histogram::<T, W, O>(op);
        histogram.run(self, (&values).erased()?, (&weights).erased()?, edges).await
    }
}

#[cfg(feature = "dynamic")]
impl dynamic::Context {
    /// As [`Context::histogram`].
    pub fn histogram(&self, element: Scalar) -> Builder<Histogram<Untyped>> {
        self.0.between_edges(Ok((element, 1)), dynamic::tallying(element), false)
    }

    /// As [`Context::weighted_histogram`].
    pub fn weighted_histogram(
        &self,
        element: Scalar,
        weight: Scalar,
        op: impl Into<Op>,
    ) -> Builder<WeightedHistogram<Untyped, Untyped, Untyped>> {
        self.0.between_edges(
            layout_of(element).map(|_| (element, 1)),
            dynamic::unzipped_spec_of(weight, op.into()),
            true,
        )
    }
}

host_calls! { dynamic::Gpu;
    pub async fn histogram[](&self, values: Values<'_>, edges: &Edges) -> Result<Binned<u64>> {
        let mut stream = self.histogram_stream(values.scalar(), edges)?;
        stream.feed(values).await?;
        stream.finish().await
    }

    pub async fn weighted_histogram[](
        &self, op: impl Into<Op>, values: Values<'_>, weights: Values<'_>, edges: &Edges,
    ) -> Result<Binned<u8>> {
        let histogram = self.context().weighted_histogram(values.scalar(), weights.scalar(), op);
        histogram.run(&self.0, values.bytes(1)?, weights.bytes(1)?, edges).await
    }
}
