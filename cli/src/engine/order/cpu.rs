//! The CPU reference of sorts and order statistics as a backend.

use super::backend::{Backend, Passes, Shape, into_bytes};
use super::question::{Quantiles, with_method};
use super::select::Select;
use crate::dtype::{Dtype, with_wide_type};
use crate::engine::Lines;
use crate::engine::widener::typed;
use std::marker::PhantomData;
use wgpu_reduce::op::Word;
use wgpu_reduce::{Extreme, Order, Result, reference};

pub fn backend(dtype: Dtype) -> Box<dyn Backend> {
    with_wide_type!(dtype, W => Box::new(OnCpu::<W>(dtype.wide(), PhantomData)))
}

struct OnCpu<W>(Dtype, PhantomData<W>);

impl<W: Word> Backend for OnCpu<W> {
    fn sort(&self, values: &[u8], order: Order) -> Result<Vec<u8>> {
        let (positions, values) = (self.argsort(values, order)?, typed::<W>(values));
        Ok(into_bytes(positions.into_iter().map(|position| values[position as usize]).collect()))
    }

    fn argsort(&self, values: &[u8], order: Order) -> Result<Vec<u32>> {
        Ok(reference::argsort(&typed::<W>(values), order))
    }

    fn top(&self, values: &[u8], shape: Shape, extreme: Extreme, k: u32) -> Result<(Vec<u8>, Vec<u32>)> {
        let ([outer, _, inner], size) = (shape, size_of::<W>());
        let results = Lines::Axis { outer, len: k as usize, inner };
        let count = results.count() * k as usize;
        let (mut best, mut positions) = (vec![0; count * size], vec![0u32; count]);
        for_each_line(values, shape, size, &mut |index, line| {
            let (ranked, places) = (reference::top(extreme, &typed::<W>(line), k)?, results.line(index));
            places.scatter(bytemuck::cast_slice(&ranked.values), size, &mut best);
            places.scatter(bytemuck::cast_slice(&ranked.positions), 4, bytemuck::cast_slice_mut(&mut positions));
            Ok(())
        })?;
        Ok((best, positions))
    }

    fn quantiles(&self, values: &[u8], shape: Shape, quantiles: &Quantiles) -> Result<Vec<u8>> {
        let fractions = &quantiles.fractions;
        let (results, mut rows) =
            (Lines::Axis { outer: 1, len: fractions.len(), inner: shape[0] * shape[2] }, Vec::new());
        for_each_line(values, shape, size_of::<W>(), &mut |index, line| {
            let line = typed::<W>(line);
            let found = with_method!(quantiles, method => into_bytes(reference::quantiles(method, &line, fractions)?));
            rows.resize(found.len() * results.count(), 0);
            results.line(index).scatter(&found, found.len() / fractions.len(), &mut rows);
            Ok(())
        })?;
        Ok(rows)
    }

    fn quantile_passes(&self, quantiles: &Quantiles) -> Result<Box<dyn Passes>> {
        Ok(Box::new(Select::new(self.0, quantiles.clone(), backend(self.0))))
    }
}

type VisitLine<'a> = &'a mut dyn FnMut(usize, &[u8]) -> Result<()>;

fn for_each_line(values: &[u8], [outer, len, inner]: Shape, size: usize, visit: VisitLine) -> Result<()> {
    let (lines, mut spare) = (Lines::Axis { outer, len, inner }, Vec::new());
    (0..lines.count()).try_for_each(|index| visit(index, lines.line(index).gather(values, size, &mut spare)))
}
