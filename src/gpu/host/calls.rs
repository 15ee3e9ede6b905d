//! One call for each operation on host data, with the default schedule.

use super::super::{Axis, Builder, ScanAxis, ScanSegments};
use super::Gpu;
use super::stream::zipped;
use crate::algorithm::segments;
use crate::op::{Operator, Twin, Wgsl};
use crate::reference::{self, Grouping};
use crate::{Element, Error, Result, Tolerance, Verdict};
use bytemuck::Pod;

impl Gpu {
    /// Reduces `values`, however many.
    pub async fn reduce<T: Element, O: Operator<T>>(&self, op: O, values: &[T]) -> Result<O::Output> {
        let stream = self.reduce_stream(&self.context.reduce(op).compile_lazily()?, 0)?;
        stream.finish_with(&mut [bytemuck::cast_slice(values)]).await
    }

    /// Reduces the pairs of two slices of one length.
    pub async fn reduce_zip<A: Element, B: Element, O: Operator<(A, B)>>(
        &self,
        op: O,
        a: &[A],
        b: &[B],
    ) -> Result<O::Output> {
        let stream = self.reduce_stream(&self.context.reduce(op).compile_lazily()?, 0)?;
        stream.finish_with(&mut zipped(a, b)?).await
    }

    /// Reduces `values`, and compares the result with the CPU reference's.
    pub async fn reduce_checked<T: Element, O: Twin<T>>(
        &self,
        op: O,
        values: &[T],
        tolerance: Tolerance,
    ) -> Result<(O::Output, Verdict)> {
        let result = self.reduce(&op, values).await?;
        Ok((result, reference::check(&op, values, &result, tolerance, Grouping::Tree)?))
    }

    /// The inclusive scan of `values`, however many.
    pub async fn scan<T: Element, O: Operator<T>>(&self, op: O, values: &[T]) -> Result<Vec<O::Output>> {
        self.scan_with(self.context.scan(op), values).await
    }

    /// The exclusive scan of `values`, however many.
    pub async fn scan_exclusive<T: Element, O: Operator<T>>(&self, op: O, values: &[T]) -> Result<Vec<O::Output>> {
        self.scan_with(self.context.scan(op).exclusive(), values).await
    }

    async fn scan_with<T: Element, O: Pod>(
        &self,
        scan: Builder<super::super::Scan<T, O>>,
        values: &[T],
    ) -> Result<Vec<O>> {
        let mut stream = self.scan_stream(&scan.compile_lazily()?)?;
        let mut results = stream.feed(values).await?;
        let rest = stream.finish().await?;
        if results.is_empty() {
            return Ok(rest);
        }
        results.extend(rest);
        Ok(results)
    }

    /// The `values` that the predicate `keep` keeps, in order. See [`Context::select`](super::Context::select).
    pub async fn select<T: Element + Pod>(&self, keep: Wgsl, values: &[T]) -> Result<Vec<T>> {
        let (output, count) = (self.allocate(values.len() as u64)?, self.allocate(1)?);
        let plan = self.context.select(keep).compile_lazily()?.bind(self.upload(values)?, &output, &count)?;
        let count = self.run_and_read(Some(&plan), &count).await?[0];
        self.read(output.len(count.into())).await
    }

    /// Reduces each line of `values` along `axis`.
    pub async fn reduce_axis<T: Element, O: Operator<T>>(
        &self,
        op: O,
        values: &[T],
        axis: &Axis,
    ) -> Result<Vec<O::Output>> {
        let output = self.allocate(counts(axis, values.len())?.1)?;
        let plan = self.context.reduce_axis(op).compile_lazily()?.bind(self.upload(values)?, axis, &output)?;
        self.run_and_read(Some(&plan), &output).await
    }

    /// The inclusive scan of each line of `values` along `axis`.
    pub async fn scan_axis<T: Element, O: Operator<T>>(
        &self,
        op: O,
        values: &[T],
        axis: &Axis,
    ) -> Result<Vec<O::Output>> {
        let scan: ScanAxis<T, _> = self.context.scan_axis(op).compile_lazily()?;
        let output = self.allocate(counts(axis, values.len())?.0)?;
        self.run_and_read(Some(&scan.bind(self.upload(values)?, axis, &output)?), &output).await
    }

    /// Reduces each segment `offsets[i]..offsets[i + 1]` of `values`.
    pub async fn reduce_segments<T: Element, O: Operator<T>>(
        &self,
        op: O,
        values: &[T],
        offsets: &[u32],
    ) -> Result<Vec<O::Output>> {
        segments::validate(offsets, values.len() as u64)?;
        let output = self.allocate(offsets.len() as u64 - 1)?;
        let plan = self.context.reduce_segments(op).compile_lazily()?.bind(
            self.upload(values)?,
            self.upload(offsets)?,
            &output,
        )?;
        self.run_and_read(Some(&plan), &output).await
    }

    /// The inclusive scan of each segment of `values`. The offsets run from 0 to the number of values.
    pub async fn scan_segments<T: Element, O: Operator<T>>(
        &self,
        op: O,
        values: &[T],
        offsets: &[u32],
    ) -> Result<Vec<O::Output>> {
        segments::validate(offsets, values.len() as u64)?;
        if offsets[0] != 0 || offsets[offsets.len() - 1] as usize != values.len() {
            return Err(Error::Invalid(format!(
                "a scan gives a result for every element; let the offsets run from 0 to {}",
                values.len()
            )));
        }
        let scan: ScanSegments<T, _> = self.context.scan_segments(op).compile_lazily()?;
        let output = self.allocate(values.len() as u64)?;
        self.run_and_read(Some(&scan.bind(self.upload(values)?, self.upload(offsets)?, &output)?), &output).await
    }

    /// Reduces each run of equal `keys`, and returns the runs' keys and their results.
    pub async fn reduce_runs<T: Element, K: Element + Pod, O: Operator<T>>(
        &self,
        op: O,
        values: &[T],
        keys: &[K],
    ) -> Result<(Vec<K>, Vec<O::Output>)> {
        if keys.len() != values.len() {
            return Err(Error::Range(format!(
                "there are {} keys for {} values; give one for each",
                keys.len(),
                values.len()
            )));
        }
        let len = values.len() as u64;
        let (output, run_keys, count) = (self.allocate(len)?, self.allocate(len)?, self.allocate(1)?);
        let runs = self.context.reduce_runs(op).compile_lazily()?;
        let plan = runs.bind(self.upload(values)?, self.upload(keys)?, &output, &run_keys, &count)?;
        let count = self.run_and_read(Some(&plan), &count).await?[0].into();
        Ok((self.read(run_keys.len(count)).await?, self.read(output.len(count)).await?))
    }
}

/// The elements and lines of an array that `len` host values are to fill.
fn counts(axis: &Axis, len: usize) -> Result<(u64, u64)> {
    let (elements, lines) = axis.array.counts()?;
    if axis.array.row_pitch.is_none() && elements != len as u64 {
        return Err(Error::Range(format!(
            "the shape {:?} has {elements} elements but there are {len} values; make them agree",
            axis.array.shape
        )));
    }
    Ok((elements, lines))
}
