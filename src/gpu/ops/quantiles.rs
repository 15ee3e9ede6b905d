//! The quantiles.

#[cfg(feature = "dynamic")]
use super::runtime::dynamic::{self, Scalar, Untyped, Values};
use super::runtime::{
    Axis, Binder, Builder, Context, Gpu, Input, Plan, RawInput, RawSlice, Slice, host_calls, operation,
};
use crate::op::Number;
use crate::plan::{Choices, Quantiler, Spec, View};
use crate::quantile::{Method, check_fractions};
use crate::types::{Bytes, ErasedInput as _, Layout, check_offsets};
use crate::{HostInput, Item, Result};
use bytemuck::Pod;

operation! {
    /// Compiled exact quantiles, by one of the [methods](crate::quantile). They have the same bits on every device.
    ///
    /// They read the input about twice, and at most once for each byte of an element, with no readback between. Four
    /// that interpolate, or eight that do not, share their reads. Dozens, and those of segments, are read off a sorted copy.
    ///
    /// ```
    /// use wgpu_reduce::{Axis, blocking::Gpu, quantile::Linear};
    ///
    /// let gpu = Gpu::open()?;
    /// let (values, results) = (gpu.upload(&[4.0f32, 1.0, 9.0, 2.0])?, gpu.allocate(2)?);
    /// let quantiles = gpu.context().quantiles::<f32, _>(Linear).compile_lazily()?;
    /// gpu.run(&quantiles.bind(&values, &[0.5, 1.0], &results)?)?;
    /// assert_eq!(gpu.read(&results)?, [3.0, 9.0]);
    /// gpu.run(&quantiles.bind_axis(&values, &Axis::new(&[2, 2], 1), &[0.5], &results)?)?;
    /// assert_eq!(gpu.read(&results)?, [2.5, 5.5]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    plain Quantiles<T, O>: Quantiler {}
}

impl Context {
    /// Begins some quantiles. See [`Quantiles`] for an example.
    pub fn quantiles<T: Number, M: Method<T>>(&self, method: M) -> Builder<Quantiles<T, M::Output>> {
        let spec = Spec::tallying::<T>().and_then(|spec| Ok(Spec { output: Layout::of::<M::Output>()?, ..spec }));
        Builder::new(self, spec, Choices { rule: method.rule(), ..Choices::default() })
    }
}

impl<T, O> Quantiles<T, O> {
    /// Plans the quantile of `input` at each of `fractions`, from 0 to 1, into one element of `output`.
    pub fn bind(&self, input: impl Into<Input<T>>, fractions: &[f64], output: impl Into<Slice<O>>) -> Result<Plan> {
        self.bind_raw(&input.into().raw, None, fractions, &output.into().raw)
    }

    /// Plans the same for each line along `axis`. As in NumPy, `output` has every line's first quantile, then every
    /// line's second, and so on. It must fit one binding.
    pub fn bind_axis(
        &self,
        input: impl Into<Input<T>>,
        axis: &Axis,
        fractions: &[f64],
        output: impl Into<Slice<O>>,
    ) -> Result<Plan> {
        self.bind_raw(&input.into().raw, Some(axis), fractions, &output.into().raw)
    }

    /// Plans the same for each segment, with offsets as for [`ReduceSegments::bind`](super::ReduceSegments::bind) that fit
    /// one binding. So must the elements, at 4 bytes or more each. An empty segment gives NaN, or 0 if the results are integers.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, quantile::Linear};
    ///
    /// let gpu = Gpu::open()?;
    /// let (values, offsets, medians) = (gpu.upload(&[4.0f32, 1.0, 9.0, 2.0, 3.0])?, gpu.upload(&[0, 2, 5])?, gpu.allocate(2)?);
    /// let quantiles = gpu.context().quantiles::<f32, _>(Linear).compile_lazily()?;
    /// gpu.run(&quantiles.bind_segments(&values, &offsets, &[0.5], &medians)?)?;
    /// assert_eq!(gpu.read(&medians)?, [2.5, 3.0]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    pub fn bind_segments(
        &self,
        input: impl Into<Input<T>>,
        offsets: impl Into<Slice<u32>>,
        fractions: &[f64],
        output: impl Into<Slice<O>>,
    ) -> Result<Plan> {
        check_fractions(fractions)?;
        let (input, offsets, output) = (input.into().raw, offsets.into().raw, output.into().raw);
        self.compiled.bind(|binder, quantiler| {
            let source = binder.source(&input, &quantiler.radix.linked)?;
            let offsets = binder.offsets(&offsets, self.compiled.is_hosted)?;
            let output = self.output(binder, &output, offsets.segments.capacity, fractions)?;
            quantiler.plan_segments(&mut binder.planner, (&source, offsets), fractions, output)
        })
    }

    fn output(&self, binder: &mut Binder, slice: &RawSlice, lines: u64, fractions: &[f64]) -> Result<View> {
        let results = lines.saturating_mul(fractions.len() as u64);
        binder.output("output", slice, self.compiled.output, results, "one for each quantile of each line")
    }

    fn bind_raw(&self, input: &RawInput, axis: Option<&Axis>, fractions: &[f64], output: &RawSlice) -> Result<Plan> {
        check_fractions(fractions)?;
        self.compiled.bind(|binder, quantiler| {
            let shaped = binder.shaped(input, axis, &quantiler.radix.linked)?;
            let output = self.output(binder, output, shaped.array.counts()?.lines, fractions)?;
            quantiler.plan(&mut binder.planner, &shaped, fractions, output)
        })
    }
}

impl<T: Item, O> Builder<Quantiles<T, O>> {
    async fn run<R: Pod>(self, gpu: &Gpu, values: impl HostInput<T> + Copy, fractions: &[f64]) -> Result<Vec<R>> {
        let bytes = values.erased()?;
        let len = bytes.len()?;
        if gpu.buffer_size(bytes.layouts[0].size as usize, len).is_ok() {
            return self.run_along(gpu, bytes, &Axis::new(&[len], 0), fractions).await;
        }
        let mut stream = self.open_stream(gpu, fractions)?;
        loop {
            stream.feed(values).await?;
            if let Some(results) = stream.end_pass().await? {
                return Ok(results);
            }
        }
    }

    async fn run_along<R: Pod>(self, gpu: &Gpu, values: Bytes<'_>, axis: &Axis, fractions: &[f64]) -> Result<Vec<R>> {
        let (lines, quantiles) = (axis.counts_of(&values)?.lines, self.compile_lazily()?);
        let output = gpu.output(quantiles.compiled.output, lines.saturating_mul(fractions.len() as u64))?;
        let plan = quantiles.bind_axis(gpu.upload_input(&values).await?, axis, fractions, &output.slice)?;
        gpu.collect(Some(&plan), &output).await
    }

    async fn run_by_segment<R: Pod>(
        self,
        gpu: &Gpu,
        values: Bytes<'_>,
        offsets: &[u32],
        fractions: &[f64],
    ) -> Result<Vec<R>> {
        check_offsets(offsets, values.len()?)?;
        let quantiles = self.compile_for_host(values.len()?)?;
        quantiles.compiled.program.check_segments(values.len()?, &gpu.context().platform().limits)?;
        offsets.windows(2).try_for_each(|ends| quantiles.compiled.program.check_length((ends[1] - ends[0]).into()))?;
        let output =
            gpu.output(quantiles.compiled.output, (offsets.len() as u64 - 1).saturating_mul(fractions.len() as u64))?;
        let (input, offsets) = (gpu.upload_input(&values).await?, gpu.upload_paced(offsets).await?);
        gpu.collect(Some(&quantiles.bind_segments(input, offsets, fractions, &output.slice)?), &output).await
    }
}

host_calls! { Gpu;
    /// The quantile of `values` at each of `fractions`. More than one buffer holds are uploaded once for each round.
    /// See [`quantile`](crate::quantile) for the methods.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, quantile::Linear};
    /// # let gpu = Gpu::open().await?;
    /// assert_eq!(gpu.quantiles(Linear, &[4.0f32, 1.0, 9.0, 2.0], &[0.5, 1.0]).await?, [3.0, 9.0]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn quantiles[T: Number, M: Method<T>](
        &self, method: M, values: &[T], fractions: &[f64],
    ) -> Result<Vec<M::Output>> {
        self.context().quantiles(method).run(self, values, fractions).await
    }

    /// The same for each line along `axis`: every line's first quantile, then every line's second, and so on. The
    /// values must fit one buffer.
    pub async fn quantiles_axis[T: Number, M: Method<T>](
        &self, method: M, values: &[T], axis: &Axis, fractions: &[f64],
    ) -> Result<Vec<M::Output>> {
        self.context().quantiles::<T, M>(method).run_along(self, (&values).erased()?, axis, fractions).await
    }

    /// The same for each segment `offsets[i]..offsets[i + 1]`. See [`Quantiles::bind_segments`]. An empty one is an error
    /// if the results are integers.
    pub async fn quantiles_segments[T: Number, M: Method<T>](
        &self, method: M, values: &[T], offsets: &[u32], fractions: &[f64],
    ) -> Result<Vec<M::Output>> {
        self.context().quantiles::<T, M>(method).run_by_segment(self, (&values).erased()?, offsets, fractions).await
    }
}

#[cfg(feature = "dynamic")]
impl dynamic::Context {
    /// As [`Context::quantiles`]. They have the type that [`dynamic::Method::result`] gives.
    pub fn quantiles(&self, element: Scalar, method: dynamic::Method) -> Builder<Quantiles<Untyped, Untyped>> {
        let spec = dynamic::tallying(element)
            .map(|spec| Spec { output: Layout::of_scalars(&[method.result(element)]), ..spec });
        Builder::new(&self.0, spec, Choices { rule: method.0, ..Choices::default() })
    }
}

host_calls! { dynamic::Gpu;
    pub async fn quantiles[](&self, method: dynamic::Method, values: Values<'_>, fractions: &[f64]) -> Result<Vec<u8>> {
        self.context().quantiles(values.scalar(), method).run(&self.0, values, fractions).await
    }

    pub async fn quantiles_axis[](
        &self, method: dynamic::Method, values: Values<'_>, axis: &Axis, fractions: &[f64],
    ) -> Result<Vec<u8>> {
        self.context().quantiles(values.scalar(), method).run_along(&self.0, values.bytes(1)?, axis, fractions).await
    }

    pub async fn quantiles_segments[](
        &self, method: dynamic::Method, values: Values<'_>, offsets: &[u32], fractions: &[f64],
    ) -> Result<Vec<u8>> {
        let quantiles = self.context().quantiles(values.scalar(), method);
        quantiles.run_by_segment(&self.0, values.bytes(1)?, offsets, fractions).await
    }
}
