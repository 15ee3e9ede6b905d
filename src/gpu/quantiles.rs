//! The embedded quantiles.

use super::builder::operation;
use super::input::RawInput;
use super::slice::RawSlice;
use super::{Axis, Builder, Context, Input, Plan, Slice};
use crate::Result;
use crate::algorithm::quantiles::Quantiler;
use crate::algorithm::{Choices, Spec};
use crate::element::Layout;
use crate::op::Number;
use crate::quantile::{Method, check_fractions};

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
            let shaped = binder.shaped(input, axis, &quantiler.ranker.parts)?;
            let lined = quantiler.ranker.lined(&mut binder.planner, &shaped)?;
            let results = lined.lines().saturating_mul(fractions.len() as u64);
            let output =
                binder.output("output", output, self.compiled.output, results, "one for each quantile of each line")?;
            quantiler.plan(&mut binder.planner, &lined, fractions, output)
        })
    }
}
