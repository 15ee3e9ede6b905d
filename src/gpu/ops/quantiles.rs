//! The quantiles.

#[cfg(feature = "dynamic")]
use super::runtime::dynamic::{self, Scalar, Untyped, Values};
use super::runtime::{Axis, Builder, Context, Gpu, Input, Plan, RawInput, RawSlice, Slice, host_calls, operation};
use crate::op::Number;
use crate::plan::{Choices, Quantiler, Spec};
use crate::quantile::{Method, check_fractions};
use crate::types::{Bytes, ErasedInput as _, Layout};
use crate::{HostInput, Item, Result};
use bytemuck::Pod;

operation! {
    /// Compiled exact quantiles, by one of the [methods](crate::quantile). They have the same bits on every device.
    ///
    /// They take a read of the input for each byte of an element, with no sort and no readback between those. Four
    /// that interpolate, or eight that do not, share their reads.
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

    fn bind_raw(&self, input: &RawInput, axis: Option<&Axis>, fractions: &[f64], output: &RawSlice) -> Result<Plan> {
        check_fractions(fractions)?;
        self.compiled.bind(|binder, quantiler| {
            let shaped = binder.shaped(input, axis, &quantiler.radix.linked)?;
            let array = quantiler.radix.lines_of(&mut binder.planner, &shaped)?;
            let results = array.lines().saturating_mul(fractions.len() as u64);
            let output =
                binder.output("output", output, self.compiled.output, results, "one for each quantile of each line")?;
            quantiler.plan(&mut binder.planner, &array, fractions, output)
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
}
