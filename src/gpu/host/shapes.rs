//! One call for each operation with a shape, on host data that fits one buffer.
//!
//! The functions that end in `_with` give results as `R`: their own type, or bytes.

use super::super::{Axis, Builder, ReduceAxis, ReduceRowSegments, ReduceRuns, ReduceSegments, ScanAxis, ScanSegments};
use super::Gpu;
use crate::host_input::sealed::{Bytes, HostInput as _};
use crate::op::Operator;
use crate::shapes::{Counts, check_offsets, check_row_offsets};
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
        self.reduce_axis_with(self.context.reduce_axis(op), input.erased()?, axis).await
    }

    pub(in super::super) async fn reduce_axis_with<T, O, R: Pod>(
        &self,
        reduce: Builder<ReduceAxis<T, O>>,
        input: Bytes<'_>,
        axis: &Axis,
    ) -> Result<Vec<R>> {
        let counts = counts(axis, &input)?;
        let reduce = reduce.compile_for_host(counts.length)?;
        let output = self.output(reduce.compiled.output, counts.lines)?;
        self.collect(Some(&reduce.bind(self.upload_input(&input).await?, axis, &output.slice)?), &output).await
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
        self.scan_axis_with(self.context.scan_axis(op), input.erased()?, axis).await
    }

    /// As [`scan_axis`](Self::scan_axis), but each result holds the elements before its own.
    pub async fn scan_axis_exclusive<T: Item, O: Operator<T>>(
        &self,
        op: O,
        input: impl HostInput<T>,
        axis: &Axis,
    ) -> Result<Vec<O::Output>> {
        self.scan_axis_with(self.context.scan_axis(op).exclusive(), input.erased()?, axis).await
    }

    pub(in super::super) async fn scan_axis_with<T, O, R: Pod>(
        &self,
        scan: Builder<ScanAxis<T, O>>,
        input: Bytes<'_>,
        axis: &Axis,
    ) -> Result<Vec<R>> {
        let counts = counts(axis, &input)?;
        let scan = scan.compile_for_host(counts.length)?;
        let output = self.output(scan.compiled.output, counts.elements)?;
        self.collect(Some(&scan.bind(self.upload_input(&input).await?, axis, &output.slice)?), &output).await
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
        self.reduce_segments_with(self.context.reduce_segments(op), input.erased()?, offsets).await
    }

    pub(in super::super) async fn reduce_segments_with<T, O, R: Pod>(
        &self,
        reduce: Builder<ReduceSegments<T, O>>,
        input: Bytes<'_>,
        offsets: &[u32],
    ) -> Result<Vec<R>> {
        check_offsets(offsets, input.len()?)?;
        let reduce = reduce.compile_for_host(longest_segment(offsets))?;
        let output = self.output(reduce.compiled.output, offsets.len() as u64 - 1)?;
        let plan = reduce.bind(self.upload_input(&input).await?, self.upload_paced(offsets).await?, &output.slice)?;
        self.collect(Some(&plan), &output).await
    }

    /// Reduces each column of the rows `offsets[i]..offsets[i + 1]` into row `i` of the results. Rows have `width`
    /// elements, and must fit one buffer. See [`ReduceRowSegments`].
    pub async fn reduce_row_segments<T: Item, O: Operator<T>>(
        &self,
        op: O,
        input: impl HostInput<T>,
        offsets: &[u32],
        width: u32,
    ) -> Result<Vec<O::Output>> {
        self.reduce_row_segments_with(self.context.reduce_row_segments(op), input.erased()?, offsets, width).await
    }

    pub(in super::super) async fn reduce_row_segments_with<T, O, R: Pod>(
        &self,
        reduce: Builder<ReduceRowSegments<T, O>>,
        input: Bytes<'_>,
        offsets: &[u32],
        width: u32,
    ) -> Result<Vec<R>> {
        check_row_offsets(offsets, width, input.len()?)?;
        let reduce = reduce.compile_for_host(longest_segment(offsets))?;
        let output = self.output(reduce.compiled.output, (offsets.len() as u64 - 1) * u64::from(width))?;
        let (input, offsets) = (self.upload_input(&input).await?, self.upload_paced(offsets).await?);
        self.collect(Some(&reduce.bind(input, offsets, width, &output.slice)?), &output).await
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
        self.scan_segments_with(self.context.scan_segments(op), input.erased()?, offsets).await
    }

    /// As [`scan_segments`](Self::scan_segments), but each result holds the elements before its own.
    pub async fn scan_segments_exclusive<T: Item, O: Operator<T>>(
        &self,
        op: O,
        input: impl HostInput<T>,
        offsets: &[u32],
    ) -> Result<Vec<O::Output>> {
        self.scan_segments_with(self.context.scan_segments(op).exclusive(), input.erased()?, offsets).await
    }

    pub(in super::super) async fn scan_segments_with<T, O, R: Pod>(
        &self,
        scan: Builder<ScanSegments<T, O>>,
        input: Bytes<'_>,
        offsets: &[u32],
    ) -> Result<Vec<R>> {
        let len = input.len()?;
        check_offsets(offsets, len)?;
        if offsets[0] != 0 || u64::from(offsets[offsets.len() - 1]) != len {
            return Err(Error::Invalid(format!(
                "a scan gives a result for every element; let the offsets run from 0 to {len}"
            )));
        }
        let scan = scan.compile_for_host(longest_segment(offsets))?;
        let output = self.output(scan.compiled.output, len)?;
        let plan = scan.bind(self.upload_input(&input).await?, self.upload_paced(offsets).await?, &output.slice)?;
        self.collect(Some(&plan), &output).await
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
        self.reduce_runs_with(self.context.reduce_runs::<T, K, O>(op), input.erased()?, (&keys).erased()?).await
    }

    pub(in super::super) async fn reduce_runs_with<T, K, O, Q: Pod, R: Pod>(
        &self,
        reduce: Builder<ReduceRuns<T, K, O>>,
        input: Bytes<'_>,
        keys: Bytes<'_>,
    ) -> Result<Runs<Q, R>> {
        let (len, given, reduce) = (input.len()?, keys.len()?, reduce.compile_for_host(input.len()?)?);
        if given != len {
            return Err(Error::Range(format!("there are {given} keys for {len} values; give one for each")));
        }
        let (output, run_keys) = (self.output(reduce.compiled.output, len)?, self.output(keys.layouts[0], len)?);
        let (input, keys, count) =
            (self.upload_input(&input).await?, self.upload_range(&keys, 0).await?, self.allocate(1)?);
        let plan = reduce.run_keys(&run_keys.slice).bind(input, keys, &output.slice, &count)?;
        let count = self.run_and_read(Some(&plan), &count).await?[0];
        let keys = self.collect(None, &run_keys.first(count)).await?;
        Ok(Runs { keys, results: self.collect(None, &output.first(count)).await? })
    }
}

/// The offsets do not descend.
fn longest_segment(offsets: &[u32]) -> u64 {
    offsets.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0).into()
}

/// The counts of an array of host values. Unless it is laid out otherwise, they must just fill it.
pub(super) fn counts(Axis { array, .. }: &Axis, input: &Bytes) -> Result<Counts> {
    if array.row_pitch.is_some() || array.is_strided() {
        return array.counts();
    }
    Counts::filled_by(&array.shape, &array.axes, input.len()?)
}
