//! Bins that are fed host data in portions.

use super::bins::Bins;
use super::histogram::Histogram;
#[cfg(feature = "dynamic")]
use super::runtime::dynamic::{self, Op, Scalar, Untyped};
use super::runtime::{Builder, Compiled, Feeder, Gpu, Plan, RawInput, Slice, host_calls, stream};
use crate::op::{Count, Integer, Operator};
use crate::plan::{Binner, Spec};
use crate::types::{Layout, channels_of};
use crate::{Binned, Edges, Element, Error, HostInput, Item, Result};
use bytemuck::Pod;
use std::marker::PhantomData;

stream! {
    /// A reduce by bin, or a histogram, that is fed host data in portions of any size. Its memory grows with the bins and
    /// not with the elements, and its counts have 64 bits.
    ///
    /// Its operator must be [`exact`](crate::op::Wgsl::exact), and must not read an element's index. After a call that the
    /// device failed or whose future was dropped, it refuses all others.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, op::{Exact, Sum}};
    ///
    /// let mut sums = Gpu::open()?.bin_stream::<f32, u32, _>(Exact(Sum), 2)?;
    /// sums.feed((&[1e8, 5.0, 1.0], &[0, 1, 0]))?;
    /// sums.feed((&[-1e8, 1.0], &[0, 0]))?;
    /// assert_eq!(sums.finish()?.results, [2.0, 5.0]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    BinStream<I, O>: RawBinStream
}

impl Gpu {
    fn open_bins<P, I, O>(&self, builder: Builder<P>, bins: u32, edges: Option<&Edges>) -> Result<BinStream<I, O>> {
        let mut raw = builder.raw.for_host(u64::MAX);
        raw.choices.streams = true;
        Ok(BinStream { raw: RawBinStream::new(self, &raw.compile()?, bins, edges)?, types: PhantomData })
    }
}

host_calls! { Gpu;
    /// Opens a [`BinStream`] that is fed elements and their keys.
    pub fn bin_stream[T: Element, K: Integer, O: Operator<T>](
        &self, op: O, bins: u32,
    ) -> Result<BinStream<(T, K), O::Output>> {
        self.open_bins(self.context().reduce_bins::<T, K, O>(op), bins, None)
    }

    /// Opens a [`BinStream`] that counts the values in each bin.
    pub fn histogram_stream[T: Element](&self, edges: &Edges) -> Result<BinStream<T, u64>> {
        let builder: Builder<Histogram<T>> =
            self.context().between_edges(channels_of::<T>(), Spec::of::<T, _>(&Count), false);
        self.open_bins(builder, edges.bins(), Some(edges))
    }

    /// Opens a [`BinStream`] that is fed values and their weights.
    pub fn weighted_histogram_stream[T: Element, W: Element, O: Operator<W>](
        &self, op: O, edges: &Edges,
    ) -> Result<BinStream<(T, W), O::Output>> {
        self.open_bins(self.context().weighted_histogram::<T, W, O>(op), edges.bins(), Some(edges))
    }
}

host_calls! { dynamic::Gpu;
    /// It is fed elements [zipped](crate::dynamic::Values::zip) with keys.
    pub fn bin_stream[](
        &self, element: Scalar, key: Scalar, op: impl Into<Op>, bins: u32,
    ) -> Result<BinStream<Untyped, u8>> {
        let spec = dynamic::unzipped_spec_of(element, op.into());
        self.0.open_bins(self.context().bins_of(key, spec), bins, None)
    }

    pub fn histogram_stream[](&self, element: Scalar, edges: &Edges) -> Result<BinStream<Untyped, u64>> {
        let counts = dynamic::spec_of(element, crate::dynamic::Kind::Count.into());
        let histogram: Builder<Histogram<Untyped>> = self.0.context().between_edges(Ok((element, 1)), counts, false);
        self.0.open_bins(histogram, edges.bins(), Some(edges))
    }

    pub fn weighted_histogram_stream[](
        &self, element: Scalar, weight: Scalar, op: impl Into<Op>, edges: &Edges,
    ) -> Result<BinStream<Untyped, u8>> {
        self.0.open_bins(self.context().weighted_histogram(element, weight, op), edges.bins(), Some(edges))
    }
}

host_calls! { impl[I: Item, O: Element + Pod] BinStream<I, O>;
    /// Adds the elements of `input`. It returns while the device is still at work on them.
    pub async fn feed[](&mut self, input: impl HostInput<I>) -> Result<()> {
        self.raw.feed(&mut self.raw.feeder.ranges(input.erased()?)?).await
    }

    /// The result of each bin.
    pub async fn finish[](self) -> Result<Binned<O>> {
        self.raw.finish().await
    }
}

struct RawBinStream {
    feeder: Feeder<Binner>,
    bins: u32,
    all_bins: u64,
    edges: Option<Edges>,
    /// The count of what was left out, and the accumulators.
    cells: Slice<u32>,
    has_begun: bool,
}

impl RawBinStream {
    fn new(gpu: &Gpu, compiled: &Compiled<Binner>, bins: u32, edges: Option<&Edges>) -> Result<Self> {
        let binner = &compiled.program;
        let (all_bins, most) = (binner.all_bins(bins)?, binner.most_held(&gpu.context().platform().limits));
        if all_bins > most {
            return Err(Error::Unsupported(format!(
                "a stream of `{}` holds up to {most} bins on this device; use fewer than these {all_bins}",
                binner.linked.op.name
            )));
        }
        // A sort takes a word for each channel.
        let feeder = Feeder::new(gpu, compiled, 0, 4 * binner.keying.channels())?.beside(binner.keying.side());
        let cells = gpu.allocate(binner.cell_words(all_bins))?;
        Ok(Self { feeder, bins, all_bins, edges: edges.cloned(), cells, has_begun: false })
    }

    async fn feed(&mut self, fresh: &mut [&[u8]]) -> Result<()> {
        self.feeder.begin()?;
        while let Some(chunk) = self.feeder.take(fresh, self.feeder.chunk)? {
            let plan = self.plan(chunk, None)?;
            self.feeder.submitter.enqueue(&plan).await?;
        }
        self.feeder.end();
        Ok(())
    }

    async fn finish<R: Pod>(mut self) -> Result<Binned<R>> {
        self.feeder.begin()?;
        let output = self.feeder.submitter.gpu.output(self.feeder.compiled.output, self.all_bins)?;
        let rest = self.feeder.take_rest(&mut [])?;
        let plan = self.plan(rest, Some(&output.slice))?;
        let results = self.feeder.submitter.collect(Some(&plan), Some(&output.region()?)).await?;
        let left_out = self.feeder.submitter.gpu.read(Slice::<u64>::new(self.cells.buffer()).len(1)).await?;
        Ok(Binned { results, left_out: left_out[0] })
    }

    fn plan(&mut self, mut input: RawInput, output: Option<&Slice<u32>>) -> Result<Plan> {
        let side = match &mut input {
            RawInput::Slices(slices) if slices.len() == 2 => slices.pop(),
            _ => None,
        };
        let (bins, all_bins) = (Bins { input, side, bins: self.bins, edges: self.edges.as_ref() }, self.all_bins);
        let (has_begun, compiled) = (std::mem::replace(&mut self.has_begun, true), &self.feeder.compiled);
        compiled.bind(|binder, binner| {
            let (keyed, cells) = (bins.checked(binder, binner)?, binder.view("bins", &self.cells.raw, Layout::WORD)?);
            if !has_begun {
                binner.reset(&mut binder.planner, cells, all_bins)?;
            }
            binner.add(&mut binder.planner, &keyed, cells)?;
            let Some(output) = output else { return Ok(()) };
            let output = binder.output("output", &output.raw, compiled.output, all_bins, "one for each bin")?;
            binner.finish(&mut binder.planner, cells, 0, output)
        })
    }
}
