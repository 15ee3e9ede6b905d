//! One call for each operation with a shape, on host data that fits one buffer.

use super::super::{Axis, Builder, ScanAxis, ScanSegments};
use super::Gpu;
use crate::algorithm::segments;
use crate::op::Operator;
use crate::{Element, Error, HostInput, Item, Result};
use bytemuck::Pod;

/// What [`Gpu::reduce_runs`] found, with one entry for each run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Runs<K, O> {
    /// The runs' keys.
    pub keys: Vec<K>,
    /// Their results.
    pub results: Vec<O>,
}

impl Gpu {
    /// Reduces each line of `input` along `axis`. The input must fit one buffer.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Axis, Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// let rows = Axis::new(&[2, 3], 1);
    /// assert_eq!(gpu.reduce_axis(Sum, &[1u32, 2, 3, 4, 5, 6], &rows).await?, [6, 15]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn reduce_axis<T: Item, O: Operator<T>>(
        &self,
        op: O,
        input: impl HostInput<T>,
        axis: &Axis,
    ) -> Result<Vec<O::Output>> {
        let input = input.erased()?;
        let output = self.allocate(counts(axis, input.len)?.1)?;
        let plan =
            self.context.reduce_axis(op).compile_lazily()?.bind(self.upload_input(&input).await?, axis, &output)?;
        self.run_and_read(Some(&plan), &output).await
    }

    /// Scans each line of `input` along `axis`. The input must fit one buffer.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Axis, Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// let (matrix, rows) = ([1u32, 2, 3, 4], Axis::new(&[2, 2], 1));
    /// assert_eq!(gpu.scan_axis(Sum, &matrix, &rows).await?, [1, 3, 3, 7]);
    /// assert_eq!(gpu.scan_axis_exclusive(Sum, &matrix, &rows).await?, [0, 1, 0, 3]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn scan_axis<T: Item, O: Operator<T>>(
        &self,
        op: O,
        input: impl HostInput<T>,
        axis: &Axis,
    ) -> Result<Vec<O::Output>> {
        self.scan_axis_with(self.context.scan_axis(op), input, axis).await
    }

    /// As [`scan_axis`](Self::scan_axis), but each result holds the elements before its own.
    pub async fn scan_axis_exclusive<T: Item, O: Operator<T>>(
        &self,
        op: O,
        input: impl HostInput<T>,
        axis: &Axis,
    ) -> Result<Vec<O::Output>> {
        self.scan_axis_with(self.context.scan_axis(op).exclusive(), input, axis).await
    }

    async fn scan_axis_with<T: Item, O: Element + Pod>(
        &self,
        scan: Builder<ScanAxis<T, O>>,
        input: impl HostInput<T>,
        axis: &Axis,
    ) -> Result<Vec<O>> {
        let input = input.erased()?;
        let output = self.allocate(counts(axis, input.len)?.0)?;
        let plan = scan.compile_lazily()?.bind(self.upload_input(&input).await?, axis, &output)?;
        self.run_and_read(Some(&plan), &output).await
    }

    /// Reduces each segment `offsets[i]..offsets[i + 1]` of `input`, which must fit one buffer.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// assert_eq!(gpu.reduce_segments(Sum, &[1u32, 2, 3], &[0, 2, 2, 3]).await?, [3, 0, 3]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn reduce_segments<T: Item, O: Operator<T>>(
        &self,
        op: O,
        input: impl HostInput<T>,
        offsets: &[u32],
    ) -> Result<Vec<O::Output>> {
        let input = input.erased()?;
        segments::validate(offsets, input.len)?;
        let output = self.allocate(offsets.len() as u64 - 1)?;
        let plan = self.context.reduce_segments(op).compile_lazily()?.bind(
            self.upload_input(&input).await?,
            self.upload_paced(offsets).await?,
            &output,
        )?;
        self.run_and_read(Some(&plan), &output).await
    }

    /// Scans each segment of `input`, which must fit one buffer. The offsets run from 0 to its length.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// assert_eq!(gpu.scan_segments(Sum, &[1u32, 2, 3], &[0, 2, 3]).await?, [1, 3, 3]);
    /// assert_eq!(gpu.scan_segments_exclusive(Sum, &[1u32, 2, 3], &[0, 2, 3]).await?, [0, 1, 0]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn scan_segments<T: Item, O: Operator<T>>(
        &self,
        op: O,
        input: impl HostInput<T>,
        offsets: &[u32],
    ) -> Result<Vec<O::Output>> {
        self.scan_segments_with(self.context.scan_segments(op), input, offsets).await
    }

    /// As [`scan_segments`](Self::scan_segments), but each result holds the elements before its own.
    pub async fn scan_segments_exclusive<T: Item, O: Operator<T>>(
        &self,
        op: O,
        input: impl HostInput<T>,
        offsets: &[u32],
    ) -> Result<Vec<O::Output>> {
        self.scan_segments_with(self.context.scan_segments(op).exclusive(), input, offsets).await
    }

    async fn scan_segments_with<T: Item, O: Element + Pod>(
        &self,
        scan: Builder<ScanSegments<T, O>>,
        input: impl HostInput<T>,
        offsets: &[u32],
    ) -> Result<Vec<O>> {
        let input = input.erased()?;
        let len = input.len;
        segments::validate(offsets, len)?;
        if offsets[0] != 0 || u64::from(offsets[offsets.len() - 1]) != len {
            return Err(Error::Invalid(format!(
                "a scan gives a result for every element; let the offsets run from 0 to {len}"
            )));
        }
        let output = self.allocate(len)?;
        let plan = scan.compile_lazily()?.bind(
            self.upload_input(&input).await?,
            self.upload_paced(offsets).await?,
            &output,
        )?;
        self.run_and_read(Some(&plan), &output).await
    }

    /// Reduces each run of equal `keys`. The input must fit one buffer.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// let runs = gpu.reduce_runs(Sum, &[1u32, 2, 4], &[7u32, 7, 5]).await?;
    /// assert_eq!((runs.keys, runs.results), (vec![7, 5], vec![3, 4]));
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn reduce_runs<T: Item, K: Element + Pod, O: Operator<T>>(
        &self,
        op: O,
        input: impl HostInput<T>,
        keys: &[K],
    ) -> Result<Runs<K, O::Output>> {
        let input = input.erased()?;
        let len = input.len;
        if keys.len() as u64 != len {
            return Err(Error::Range(format!("there are {} keys for {len} values; give one for each", keys.len())));
        }
        let (output, run_keys, count) = (self.allocate(len)?, self.allocate(len)?, self.allocate(1)?);
        let runs = self.context.reduce_runs(op).compile_lazily()?.run_keys(&run_keys);
        let plan = runs.bind(self.upload_input(&input).await?, self.upload_paced(keys).await?, &output, &count)?;
        let count = self.run_and_read(Some(&plan), &count).await?[0].into();
        Ok(Runs { keys: self.read(run_keys.len(count)).await?, results: self.read(output.len(count)).await? })
    }
}

/// The elements and lines of an array that `len` host values are to fill.
pub(super) fn counts(axis: &Axis, len: u64) -> Result<(u64, u64)> {
    let (elements, lines) = axis.array.counts()?;
    if axis.array.row_pitch.is_none() && elements != len {
        return Err(Error::Range(format!(
            "the shape {:?} has {elements} elements but there are {len} values; make them agree",
            axis.array.shape
        )));
    }
    Ok((elements, lines))
}
