//! One call for each order statistic.
//!
//! The functions that end in `_with` give results as `R`: their own type, or bytes.

use super::super::{Axis, Builder, Quantiles, Top};
use super::Gpu;
use super::shapes::counts;
use crate::host_input::sealed::{Bytes, HostInput as _};
use crate::keyed::check_k;
use crate::op::Number;
use crate::quantile::Method;
use crate::{Extreme, HostInput, Item, Ranked, Result};
use bytemuck::Pod;

impl Gpu {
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
    pub async fn quantiles<T: Number, M: Method<T>>(
        &self,
        method: M,
        values: &[T],
        fractions: &[f64],
    ) -> Result<Vec<M::Output>> {
        self.quantiles_with(self.context.quantiles(method), values, fractions).await
    }

    pub(in super::super) async fn quantiles_with<T: Item, O, R: Pod>(
        &self,
        quantiles: Builder<Quantiles<T, O>>,
        values: impl HostInput<T> + Copy,
        fractions: &[f64],
    ) -> Result<Vec<R>> {
        let bytes = values.erased()?;
        let len = bytes.len()?;
        if self.buffer_size(bytes.layouts[0].size as usize, len).is_ok() {
            return self.quantiles_axis_with(quantiles, bytes, &Axis::new(&[len], 0), fractions).await;
        }
        let mut stream = self.open_quantiles(quantiles, fractions)?;
        loop {
            stream.feed(values).await?;
            if let Some(results) = stream.end_pass().await? {
                return Ok(results);
            }
        }
    }

    /// The same for each line along `axis`: every line's first quantile, then every line's second, and so on. The
    /// values must fit one buffer.
    pub async fn quantiles_axis<T: Number, M: Method<T>>(
        &self,
        method: M,
        values: &[T],
        axis: &Axis,
        fractions: &[f64],
    ) -> Result<Vec<M::Output>> {
        self.quantiles_axis_with(self.context.quantiles(method), (&values).erased()?, axis, fractions).await
    }

    pub(in super::super) async fn quantiles_axis_with<T, O, R: Pod>(
        &self,
        quantiles: Builder<Quantiles<T, O>>,
        values: Bytes<'_>,
        axis: &Axis,
        fractions: &[f64],
    ) -> Result<Vec<R>> {
        let (lines, quantiles) = (counts(axis, &values)?.lines, quantiles.compile_lazily()?);
        let output = self.output(quantiles.compiled.output, lines.saturating_mul(fractions.len() as u64))?;
        let plan = quantiles.bind_axis(self.upload_input(&values).await?, axis, fractions, &output.slice)?;
        self.collect(Some(&plan), &output).await
    }

    /// The `k` best of `values`, which must fit one buffer. See [`Top`](super::super::Top).
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Extreme, Gpu};
    /// # let gpu = Gpu::open().await?;
    /// let best = gpu.top(Extreme::Greatest, &[7, 9, 7, 7, 9], 3).await?;
    /// assert_eq!((best.values, best.positions), (vec![9, 9, 7], vec![1, 4, 0]));
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn top<T: Number>(&self, extreme: Extreme, values: &[T], k: u32) -> Result<Ranked<T::Wide>> {
        self.top_axis(extreme, values, &Axis::new(&[values.len() as u64], 0), k).await
    }

    /// The same for each line along `axis`. The results have the input's shape, with `k` in that axis's place.
    pub async fn top_axis<T: Number>(
        &self,
        extreme: Extreme,
        values: &[T],
        axis: &Axis,
        k: u32,
    ) -> Result<Ranked<T::Wide>> {
        self.top_with(self.context.top::<T>(extreme), (&values).erased()?, axis, k).await
    }

    pub(in super::super) async fn top_with<T, W, R: Pod>(
        &self,
        top: Builder<Top<T, W>>,
        values: Bytes<'_>,
        axis: &Axis,
        k: u32,
    ) -> Result<Ranked<R>> {
        let (counts, top) = (counts(axis, &values)?, top.compile_lazily()?);
        check_k(k, counts.length)?;
        let results = counts.lines * u64::from(k);
        let (best, positions) = (self.output(top.compiled.program.wide, results)?, self.allocate(results)?);
        let plan = top.bind_axis(self.upload_input(&values).await?, axis, k, &best.slice, &positions)?;
        Ok(Ranked { values: self.collect(Some(&plan), &best).await?, positions: self.read(positions).await? })
    }
}
