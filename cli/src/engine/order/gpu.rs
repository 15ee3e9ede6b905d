//! The library's sorts and order statistics as a backend.

use super::backend::{Backend, Passes, Shape, into_bytes};
use super::question::{Quantiles, with_method};
use crate::dtype::{Dtype, with_wide_type};
use crate::engine::widener::typed;
use std::marker::PhantomData;
use wgpu_reduce::blocking::{Gpu, QuantileStream};
use wgpu_reduce::op::Word;
use wgpu_reduce::{Axis, Extreme, Order, Result};

pub fn backend(gpu: Gpu, dtype: Dtype) -> Box<dyn Backend> {
    with_wide_type!(dtype, W => Box::new(OnGpu::<W>(gpu, PhantomData)))
}

struct OnGpu<W>(Gpu, PhantomData<W>);

fn axis(shape: Shape) -> Axis {
    Axis::new(&shape.map(|len| len as u64), 1)
}

impl<W: Word> Backend for OnGpu<W> {
    fn sort(&self, values: &[u8], order: Order) -> Result<Vec<u8>> {
        self.0.sort(&typed::<W>(values), order).map(into_bytes)
    }

    fn argsort(&self, values: &[u8], order: Order) -> Result<Vec<u32>> {
        self.0.argsort(&typed::<W>(values), order)
    }

    fn top(&self, values: &[u8], shape: Shape, extreme: Extreme, k: u32) -> Result<(Vec<u8>, Vec<u32>)> {
        let ranked = self.0.top_axis(extreme, &typed::<W>(values), &axis(shape), k)?;
        Ok((into_bytes(ranked.values), ranked.positions))
    }

    fn quantiles(&self, values: &[u8], shape: Shape, quantiles: &Quantiles) -> Result<Vec<u8>> {
        let (values, axis) = (typed::<W>(values), axis(shape));
        with_method!(quantiles, method => {
            self.0.quantiles_axis(method, &values, &axis, &quantiles.fractions).map(into_bytes)
        })
    }

    fn quantile_passes(&self, quantiles: &Quantiles) -> Result<Box<dyn Passes>> {
        with_method!(quantiles, method => Ok(Box::new(self.0.quantile_stream::<W, _>(method, &quantiles.fractions)?)))
    }
}

impl<W: Word, O: Word> Passes for QuantileStream<W, O> {
    fn feed(&mut self, values: &[u8]) -> Result<()> {
        QuantileStream::feed(self, &typed::<W>(values))
    }

    fn end_pass(&mut self) -> Result<Option<Vec<u8>>> {
        Ok(QuantileStream::end_pass(self)?.map(into_bytes))
    }
}
