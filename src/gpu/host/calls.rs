//! One call for each operation on a whole host input, with the default schedule.

use super::super::{Builder, Scan, Select};
use super::Gpu;
use crate::op::{Operator, Twin, Wgsl};
use crate::reference::{self, Grouping};
use crate::{Element, HostInput, Item, Result, Tolerance, Verdict};
use bytemuck::Pod;

impl Gpu {
    /// Reduces `input`, however long. An empty one gives the identity.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// assert_eq!(gpu.reduce(Sum, &[3u32, 1, 7]).await?, 11);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn reduce<T: Item, O: Operator<T>>(&self, op: O, input: impl HostInput<T>) -> Result<O::Output> {
        self.reduce_borrowed(op, &input).await
    }

    async fn reduce_borrowed<T: Item, O: Operator<T>>(&self, op: O, input: &impl HostInput<T>) -> Result<O::Output> {
        let input = input.erased()?;
        let stream = self.reduce_stream(&self.context.reduce(op).compile_for_host(input.len()?)?)?;
        Ok(stream.finish_with(input).await?[0])
    }

    /// Reduces `input`, and compares the result with the CPU reference's. To detect overflow, use the
    /// operator [`CheckedSum`](crate::op::CheckedSum) instead.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, Tolerance, op::*};
    /// # let gpu = Gpu::open().await?;
    /// let (sum, verdict) = gpu.reduce_checked(Sum, &[0.5f32, 4.0, -1.25], Tolerance::Bits).await?;
    /// assert!(sum == 3.25 && verdict.passed());
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn reduce_checked<T: Item, O: Twin<T>>(
        &self,
        op: O,
        input: impl HostInput<T>,
        tolerance: Tolerance,
    ) -> Result<(O::Output, Verdict)> {
        let result = self.reduce_borrowed(&op, &input).await?;
        let items = input.items(0..input.element_count()? as usize);
        Ok((result, reference::check(op, &items, &result, tolerance, Grouping::Tree)?))
    }

    /// Scans `input`, however long. Result `i` holds the elements up to and including `i`.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// assert_eq!(gpu.scan(Sum, &[3u32, 1, 7]).await?, [3, 4, 11]);
    /// assert_eq!(gpu.scan_exclusive(Sum, &[3u32, 1, 7]).await?, [0, 3, 4]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn scan<T: Item, O: Operator<T>>(&self, op: O, input: impl HostInput<T>) -> Result<Vec<O::Output>> {
        self.scan_with(self.context.scan(op), input).await
    }

    /// As [`scan`](Self::scan), but result `i` holds the elements before `i`.
    pub async fn scan_exclusive<T: Item, O: Operator<T>>(
        &self,
        op: O,
        input: impl HostInput<T>,
    ) -> Result<Vec<O::Output>> {
        self.scan_with(self.context.scan(op).exclusive(), input).await
    }

    pub(in super::super) async fn scan_with<T: Item, O, R: Pod>(
        &self,
        scan: Builder<Scan<T, O>>,
        input: impl HostInput<T>,
    ) -> Result<Vec<R>> {
        let mut stream = self.open_scan(&scan.compile_for_host(input.element_count()?)?)?;
        let mut results = stream.feed(input).await?;
        let rest = stream.finish().await?;
        if results.is_empty() {
            return Ok(rest);
        }
        results.extend(rest);
        Ok(results)
    }

    /// The elements that the predicate `keep` keeps, in order. The input must fit one buffer. See
    /// [`Context::select`](super::Context::select).
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// let positive = Wgsl::new("positive", "fn keep(x: f32) -> bool { return x > 0.0; }");
    /// assert_eq!(gpu.select(positive, &[4.0f32, -1.0, 2.5]).await?, [4.0, 2.5]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn select<T: Element + Pod>(&self, keep: Wgsl, input: impl HostInput<T>) -> Result<Vec<T>> {
        self.select_with(self.context.select(keep), input).await
    }

    /// The values whose flag has a bit set, in order. `input` is the values and the flags. See
    /// [`Context::select_flagged`](super::Context::select_flagged).
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # let gpu = wgpu_reduce::Gpu::open().await?;
    /// assert_eq!(gpu.select_flagged((&[5u32, 6, 7], &[true, false, true])).await?, [5, 7]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn select_flagged<T: Element + Pod, F: Element>(&self, input: impl HostInput<(T, F)>) -> Result<Vec<T>> {
        self.select_with(self.context.select_flagged(), input).await
    }

    async fn select_with<T: Item, O: Element + Pod>(
        &self,
        select: Builder<Select<T, O>>,
        input: impl HostInput<T>,
    ) -> Result<Vec<O>> {
        let (select, input) = (select.compile_for_host(0)?, input.erased()?);
        let (output, count) = (self.allocate(input.len()?)?, self.allocate(1)?);
        let plan = select.bind(self.upload_input(&input).await?, &output, &count)?;
        let count = self.run_and_read(Some(&plan), &count).await?[0];
        self.read(output.len(count.into())).await
    }
}
