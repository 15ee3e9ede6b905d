//! Quantiles of host data that is read several times.

use super::quantiles::Quantiles;
#[cfg(feature = "dynamic")]
use super::runtime::dynamic::{self, Scalar, Untyped};
use super::runtime::{Builder, Feeder, Gpu, Plan, RawInput, Slice, host_calls, stream};
use crate::numeric::fingerprint::Fingerprint;
use crate::op::Number;
use crate::plan::{Quantiler, check_length};
use crate::quantile::{Method, check_fractions};
use crate::{Error, HostInput, Item, Result};
use bytemuck::Pod;
use std::marker::PhantomData;

stream! {
    /// Exact quantiles in constant memory, of fewer than 2³² - 1 elements that can be fed more than once: at most once for
    /// each byte of their wide type. A pass may bring them in any order, and is an error if it brings others.
    ///
    /// After a call that failed or whose future was dropped, and after its results, it refuses all others.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, quantile::Linear};
    ///
    /// let mut stream = Gpu::open()?.quantile_stream::<f32, _>(Linear, &[0.5])?;
    /// let median = loop {
    ///     stream.feed(&[4.0, 1.0, 9.0])?;
    ///     stream.feed(&[2.0])?;
    ///     if let Some(results) = stream.end_pass()? {
    ///         break results[0];
    ///     }
    /// };
    /// assert_eq!(median, 3.0);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    QuantileStream<T, O>: RawQuantileStream
}

impl<T, O> Builder<Quantiles<T, O>> {
    /// `R` is the results' type, or bytes.
    pub(super) fn open_stream<R>(self, gpu: &Gpu, fractions: &[f64]) -> Result<QuantileStream<T, R>> {
        check_fractions(fractions)?;
        let compiled = self.compile_lazily()?.compiled;
        let feeder = Feeder::new(gpu, &compiled, compiled.program.stream_words(fractions.len()), 1)?;
        let raw =
            RawQuantileStream { feeder, fractions: fractions.to_vec(), round: 0, pass: Pass::default(), first: None };
        Ok(QuantileStream { raw, types: PhantomData })
    }
}

host_calls! { Gpu;
    /// Opens a [`QuantileStream`] for the quantile at each of `fractions`.
    pub fn quantile_stream[T: Number, M: Method<T>](
        &self, method: M, fractions: &[f64],
    ) -> Result<QuantileStream<T, M::Output>> {
        self.context().quantiles(method).open_stream(self, fractions)
    }
}

host_calls! { dynamic::Gpu;
    pub fn quantile_stream[](
        &self, element: Scalar, method: dynamic::Method, fractions: &[f64],
    ) -> Result<QuantileStream<Untyped, u8>> {
        self.context().quantiles(element, method).open_stream(&self.0, fractions)
    }
}

host_calls! { impl[T: Item, O: Pod] QuantileStream<T, O>;
    /// Adds `values` to this pass. It returns while the device is still at work on them.
    pub async fn feed[](&mut self, values: impl HostInput<T>) -> Result<()> {
        self.raw.feed(&mut self.raw.feeder.ranges(values.erased()?)?).await
    }

    /// The quantiles, or `None` if the elements must be fed again.
    pub async fn end_pass[](&mut self) -> Result<Option<Vec<O>>> {
        self.raw.end_pass().await
    }
}

struct RawQuantileStream {
    feeder: Feeder<Quantiler>,
    fractions: Vec<f64>,
    round: u32,
    pass: Pass,
    first: Option<Pass>,
}

/// What one pass was fed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Pass {
    count: u64,
    fingerprint: Fingerprint,
}

impl RawQuantileStream {
    fn begin(&mut self) -> Result<()> {
        if self.round == self.feeder.compiled.program.stream_rounds() {
            return Err(Error::Invalid("this stream has given its quantiles; start a new one".into()));
        }
        self.feeder.begin()
    }

    async fn feed(&mut self, fresh: &mut [&[u8]]) -> Result<()> {
        self.begin()?;
        self.pass.count += self.feeder.elements_in(fresh);
        self.pass.fingerprint.add(fresh[0], self.feeder.compiled.spec.inputs[0].size as usize);
        check_length(self.pass.count)?;
        while let Some(chunk) = self.feeder.take(fresh, self.feeder.chunk)? {
            let plan = self.plan(&chunk, None)?;
            self.feeder.submitter.enqueue(&plan).await?;
        }
        self.feeder.end();
        Ok(())
    }

    async fn end_pass<R: Pod>(&mut self) -> Result<Option<Vec<R>>> {
        self.begin()?;
        let (pass, compiled) = (std::mem::take(&mut self.pass), self.feeder.compiled.clone());
        if let Some(first) = self.first.replace(pass).filter(|&first| first != pass) {
            let how = match (pass.count, first.count) {
                (now, then) if now == then => "other values than the first".into(),
                (now, then) => format!("{now} elements and the first had {then}"),
            };
            return Err(Error::Invalid(format!("this pass had {how}; feed the same each time")));
        }
        compiled.program.check_length(pass.count)?;
        let output = self.feeder.submitter.gpu.output(compiled.output, self.fractions.len() as u64)?;
        let rest = self.feeder.take_rest(&mut [])?;
        let plan = self.plan(&rest, Some(&output.slice))?;
        let results = self.feeder.submitter.collect(Some(&plan), Some(&output.region()?)).await?;
        self.round += 1;
        self.feeder.end();
        Ok((self.round == compiled.program.stream_rounds()).then_some(results))
    }

    fn plan(&mut self, chunk: &RawInput, output: Option<&Slice<u32>>) -> Result<Plan> {
        let (fractions, round, result) = (&self.fractions, self.round, self.feeder.compiled.output);
        self.feeder.plan(Some(chunk), |binder, quantiler, source| {
            let output = output
                .map(|slice| binder.output("output", &slice.raw, result, fractions.len() as u64, ""))
                .transpose()?;
            source
                .iter()
                .try_for_each(|source| quantiler.plan_chunk(&mut binder.planner, source, (fractions, round), output))
        })
    }
}
