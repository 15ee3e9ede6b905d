//! One call for each operation that goes by keys.
//!
//! The functions that end in `_with` give keys as `Q` and results as `R`: their own types, or bytes.

use super::super::{Builder, ReduceBins, ReduceGroups, Sort, WeightedHistogram};
use super::{Gpu, Output, Plan, Slice};
use crate::algorithm::sort::Sorter;
use crate::host_input::sealed::{Bytes, HostInput as _};
use crate::keyed::check_one_each;
use crate::op::{Integer, Number, Operator, Wgsl};
use crate::{Binned, Edges, Element, Groups, HostInput, Item, Order, Result};
use bytemuck::Pod;

impl Gpu {
    /// Uploads keys, unless they are more than a sort takes.
    async fn upload_to_sort<K>(&self, keys: &Bytes<'_>) -> Result<Slice<K>> {
        Sorter::check_len(keys.len()?, &self.context.target().limits)?;
        self.upload_range(keys, 0).await
    }

    /// The keys in order. See [`Sort`](super::super::Sort) for that order and the limit.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, Order};
    /// # let gpu = Gpu::open().await?;
    /// assert_eq!(gpu.sort(&[3, -1, 7], Order::Ascending).await?, [-1, 3, 7]);
    /// assert_eq!(gpu.argsort(&[3, -1, 7], Order::Descending).await?, [2, 0, 1]);
    /// assert_eq!(gpu.sort_pairs(&[9, 4], &[0.5f32, 2.0], Order::Ascending).await?, (vec![4, 9], vec![2.0, 0.5]));
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn sort<K: Number + Pod>(&self, keys: &[K], order: Order) -> Result<Vec<K>> {
        self.sort_with(self.context.sort::<K>(), (&keys).erased()?, order).await
    }

    pub(in super::super) async fn sort_with<K, Q: Pod>(
        &self,
        sort: Builder<Sort<K>>,
        keys: Bytes<'_>,
        order: Order,
    ) -> Result<Vec<Q>> {
        let (input, sorted) = (self.upload_to_sort(&keys).await?, self.output(keys.layouts[0], keys.len()?)?);
        self.collect(Some(&sort.compile_lazily()?.order(order).bind(input, &sorted.slice)?), &sorted).await
    }

    /// The positions of the keys, in the order of [`sort`](Self::sort).
    pub async fn argsort<K: Number>(&self, keys: &[K], order: Order) -> Result<Vec<u32>> {
        self.argsort_with(self.context.sort::<K>(), (&keys).erased()?, order).await
    }

    pub(in super::super) async fn argsort_with<K>(
        &self,
        sort: Builder<Sort<K>>,
        keys: Bytes<'_>,
        order: Order,
    ) -> Result<Vec<u32>> {
        let (input, positions) = (self.upload_to_sort(&keys).await?, self.allocate(keys.len()?)?);
        let plan = sort.compile_lazily()?.order(order).bind_positions(input, &positions)?;
        self.run_and_read(Some(&plan), &positions).await
    }

    /// The keys in the order of [`sort`](Self::sort), and their values in the same.
    pub async fn sort_pairs<K: Number + Pod, V: Element + Pod>(
        &self,
        keys: &[K],
        values: &[V],
        order: Order,
    ) -> Result<(Vec<K>, Vec<V>)> {
        let len = keys.len() as u64;
        check_one_each("values", values.len(), len)?;
        let (keys, values) = (self.upload_to_sort::<K>(&(&keys).erased()?).await?, self.upload_paced(values).await?);
        let (sorted_keys, sorted_values) = (self.allocate(len)?, self.allocate(len)?);
        let sort = self.context.sort().compile_lazily()?.order(order);
        let plan = sort.bind_pairs(keys, values, &sorted_keys, &sorted_values)?;
        Ok((self.run_and_read(Some(&plan), &sorted_keys).await?, self.read(sorted_values).await?))
    }

    /// Reduces the elements of each distinct key. See [`ReduceGroups`](super::super::ReduceGroups).
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// let groups = gpu.reduce_groups(Sum, &[1.0f32, 2.0, 4.0], &[70u32, 5, 70]).await?;
    /// assert_eq!((groups.keys, groups.results), (vec![5, 70], vec![2.0, 5.0]));
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn reduce_groups<T: Item, K: Number + Pod, O: Operator<T>>(
        &self,
        op: O,
        input: impl HostInput<T>,
        keys: &[K],
    ) -> Result<Groups<K, O::Output>> {
        self.reduce_groups_with(self.context.reduce_groups::<T, K, O>(op), input.erased()?, (&keys).erased()?).await
    }

    pub(in super::super) async fn reduce_groups_with<T, K, O, Q: Pod, R: Pod>(
        &self,
        reduce: Builder<ReduceGroups<T, K, O>>,
        input: Bytes<'_>,
        keys: Bytes<'_>,
    ) -> Result<Groups<Q, R>> {
        let (len, reduce) = (input.len()?, reduce.compile_for_host(input.len()?)?);
        check_one_each("keys", keys.len()? as usize, len)?;
        let (keys, count) = (self.upload_to_sort(&keys).await?, self.allocate(1)?);
        let (output, distinct) = (self.output(reduce.compiled.output, len)?, self.output(reduce.compiled.key, len)?);
        let plan =
            reduce.group_keys(&distinct.slice).bind(self.upload_input(&input).await?, keys, &output.slice, &count)?;
        let count = self.run_and_read(Some(&plan), &count).await?[0];
        let keys = self.collect(None, &distinct.first(count)).await?;
        Ok(Groups { keys, results: self.collect(None, &output.first(count)).await? })
    }

    /// Reduces the elements of each key below `bins`. The input must fit one buffer; for more there is
    /// [`bin_stream`](Self::bin_stream). See [`ReduceBins`](super::super::ReduceBins).
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// let sums = gpu.reduce_bins(Sum, &[1u32, 2, 4, 8], &[2, 0, 2, -1], 3).await?;
    /// assert_eq!((sums.results, sums.left_out), (vec![2, 0, 5], 1));
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn reduce_bins<T: Item, K: Integer, O: Operator<T>>(
        &self,
        op: O,
        input: impl HostInput<T>,
        keys: &[K],
        bins: u32,
    ) -> Result<Binned<O::Output>> {
        self.reduce_bins_with(self.context.reduce_bins::<T, K, O>(op), input.erased()?, (&keys).erased()?, bins).await
    }

    pub(in super::super) async fn reduce_bins_with<T, K, O, R: Pod>(
        &self,
        reduce: Builder<ReduceBins<T, K, O>>,
        input: Bytes<'_>,
        keys: Bytes<'_>,
        bins: u32,
    ) -> Result<Binned<R>> {
        let reduce = reduce.compile_for_host(input.len()?)?;
        check_one_each("keys", keys.len()? as usize, input.len()?)?;
        let (input, keys) = (self.upload_input(&input).await?, self.upload_range(&keys, 0).await?);
        let output = self.output(reduce.compiled.output, bins.into())?;
        self.binned(output, move |output, left_out| reduce.left_out(left_out).bind(input, keys, bins, output)).await
    }

    /// The same, with keys from a function. See [`Context::reduce_bins_by`](super::Context::reduce_bins_by).
    pub async fn reduce_bins_by<T: Item, O: Operator<T>>(
        &self,
        key: Wgsl,
        op: O,
        input: impl HostInput<T>,
        bins: u32,
    ) -> Result<Binned<O::Output>> {
        let reduce = self.context.reduce_bins_by(key, op).compile_for_host(input.element_count()?)?;
        let input = self.upload_input(&input.erased()?).await?;
        let output = self.output(reduce.compiled.output, bins.into())?;
        self.binned(output, move |output, left_out| reduce.left_out(left_out).bind(input, bins, output)).await
    }

    /// Counts the values in each bin, however many. See [`Histogram`](super::super::Histogram).
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Edges, Gpu};
    /// # let gpu = Gpu::open().await?;
    /// assert_eq!(gpu.histogram(&[0.1f32, 0.5, 1.0], &Edges::even(2, 0.0, 1.0)?).await?.results, [1, 2]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn histogram<T: Element>(&self, values: &[T], edges: &Edges) -> Result<Binned<u64>> {
        let mut stream = self.histogram_stream::<T>(edges)?;
        stream.feed(values).await?;
        stream.finish().await
    }

    /// Reduces the weights of the values in each bin. They must fit one buffer; for more there is
    /// [`weighted_histogram_stream`](Self::weighted_histogram_stream).
    pub async fn weighted_histogram<T: Element, W: Element, O: Operator<W>>(
        &self,
        op: O,
        values: &[T],
        weights: &[W],
        edges: &Edges,
    ) -> Result<Binned<O::Output>> {
        let histogram = self.context.weighted_histogram::<T, W, O>(op);
        self.weighted_histogram_with(histogram, (&values).erased()?, (&weights).erased()?, edges).await
    }

    pub(in super::super) async fn weighted_histogram_with<T, W, O, R: Pod>(
        &self,
        histogram: Builder<WeightedHistogram<T, W, O>>,
        values: Bytes<'_>,
        weights: Bytes<'_>,
        edges: &Edges,
    ) -> Result<Binned<R>> {
        check_one_each("weights", weights.len()? as usize, values.len()?)?;
        let histogram = histogram.compile_for_host(values.len()?)?;
        let output = self.output(histogram.compiled.output, histogram.compiled.program.all_bins(edges.bins())?)?;
        let (values, weights) = (self.upload_input(&values).await?, self.upload_range(&weights, 0).await?);
        self.binned(output, move |output, left_out| histogram.left_out(left_out).bind(values, weights, edges, output))
            .await
    }

    async fn binned<O, R: Pod>(
        &self,
        output: Output<O>,
        bind: impl FnOnce(&Slice<O>, &Slice<u32>) -> Result<Plan>,
    ) -> Result<Binned<R>> {
        let left_out = self.allocate(1)?;
        let results = self.collect(Some(&bind(&output.slice, &left_out)?), &output).await?;
        Ok(Binned { results, left_out: self.read(left_out).await?[0].into() })
    }
}
