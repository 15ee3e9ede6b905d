//! The sort.

#[cfg(feature = "dynamic")]
use super::runtime::dynamic::{self, Scalar, Untyped, Values};
use super::runtime::{Builder, Context, Gpu, Input, Plan, RawInput, RawSlice, Slice, host_calls, operation};
use crate::op::Number;
use crate::plan::{Choices, Sorter, Sorting, Spec};
use crate::types::{Bytes, ErasedInput as _, Layout, check_one_each};
use crate::{Element, Error, Order, Result};
use bytemuck::Pod;
use std::ops::Range;

operation! {
    /// A compiled stable radix sort by keys `K`. NaN comes last, and −0 equals 0. Keys keep their bits.
    ///
    /// It takes as many keys as one binding has words: 2²⁵ under the default limits. No workgroup waits for another.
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
    plain Sort<K>: Sorter { order: Order, bits: Range<u32> }
}

impl Context {
    /// Begins a sort. See [`Sort`] for an example.
    pub fn sort<K: Number>(&self) -> Builder<Sort<K>> {
        Builder::new(self, Spec::tallying::<K>(), Choices::default())
    }
}

/// What a sort writes.
#[derive(Default)]
struct Outputs {
    keys: Option<RawSlice>,
    positions: Option<RawSlice>,
    /// With the values themselves.
    values: Option<(Layout, RawSlice, RawSlice)>,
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

    /// Plans the sort of `keys` into `sorted`.
    pub fn bind(&self, keys: impl Into<Input<K>>, sorted: impl Into<Slice<K>>) -> Result<Plan> {
        self.bind_raw(&keys.into().raw, Outputs { keys: Some(sorted.into().raw), ..Outputs::default() })
    }

    /// Plans the sort of `keys`, each with its element of `values`.
    pub fn bind_pairs<V: Element>(
        &self,
        keys: impl Into<Input<K>>,
        values: impl Into<Slice<V>>,
        sorted_keys: impl Into<Slice<K>>,
        sorted_values: impl Into<Slice<V>>,
    ) -> Result<Plan> {
        let values = Some((Layout::of::<V>()?, values.into().raw, sorted_values.into().raw));
        self.bind_raw(&keys.into().raw, Outputs { keys: Some(sorted_keys.into().raw), positions: None, values })
    }

    /// Plans the sort of the positions of `keys`, as NumPy's `argsort`.
    pub fn bind_positions(&self, keys: impl Into<Input<K>>, positions: impl Into<Slice<u32>>) -> Result<Plan> {
        self.bind_raw(&keys.into().raw, Outputs { positions: Some(positions.into().raw), ..Outputs::default() })
    }

    fn bind_raw(&self, keys: &RawInput, outputs: Outputs) -> Result<Plan> {
        let (key, order) = (self.compiled.program.mover.linked.inputs[0], self.order.unwrap_or_default());
        let (width, bits) = (8 * key.size, self.bits.clone().unwrap_or(0..8 * key.size));
        if bits.start > bits.end || bits.end > width {
            return Err(Error::Invalid(format!("the keys have no bits {bits:?}; give a range within 0..{width}")));
        }
        self.compiled.bind(|binder, sorter| {
            let source = binder.source(keys, &sorter.mover.linked)?;
            let (len, why) = (source.len, "one for each key");
            Sorter::check_len(len.capacity, &binder.planner.limits)?;
            let mut output = |what: &str, slice: Option<&RawSlice>, layout: Layout| {
                slice.map(|slice| binder.output(what, slice, layout, len.capacity, why)).transpose()
            };
            let sorted_keys = output("output of keys", outputs.keys.as_ref(), key)?;
            let positions = output("output of positions", outputs.positions.as_ref(), Layout::WORD)?;
            let mut carried = Vec::new();
            if let Some((layout, from, to)) = &outputs.values {
                let from = binder.beside("slice of values", from, *layout, &source)?;
                carried.push((from, binder.output("output of values", to, *layout, len.capacity, why)?));
            }
            let keys = sorter.mover.buffered(&mut binder.planner, &source)?[0];
            sorter.plan(&mut binder.planner, &Sorting { keys, len, order, bits, sorted_keys, positions, carried })
        })
    }
}

impl Gpu {
    /// Uploads keys, unless they are more than a sort takes.
    async fn upload_to_sort<K>(&self, keys: &Bytes<'_>) -> Result<Slice<K>> {
        Sorter::check_len(keys.len()?, &self.context().platform().limits)?;
        self.upload_range(keys, 0).await
    }
}

impl<K> Builder<Sort<K>> {
    async fn run<R: Pod>(self, gpu: &Gpu, keys: Bytes<'_>, order: Order) -> Result<Vec<R>> {
        let (input, sorted) = (gpu.upload_to_sort(&keys).await?, gpu.output(keys.layouts[0], keys.len()?)?);
        gpu.collect(Some(&self.compile_lazily()?.order(order).bind(input, &sorted.slice)?), &sorted).await
    }

    async fn run_for_positions(self, gpu: &Gpu, keys: Bytes<'_>, order: Order) -> Result<Vec<u32>> {
        let (input, positions) = (gpu.upload_to_sort(&keys).await?, gpu.allocate(keys.len()?)?);
        let plan = self.compile_lazily()?.order(order).bind_positions(input, &positions)?;
        gpu.run_and_read(Some(&plan), &positions).await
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
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn sort[K: Number + Pod](&self, keys: &[K], order: Order) -> Result<Vec<K>> {
        self.context().sort::<K>().run(self, (&keys).erased()?, order).await
    }

    /// The positions of the keys, in the order of [`sort`](Self::sort).
    pub async fn argsort[K: Number](&self, keys: &[K], order: Order) -> Result<Vec<u32>> {
        self.context().sort::<K>().run_for_positions(self, (&keys).erased()?, order).await
    }

    /// The keys in the order of [`sort`](Self::sort), and their values in the same.
    pub async fn sort_pairs[K: Number + Pod, V: Element + Pod](
        &self, keys: &[K], values: &[V], order: Order,
    ) -> Result<(Vec<K>, Vec<V>)> {
        let len = keys.len() as u64;
        check_one_each("values", values.len(), len)?;
        let (keys, values) = (self.upload_to_sort::<K>(&(&keys).erased()?).await?, self.upload_paced(values).await?);
        let (sorted_keys, sorted_values) = (self.allocate(len)?, self.allocate(len)?);
        let sort = self.context().sort().compile_lazily()?.order(order);
        let plan = sort.bind_pairs(keys, values, &sorted_keys, &sorted_values)?;
        Ok((self.run_and_read(Some(&plan), &sorted_keys).await?, self.read(sorted_values).await?))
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
        self.context().sort(keys.scalar()).run(&self.0, keys.bytes(1)?, order).await
    }

    pub async fn argsort[](&self, keys: Values<'_>, order: Order) -> Result<Vec<u32>> {
        self.context().sort(keys.scalar()).run_for_positions(&self.0, keys.bytes(1)?, order).await
    }
}
