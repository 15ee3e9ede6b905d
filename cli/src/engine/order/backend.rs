//! The library's sorts and order statistics, on the GPU or the CPU. Results are never left in a wider type.

use super::question::Quantiles;
use super::select::Select;
use super::sort::sort;
use crate::dtype::Dtype;
use crate::engine::Lines;
use bytemuck::{cast_slice, cast_slice_mut};
use wgpu_reduce::blocking::QuantileStream;
use wgpu_reduce::dynamic::blocking::Gpu;
use wgpu_reduce::dynamic::{Untyped, reference};
use wgpu_reduce::{Extreme, Order, Result};

/// Shapes are those of [`Lines::Axes`].
pub struct Backend {
    pub gpu: Option<Gpu>,
    pub dtype: Dtype,
}

impl Backend {
    pub fn sort(&self, values: &[u8], order: Order) -> Result<Vec<u8>> {
        let on_gpu = |gpu: &Gpu| gpu.sort(self.dtype.view(values), order);
        self.gpu.as_ref().map_or_else(|| Ok(sort(self.dtype, values, order)), on_gpu)
    }

    pub fn argsort(&self, values: &[u8], order: Order) -> Result<Vec<u32>> {
        let values = self.dtype.view(values);
        self.gpu.as_ref().map_or_else(|| reference::argsort(values, order), |gpu| gpu.argsort(values, order))
    }

    /// The values and their positions, with `k` in the middle axis's place.
    pub fn top(&self, values: &[u8], shape: &[u64], extreme: Extreme, k: u32) -> Result<(Vec<u8>, Vec<u32>)> {
        let dtype = self.dtype;
        if let Some(gpu) = &self.gpu {
            let ranked = gpu.top_axis(extreme, dtype.view(values), &Lines::axis(shape), k)?;
            return Ok((dtype.narrow(ranked.values), ranked.positions));
        }
        let (results, size) = (Lines::Axes(&[shape[0], k.into(), shape[2]]), dtype.scalar().wide().size());
        let count = results.count() * k as usize;
        let (mut best, mut positions, mut spare) = (vec![0; count * size], vec![0u32; count], Vec::new());
        for (line, places) in Lines::Axes(shape).iter().zip(results.iter()) {
            let ranked = reference::top(extreme, dtype.view(line.gather(values, dtype.size(), &mut spare)), k)?;
            places.scatter(&ranked.values, size, &mut best);
            places.scatter(cast_slice(&ranked.positions), 4, cast_slice_mut(&mut positions));
        }
        Ok((dtype.narrow(best), positions))
    }

    /// A row for each fraction, with a result for each line.
    pub fn quantiles(&self, values: &[u8], shape: &[u64], quantiles: &Quantiles) -> Result<Vec<u8>> {
        let (dtype, method, fractions) = (self.dtype, quantiles.method(), &quantiles.fractions);
        let result_type = quantiles.result_type(dtype);
        if let Some(gpu) = &self.gpu {
            let rows = gpu.quantiles_axis(method, dtype.view(values), &Lines::axis(shape), fractions)?;
            return Ok(result_type.narrow(rows));
        }
        let (lines, size) = (Lines::Axes(shape), method.result(dtype.scalar()).size());
        let (mut rows, mut spare) = (vec![0; fractions.len() * lines.count() * size], Vec::new());
        for (line, places) in lines.iter().zip(Lines::Axes(&[1, fractions.len() as u64, lines.count() as u64]).iter()) {
            let line = dtype.view(line.gather(values, dtype.size(), &mut spare));
            places.scatter(&reference::quantiles(method, line, fractions)?, size, &mut rows);
        }
        Ok(result_type.narrow(rows))
    }

    pub fn quantile_passes(&self, quantiles: &Quantiles) -> Result<Box<dyn Passes>> {
        let dtype = self.dtype;
        let Some(gpu) = &self.gpu else { return Ok(Box::new(Select::new(dtype, quantiles.clone()))) };
        let stream = gpu.quantile_stream(dtype.scalar(), quantiles.method(), &quantiles.fractions)?;
        Ok(Box::new(OnGpu { stream, dtype, result_type: quantiles.result_type(dtype) }))
    }
}

/// Finds quantiles by reading one line several times.
pub trait Passes {
    fn feed(&mut self, values: &[u8]) -> Result<()>;
    /// `None` asks for the same values again.
    fn end_pass(&mut self) -> Result<Option<Vec<u8>>>;
}

struct OnGpu {
    stream: QuantileStream<Untyped, u8>,
    dtype: Dtype,
    result_type: Dtype,
}

impl Passes for OnGpu {
    fn feed(&mut self, values: &[u8]) -> Result<()> {
        self.stream.feed(self.dtype.view(values))
    }

    fn end_pass(&mut self) -> Result<Option<Vec<u8>>> {
        Ok(self.stream.end_pass()?.map(|results| self.result_type.narrow(results)))
    }
}
