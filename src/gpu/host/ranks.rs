//! One call for each order statistic.

use super::super::Axis;
use super::Gpu;
use super::shapes::counts;
use crate::keyed::check_k;
use crate::op::Number;
use crate::quantile::Method;
use crate::{Extreme, Ranked, Result};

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
        if self.buffer_size(size_of::<T>(), values.len() as u64).is_ok() {
            return self.quantiles_axis(method, values, &Axis::new(&[values.len() as u64], 0), fractions).await;
        }
        let mut stream = self.quantile_stream(method, fractions)?;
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
        let output = self.allocate(counts(axis, values.len() as u64)?.1.saturating_mul(fractions.len() as u64))?;
        let quantiles = self.context.quantiles(method).compile_lazily()?;
        let plan = quantiles.bind_axis(self.upload_paced(values).await?, axis, fractions, &output)?;
        self.run_and_read(Some(&plan), &output).await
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
        let lines = counts(axis, values.len() as u64)?.1;
        check_k(k, axis.array.shape[axis.array.axis])?;
        let (best, positions) = (self.allocate(lines * u64::from(k))?, self.allocate(lines * u64::from(k))?);
        let top = self.context.top(extreme).compile_lazily()?;
        let plan = top.bind_axis(self.upload_paced(values).await?, axis, k, &best, &positions)?;
        Ok(Ranked { values: self.run_and_read(Some(&plan), &best).await?, positions: self.read(positions).await? })
    }
}
