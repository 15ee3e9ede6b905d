//! A scan over host data that arrives in portions.

#[cfg(feature = "dynamic")]
use super::runtime::dynamic::{self, Untyped};
use super::runtime::{Feeder, Gpu, Plan, RawInput, Region, Slice, host_calls, stream};
use super::scan::{Scan, initial_source};
use super::wgpu;
use crate::plan::{Carry, Scanner};
use crate::{Error, HostInput, Item, Result};
use bytemuck::Pod;
use std::marker::PhantomData;

stream! {
    /// A scan that is fed host data in portions of any size, in constant memory. Its results have the same bits
    /// however the input was cut. They come a chunk at a time, so they lag the input until `finish`.
    ///
    /// After a call that the device failed or whose future was dropped, it refuses all others, since it may have
    /// lost elements.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, op::Sum};
    ///
    /// let gpu = Gpu::open()?;
    /// let mut stream = gpu.scan_stream(&gpu.context().scan::<u32, _>(Sum).compile_lazily()?)?;
    /// let mut sums = stream.feed(&[3, 1])?;
    /// sums.extend(stream.feed(&[7])?);
    /// sums.extend(stream.finish()?);
    /// assert_eq!(sums, [3, 4, 11]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    ScanStream<T, O>: RawStream
}

impl<T, O> Scan<T, O> {
    /// `R` is the results' type, or bytes.
    pub(super) fn open_stream<R>(&self, gpu: &Gpu) -> Result<ScanStream<T, R>> {
        let compiled = self.compiled.for_stream()?;
        let scanner = &compiled.program;
        if scanner.in_place || self.total.is_some() {
            return Err(Error::Invalid(
                "a stream returns its results to the host; leave out `in_place` and `total`".into(),
            ));
        }
        let acc_words = scanner.linked.op.acc_words;
        let mut feeder =
            Feeder::new(gpu, &compiled, Carry::words(Carry::STREAM_LEVELS, acc_words), self.compiled.output.size)?;
        feeder.chunk = feeder.chunk.min(scanner.largest_window());
        let carry = Carry::new(0, acc_words, feeder.chunk);
        Ok(ScanStream {
            raw: RawStream { feeder, carry, initial: self.initial.clone(), index: 0, output: None },
            types: PhantomData,
        })
    }
}

host_calls! { Gpu;
    /// Opens a [`ScanStream`] of `scan`, which may have an initial value.
    pub fn scan_stream[T, O](&self, scan: &Scan<T, O>) -> Result<ScanStream<T, O>> {
        scan.open_stream(self)
    }
}

host_calls! { dynamic::Gpu;
    pub fn scan_stream[](&self, scan: &Scan<Untyped, Untyped>) -> Result<ScanStream<Untyped, u8>> {
        scan.open_stream(&self.0)
    }
}

host_calls! { impl[T: Item, O: Pod] ScanStream<T, O>;
    /// Adds the elements of `input`, and returns the results that are ready.
    pub async fn feed[](&mut self, input: impl HostInput<T>) -> Result<Vec<O>> {
        self.raw.feed(&mut self.raw.feeder.ranges(input.erased()?)?).await
    }

    /// The remaining results.
    pub async fn finish[](self) -> Result<Vec<O>> {
        self.raw.finish().await
    }
}

struct RawStream {
    feeder: Feeder<Scanner>,
    carry: Carry,
    initial: Option<RawInput>,
    index: u64,
    output: Option<wgpu::Buffer>,
}

impl RawStream {
    async fn feed<O: Pod>(&mut self, fresh: &mut [&[u8]]) -> Result<Vec<O>> {
        self.feeder.begin()?;
        let (mut results, mut previous) = (Vec::new(), None);
        // The host uploads one chunk and unpacks another while the device works on the one between.
        while let Some(input) = self.feeder.take(fresh, self.feeder.chunk)? {
            let (plan, region) = self.plan(&input, self.feeder.chunk)?;
            if let Some(download) = previous.replace(self.feeder.submitter.download(Some(&plan), Some(region))?) {
                results.append(&mut download.wait(&self.feeder.submitter.gpu).await?);
            }
        }
        if let Some(download) = previous {
            results.append(&mut download.wait(&self.feeder.submitter.gpu).await?);
        }
        self.feeder.end();
        Ok(results)
    }

    async fn finish<O: Pod>(mut self) -> Result<Vec<O>> {
        self.feeder.begin()?;
        let (len, input) = (self.feeder.pending(), self.feeder.take_rest(&mut [])?);
        let (plan, region) = self.plan(&input, len)?;
        self.feeder.submitter.collect(Some(&plan), Some(&region)).await
    }

    /// Plans the next chunk, and says where its results will be.
    fn plan(&mut self, input: &RawInput, len: u64) -> Result<(Plan, Region)> {
        let layout = self.feeder.compiled.output;
        // The first chunk is the longest.
        let buffer = self
            .output
            .take()
            .map_or_else(|| self.feeder.submitter.gpu.create("results", len * u64::from(layout.size)), Ok)?;
        let output = Slice::<u32>::new(self.output.insert(buffer)).len(len).raw;
        let is_alone = self.index == 0 && len < self.feeder.chunk;
        let plan = self.feeder.plan(Some(input), |binder, scanner, source| {
            let initial = self.initial.take().map(|initial| initial_source(binder, scanner, &initial)).transpose()?;
            scanner.begin(&mut binder.planner, &mut self.carry, initial.as_ref())?;
            let view = binder.output("output", &output, layout, len, "")?;
            source.filter(|_| len > 0).map_or(Ok(()), |mut source| {
                source.index = self.index;
                scanner.plan_window(&mut binder.planner, &mut self.carry, &source, view, is_alone)
            })
        })?;
        self.index += len;
        Ok((plan, Region::new(&output, layout)?))
    }
}
