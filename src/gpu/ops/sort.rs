//! The sort.

#[cfg(feature = "dynamic")]
use super::runtime::dynamic::{self, Scalar, Untyped, Values};
use super::runtime::{
    Axis, Binder, Builder, Context, Gpu, Input, Plan, RawInput, RawSlice, Slice, host_calls, operation,
};
use crate::op::Number;
use crate::plan::{Choices, LineSorter, Segments, Sorting, Spec, View, check_sort_len};
use crate::types::{Bytes, ErasedInput as _, Layout, check_covering, check_key_bits, check_offsets, check_one_each};
use crate::{Element, Error, Order, Result};
use bytemuck::Pod;
use std::ops::Range;

operation! {
    /// A compiled stable sort by keys `K`. NaN comes last, and −0 equals 0. Keys keep their bits.
    ///
    /// It takes as many keys as one binding has words: 2²⁵ under the default limits. No workgroup waits long for another.
    /// With a length on the GPU, the outputs stay untouched beyond it.
    ///
    /// ```
    /// use wgpu_reduce::{Order, blocking::Gpu};
    ///
    /// let gpu = Gpu::open()?;
    /// let (depths, far_to_near) = (gpu.upload(&[0.5f32, 7.0, -2.0, 7.0])?, gpu.allocate(4)?);
    /// let sort = gpu.context().sort::<f32>().compile_lazily()?;
    /// gpu.run(&sort.order(Order::Descending).bind_positions(&depths, &far_to_near)?)?;
    /// assert_eq!(gpu.read(&far_to_near)?, [1, 3, 0, 2]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    plain Sort<K>: LineSorter { order: Order, bits: Range<u32>, lines: Lines }
}

/// What is sorted alone, where that is not the whole input.
#[derive(Clone)]
pub(super) enum Lines {
    Along(Box<Axis>),
    Segments(RawSlice),
}

impl Context {
    /// Begins a sort. See [`Sort`] for an example.
    pub fn sort<K: Number>(&self) -> Builder<Sort<K>> {
        Builder::new(self, Spec::tallying::<K>(), Choices::default())
    }
}

/// Where a sort writes its keys or its values.
enum Target {
    Slice(RawSlice),
    InPlace,
}

/// What a sort writes.
#[derive(Default)]
struct Outputs {
    keys: Option<Target>,
    positions: Option<RawSlice>,
    /// With the values themselves.
    values: Option<(Layout, RawSlice, Target)>,
}

impl Target {
    /// The output for `input`, which has been recorded as read under the name `read`.
    fn view(&self, binder: &mut Binder, (read, written): (&str, &str), input: View) -> Result<View> {
        match self {
            Self::Slice(slice) => binder.output(written, slice, input.layout, input.len, "one for each key"),
            Self::InPlace => {
                binder.planner.access.rewrite(read);
                Ok(input)
            }
        }
    }
}

impl<K> Sort<K> {
    /// The same sort, in this direction.
    #[must_use]
    pub fn order(&self, order: Order) -> Self {
        Self { order: Some(order), ..self.clone() }
    }

    /// The same sort, by these bits of each key alone, at one pass for every eight. They are the bits of an unsigned
    /// number that sorts as the key does: a signed key has its top bit flipped, and a negative float all of them.
    #[must_use]
    pub fn bits(&self, bits: Range<u32>) -> Self {
        Self { bits: Some(bits), ..self.clone() }
    }

    /// The same sort, of each line along one `axis` alone. Positions count from a line's start. The values and all outputs
    /// have the array's shape, in row-major order.
    ///
    /// ```
    /// use wgpu_reduce::{Axis, blocking::Gpu};
    ///
    /// let gpu = Gpu::open()?;
    /// let (matrix, sorted) = (gpu.upload(&[9, 1, 5, 3, 8, 2])?, gpu.allocate(6)?);
    /// let rows = gpu.context().sort::<i32>().compile_lazily()?.along(&Axis::new(&[2, 3], 1));
    /// gpu.run(&rows.bind(&matrix, &sorted)?)?;
    /// assert_eq!(gpu.read(&sorted)?, [1, 5, 9, 2, 3, 8]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    #[must_use]
    pub fn along(&self, axis: &Axis) -> Self {
        Self { lines: Some(Lines::Along(axis.clone().into())), ..self.clone() }
    }

    /// The same sort, of each segment alone, into the same places of the outputs. Positions count from a segment's start,
    /// and places that are in none stay untouched. Offsets are as for
    /// [`ReduceSegments::bind`](super::ReduceSegments::bind), and must fit one binding.
    #[must_use]
    pub fn segments(&self, offsets: impl Into<Slice<u32>>) -> Self {
        Self { lines: Some(Lines::Segments(offsets.into().raw)), ..self.clone() }
    }

    /// Plans the sort of `keys` into `sorted`.
    pub fn bind(&self, keys: impl Into<Input<K>>, sorted: impl Into<Slice<K>>) -> Result<Plan> {
        self.bind_raw(&keys.into().raw, Outputs { keys: Some(Target::Slice(sorted.into().raw)), ..Outputs::default() })
    }

    /// Plans the sort of `keys`, each with its element of `values`.
    pub fn bind_pairs<V: Element>(
        &self,
        keys: impl Into<Input<K>>,
        values: impl Into<Slice<V>>,
        sorted_keys: impl Into<Slice<K>>,
        sorted_values: impl Into<Slice<V>>,
    ) -> Result<Plan> {
        let values = Some((Layout::of::<V>()?, values.into().raw, Target::Slice(sorted_values.into().raw)));
        self.bind_raw(
            &keys.into().raw,
            Outputs { keys: Some(Target::Slice(sorted_keys.into().raw)), positions: None, values },
        )
    }

    /// Plans the sort of the positions of `keys`, as NumPy's `argsort`.
    pub fn bind_positions(&self, keys: impl Into<Input<K>>, positions: impl Into<Slice<u32>>) -> Result<Plan> {
        self.bind_raw(&keys.into().raw, Outputs { positions: Some(positions.into().raw), ..Outputs::default() })
    }

    /// Plans the sort of `keys` where they lie.
    pub fn bind_in_place(&self, keys: impl Into<Slice<K>>) -> Result<Plan> {
        self.bind_raw(&Input::from(keys.into()).raw, Outputs { keys: Some(Target::InPlace), ..Outputs::default() })
    }

    /// The same with their values. Dense keys of 4 or 8 bytes and values of 4, in two buffers, take scratch memory for one
    /// copy of both and about a byte a key more.
    ///
    /// ```
    /// use wgpu_reduce::blocking::Gpu;
    ///
    /// let gpu = Gpu::open()?;
    /// let (cells, ids) = (gpu.upload(&[7u64 << 40, 3, 5])?, gpu.upload(&[0u32, 1, 2])?);
    /// gpu.run(&gpu.context().sort::<u64>().compile_lazily()?.bits(0..45).bind_pairs_in_place::<u32>(&cells, &ids)?)?;
    /// assert_eq!((gpu.read(&cells)?, gpu.read(&ids)?), (vec![3, 5, 7 << 40], vec![1, 2, 0]));
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    pub fn bind_pairs_in_place<V: Element>(
        &self,
        keys: impl Into<Slice<K>>,
        values: impl Into<Slice<V>>,
    ) -> Result<Plan> {
        let values = Some((Layout::of::<V>()?, values.into().raw, Target::InPlace));
        self.bind_raw(&Input::from(keys.into()).raw, Outputs { keys: Some(Target::InPlace), positions: None, values })
    }

    fn bind_raw(&self, keys: &RawInput, outputs: Outputs) -> Result<Plan> {
        let linked = &self.compiled.program.sorter.radix.mover.linked;
        let (order, bits) = (self.order.unwrap_or_default(), self.bits.clone().unwrap_or(0..8 * linked.inputs[0].size));
        check_key_bits(&bits, linked.inputs[0].size)?;
        let axis = if let Some(Lines::Along(axis)) = &self.lines { Some(&**axis) } else { None };
        if matches!(outputs.keys, Some(Target::InPlace)) && axis.is_some_and(|axis| !axis.array.is_dense()) {
            return Err(Error::Invalid(
                "an array with strides or a row pitch cannot be sorted in place; give the sort an output".into(),
            ));
        }
        self.compiled.bind(|binder, sorter| {
            let shaped = binder.shaped(keys, axis, linked)?;
            let len = if axis.is_some() { shaped.array.counts()?.elements.into() } else { shaped.source.len };
            check_sort_len(len.capacity, &binder.planner.limits)?;
            let keys = sorter.in_row_major_order(&mut binder.planner, &shaped)?;
            let mut sorting = Sorting { order, bits, ..Sorting::of(keys, len) };
            if let Some(target) = &outputs.keys {
                sorting.sorted_keys = Some(target.view(binder, ("input", "output of keys"), keys)?);
            }
            if let Some(slice) = &outputs.positions {
                sorting.positions =
                    Some(binder.output("output of positions", slice, Layout::WORD, keys.len, "one for each key")?);
            }
            if let Some((layout, from, to)) = &outputs.values {
                let from = match axis {
                    Some(_) => binder.fixed("slice of values", from, *layout).map(|_| from)?,
                    None => from,
                };
                let from = binder.beside("slice of values", from, *layout, &mut sorting.len)?;
                sorting.carried.push((from, to.view(binder, ("slice of values", "output of values"), from)?));
            }
            match &self.lines {
                None => sorter.sorter.plan(&mut binder.planner, &sorting),
                Some(Lines::Along(_)) => sorter.plan_axis(&mut binder.planner, &sorting, &shaped),
                Some(Lines::Segments(offsets)) => {
                    let offsets = binder.offsets(offsets, self.compiled.is_hosted)?;
                    let segments = Segments::new(&mut binder.planner, offsets, sorting.len)?;
                    sorter.plan_segments(&mut binder.planner, &sorting, &segments)
                }
            }
        })
    }
}

/// The lines of a host call.
#[derive(Clone, Copy)]
enum HostLines<'a> {
    Whole,
    Along(&'a Axis),
    Segments(&'a [u32]),
}

impl<K> Builder<Sort<K>> {
    /// The sort, the keys on the device, and the number of results.
    async fn prepare(
        self,
        gpu: &Gpu,
        keys: &Bytes<'_>,
        lines: HostLines<'_>,
        order: Order,
    ) -> Result<(Sort<K>, Slice<K>, u64)> {
        let len = if let HostLines::Along(axis) = lines { axis.counts_of(keys)?.elements } else { keys.len()? };
        check_sort_len(len, &gpu.context().platform().limits)?;
        let sort = self.compile_for_host(len)?.order(order);
        let sort = match lines {
            HostLines::Whole => sort,
            HostLines::Along(axis) => sort.along(axis),
            HostLines::Segments(offsets) => {
                check_offsets(offsets, len).and_then(|()| check_covering(offsets, len))?;
                sort.segments(gpu.upload_paced(offsets).await?)
            }
        };
        Ok((sort, gpu.upload_range(keys, 0).await?, len))
    }

    async fn run<R: Pod>(self, gpu: &Gpu, keys: Bytes<'_>, lines: HostLines<'_>, order: Order) -> Result<Vec<R>> {
        let (sort, input, len) = self.prepare(gpu, &keys, lines, order).await?;
        let sorted = gpu.output(keys.layouts[0], len)?;
        gpu.collect(Some(&sort.bind(input, &sorted.slice)?), &sorted).await
    }

    async fn run_for_positions(
        self,
        gpu: &Gpu,
        keys: Bytes<'_>,
        lines: HostLines<'_>,
        order: Order,
    ) -> Result<Vec<u32>> {
        let (sort, input, len) = self.prepare(gpu, &keys, lines, order).await?;
        let positions = gpu.allocate(len)?;
        gpu.run_and_read(Some(&sort.bind_positions(input, &positions)?), &positions).await
    }
}

impl Gpu {
    async fn run_for_pairs<K: Number + Pod, V: Element + Pod>(
        &self,
        (keys, values): (&[K], &[V]),
        lines: HostLines<'_>,
        order: Order,
    ) -> Result<(Vec<K>, Vec<V>)> {
        let (sort, input, len) = self.context().sort::<K>().prepare(self, &(&keys).erased()?, lines, order).await?;
        check_one_each("values", values.len(), len)?;
        let (sorted_keys, sorted_values) = (self.allocate(len)?, self.allocate(len)?);
        let plan = sort.bind_pairs(input, self.upload_paced(values).await?, &sorted_keys, &sorted_values)?;
        Ok((self.run_and_read(Some(&plan), &sorted_keys).await?, self.read(sorted_values).await?))
    }
}

host_calls! { Gpu;
    /// The keys in order. See [`Sort`] for that order and the limit.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, Order};
    /// # let gpu = Gpu::open().await?;
    /// assert_eq!(gpu.sort(&[3, -1, 7], Order::Ascending).await?, [-1, 3, 7]);
    /// assert_eq!(gpu.argsort(&[3, -1, 7], Order::Descending).await?, [2, 0, 1]);
    /// assert_eq!(gpu.sort_pairs(&[9, 4], &[0.5f32, 2.0], Order::Ascending).await?, (vec![4, 9], vec![2.0, 0.5]));
    /// assert_eq!(gpu.sort_segments(&[3, -1, 7, 2], &[0, 2, 4], Order::Ascending).await?, [-1, 3, 2, 7]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn sort[K: Number + Pod](&self, keys: &[K], order: Order) -> Result<Vec<K>> {
        self.context().sort::<K>().run(self, (&keys).erased()?, HostLines::Whole, order).await
    }

    /// The positions of the keys, in the order of [`sort`](Self::sort).
    pub async fn argsort[K: Number](&self, keys: &[K], order: Order) -> Result<Vec<u32>> {
        self.context().sort::<K>().run_for_positions(self, (&keys).erased()?, HostLines::Whole, order).await
    }

    /// The keys in the order of [`sort`](Self::sort), and their values in the same.
    pub async fn sort_pairs[K: Number + Pod, V: Element + Pod](
        &self, keys: &[K], values: &[V], order: Order,
    ) -> Result<(Vec<K>, Vec<V>)> {
        self.run_for_pairs((keys, values), HostLines::Whole, order).await
    }

    /// As [`sort`](Self::sort), for each line along `axis`. See [`Sort::along`].
    pub async fn sort_axis[K: Number + Pod](&self, keys: &[K], axis: &Axis, order: Order) -> Result<Vec<K>> {
        self.context().sort::<K>().run(self, (&keys).erased()?, HostLines::Along(axis), order).await
    }

    /// As [`argsort`](Self::argsort), for each line along `axis`.
    pub async fn argsort_axis[K: Number](&self, keys: &[K], axis: &Axis, order: Order) -> Result<Vec<u32>> {
        self.context().sort::<K>().run_for_positions(self, (&keys).erased()?, HostLines::Along(axis), order).await
    }

    /// As [`sort_pairs`](Self::sort_pairs), for each line along `axis`.
    pub async fn sort_pairs_axis[K: Number + Pod, V: Element + Pod](
        &self, keys: &[K], values: &[V], axis: &Axis, order: Order,
    ) -> Result<(Vec<K>, Vec<V>)> {
        self.run_for_pairs((keys, values), HostLines::Along(axis), order).await
    }

    /// As [`sort`](Self::sort), for each segment. The offsets run from 0 to the number of keys.
    pub async fn sort_segments[K: Number + Pod](&self, keys: &[K], offsets: &[u32], order: Order) -> Result<Vec<K>> {
        self.context().sort::<K>().run(self, (&keys).erased()?, HostLines::Segments(offsets), order).await
    }

    /// As [`argsort`](Self::argsort), for each segment.
    pub async fn argsort_segments[K: Number](&self, keys: &[K], offsets: &[u32], order: Order) -> Result<Vec<u32>> {
        self.context().sort::<K>().run_for_positions(self, (&keys).erased()?, HostLines::Segments(offsets), order).await
    }

    /// As [`sort_pairs`](Self::sort_pairs), for each segment.
    pub async fn sort_pairs_segments[K: Number + Pod, V: Element + Pod](
        &self, keys: &[K], values: &[V], offsets: &[u32], order: Order,
    ) -> Result<(Vec<K>, Vec<V>)> {
        self.run_for_pairs((keys, values), HostLines::Segments(offsets), order).await
    }
}

#[cfg(feature = "dynamic")]
impl dynamic::Context {
    /// As [`Context::sort`].
    pub fn sort(&self, key: Scalar) -> Builder<Sort<Untyped>> {
        Builder::new(&self.0, dynamic::tallying(key), Choices::default())
    }
}

host_calls! { dynamic::Gpu;
    pub async fn sort[](&self, keys: Values<'_>, order: Order) -> Result<Vec<u8>> {
        self.context().sort(keys.scalar()).run(&self.0, keys.bytes(1)?, HostLines::Whole, order).await
    }

    pub async fn argsort[](&self, keys: Values<'_>, order: Order) -> Result<Vec<u32>> {
        self.context().sort(keys.scalar()).run_for_positions(&self.0, keys.bytes(1)?, HostLines::Whole, order).await
    }

    pub async fn sort_axis[](&self, keys: Values<'_>, axis: &Axis, order: Order) -> Result<Vec<u8>> {
        self.context().sort(keys.scalar()).run(&self.0, keys.bytes(1)?, HostLines::Along(axis), order).await
    }

    pub async fn argsort_axis[](&self, keys: Values<'_>, axis: &Axis, order: Order) -> Result<Vec<u32>> {
        self.context().sort(keys.scalar()).run_for_positions(&self.0, keys.bytes(1)?, HostLines::Along(axis), order).await
    }

    pub async fn sort_segments[](&self, keys: Values<'_>, offsets: &[u32], order: Order) -> Result<Vec<u8>> {
        self.context().sort(keys.scalar()).run(&self.0, keys.bytes(1)?, HostLines::Segments(offsets), order).await
    }

    pub async fn argsort_segments[](&self, keys: Values<'_>, offsets: &[u32], order: Order) -> Result<Vec<u32>> {
        let lines = HostLines::Segments(offsets);
        self.context().sort(keys.scalar()).run_for_positions(&self.0, keys.bytes(1)?, lines, order).await
    }
}
