//! The sort and the top-k by a WGSL function of the element.

use super::runtime::{Axis, Builder, Context, Gpu, Input, Plan, RawInput, RawSlice, Slice, host_calls, operation};
use super::top::plan_top;
use crate::op::{Wgsl, Word};
use crate::plan::{Choices, Keyed, Sorter, Sorting, Source, Spec, TopFinder, check_sort_len};
use crate::types::{Layout, check_k, check_key_bits};
use crate::{Element, Error, Extreme, HostInput, Item, Order, Ranked, Result};
use bytemuck::Pod;
use std::ops::Range;

operation! {
    /// A compiled [`Sort`](super::Sort) of elements `T` by keys `K`, which a function makes of them. Its source defines
    /// `fn key(x: T, at: WrPosition) -> K`, where the position is optional and a key of 64 bits is a `vec2<u32>`. It runs
    /// once for each element.
    ///
    /// ```
    /// use wgpu_reduce::{Order, blocking::Gpu, op::Wgsl};
    ///
    /// let gpu = Gpu::open()?;
    /// let (points, far_to_near) = (gpu.upload(&[[0.0f32, 1.0], [3.0, 4.0], [2.0, 0.0]])?, gpu.allocate(3)?);
    /// let distance = Wgsl::new("distance", "fn key(p: vec2<f32>) -> f32 { return length(p); }");
    /// let sort = gpu.context().sort_by::<[f32; 2], f32>(distance).compile_lazily()?;
    /// gpu.run(&sort.order(Order::Descending).bind_positions(&points, &far_to_near)?)?;
    /// assert_eq!(gpu.read(&far_to_near)?, [1, 2, 0]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    SortBy<T, K>: Keyed<Sorter> { order: Order, bits: Range<u32>, sorted_keys: RawSlice }
}

operation! {
    /// A compiled [`Top`](super::Top) of elements `T` by keys `K`, which a function makes of them as for [`SortBy`]. It
    /// gives the best keys, and the positions of their elements.
    ///
    /// ```
    /// use wgpu_reduce::{Extreme, blocking::Gpu, op::Wgsl};
    ///
    /// let gpu = Gpu::open()?;
    /// let (errors, worst, positions) = (gpu.upload(&[1, -7, 3])?, gpu.allocate(2)?, gpu.allocate(2)?);
    /// let size = Wgsl::new("size", "fn key(x: i32) -> u32 { return u32(abs(x)); }");
    /// let top = gpu.context().top_by::<i32, u32>(size, Extreme::Greatest).compile_lazily()?;
    /// gpu.run(&top.bind(&errors, 2, &worst, &positions)?)?;
    /// assert_eq!((gpu.read(&worst)?, gpu.read(&positions)?), (vec![7, 3], vec![1, 2]));
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    TopBy<T, K>: Keyed<TopFinder> {}
}

fn choices_for<K: Word>() -> Choices {
    Choices { key: Layout::of::<K>().unwrap_or(Layout::WORD), ..Choices::default() }
}

impl Context {
    /// Begins a sort by a function. See [`SortBy`] for an example.
    pub fn sort_by<T: Element, K: Word>(&self, key: Wgsl) -> Builder<SortBy<T, K>> {
        Builder::new(self, Spec::keying::<T, K>(key), choices_for::<K>())
    }

    /// Begins a top-k by a function. See [`TopBy`] for an example.
    pub fn top_by<T: Item, K: Word>(&self, key: Wgsl, extreme: Extreme) -> Builder<TopBy<T, K>> {
        Builder::new(self, Spec::keying::<T, K>(key), Choices { extreme, ..choices_for::<K>() })
    }
}

impl<T, K> SortBy<T, K> {
    /// As [`Sort::order`](super::Sort::order).
    #[must_use]
    pub fn order(&self, order: Order) -> Self {
        Self { order: Some(order), ..self.clone() }
    }

    /// As [`Sort::bits`](super::Sort::bits).
    #[must_use]
    pub fn bits(&self, bits: Range<u32>) -> Self {
        Self { bits: Some(bits), ..self.clone() }
    }

    /// The same sort, which also writes the keys, in order, to `keys`.
    #[must_use]
    pub fn sorted_keys(&self, keys: impl Into<Slice<K>>) -> Self {
        Self { sorted_keys: Some(keys.into().raw), ..self.clone() }
    }

    /// Plans the sort of the elements of `input` into `sorted`.
    pub fn bind(&self, input: impl Into<Input<T>>, sorted: impl Into<Slice<T>>) -> Result<Plan> {
        self.bind_raw(&input.into().raw, &sorted.into().raw, false)
    }

    /// Plans the sort of their positions.
    pub fn bind_positions(&self, input: impl Into<Input<T>>, positions: impl Into<Slice<u32>>) -> Result<Plan> {
        self.bind_raw(&input.into().raw, &positions.into().raw, true)
    }

    fn bind_raw(&self, input: &RawInput, output: &RawSlice, is_positions: bool) -> Result<Plan> {
        let key = self.compiled.key;
        let (order, bits) = (self.order.unwrap_or_default(), self.bits.clone().unwrap_or(0..8 * key.size));
        check_key_bits(&bits, key.size)?;
        self.compiled.bind(|binder, keyed| {
            let source = binder.source(input, &keyed.mapper.linked)?;
            let (len, why) = (source.len.capacity, "one for each of the input");
            check_sort_len(len, &binder.planner.limits)?;
            let sorted_keys =
                self.sorted_keys.as_ref().map(|slice| binder.output("output of keys", slice, key, len, why));
            let layout = if is_positions { Layout::WORD } else { keyed.mapper.linked.inputs[0] };
            let output = binder.output("output", output, layout, len, why)?;
            let (planner, sorter) = (&mut binder.planner, &keyed.inner);
            let keys = keyed.keys_of(planner, &source)?;
            let mut sorting =
                Sorting { order, bits, sorted_keys: sorted_keys.transpose()?, ..Sorting::of(keys, source.len) };
            match is_positions {
                true => sorting.positions = Some(output),
                false => sorting.carried.push((sorter.radix.mover.buffered(planner, &source)?[0], output)),
            }
            sorter.plan(planner, &sorting)
        })
    }
}

impl<T, K> TopBy<T, K> {
    /// Plans the `k` best keys of `input` into `keys`, and their positions into `positions`.
    pub fn bind(
        &self,
        input: impl Into<Input<T>>,
        k: u32,
        keys: impl Into<Slice<K>>,
        positions: impl Into<Slice<u32>>,
    ) -> Result<Plan> {
        self.bind_raw(&input.into().raw, None, k, [keys.into().raw, positions.into().raw])
    }

    /// As [`Top::bind_axis`](super::Top::bind_axis), for an array in row-major order. The function is told an element's
    /// index in the whole array.
    pub fn bind_axis(
        &self,
        input: impl Into<Input<T>>,
        axis: &Axis,
        k: u32,
        keys: impl Into<Slice<K>>,
        positions: impl Into<Slice<u32>>,
    ) -> Result<Plan> {
        if !axis.array.is_dense() {
            return Err(Error::Invalid(
                "a key function takes an array with no strides or row pitch; remove them".into(),
            ));
        }
        self.bind_raw(&input.into().raw, Some(axis), k, [keys.into().raw, positions.into().raw])
    }

    fn bind_raw(&self, input: &RawInput, axis: Option<&Axis>, k: u32, outputs: [RawSlice; 2]) -> Result<Plan> {
        self.compiled.bind(|binder, keyed| {
            let mut shaped = binder.shaped(input, axis, &keyed.mapper.linked)?;
            let source = shaped.source.part(0, shaped.array.counts()?.elements);
            shaped.source = Source::of(vec![keyed.keys_of(&mut binder.planner, &source)?], source.len);
            plan_top(binder, &keyed.inner, &shaped, k, outputs)
        })
    }
}

host_calls! { Gpu;
    /// The keys that the function `key` makes of `elements`, in order, and the elements in the same. See [`SortBy`].
    pub async fn sort_by[T: Element + Pod, K: Word](
        &self, key: Wgsl, elements: &[T], order: Order,
    ) -> Result<(Vec<K>, Vec<T>)> {
        let len = elements.len() as u64;
        check_sort_len(len, &self.context().platform().limits)?;
        let sort = self.context().sort_by::<T, K>(key).compile_for_host(len)?.order(order);
        let (keys, sorted) = (self.allocate(len)?, self.allocate(len)?);
        let plan = sort.sorted_keys(&keys).bind(self.upload_paced(elements).await?, &sorted)?;
        Ok((self.run_and_read(Some(&plan), &keys).await?, self.read(sorted).await?))
    }

    /// The `k` best keys that the function `key` makes of `input`, which must fit one buffer. See [`TopBy`].
    pub async fn top_by[T: Item, K: Word](
        &self, key: Wgsl, extreme: Extreme, input: impl HostInput<T>, k: u32,
    ) -> Result<Ranked<K>> {
        let builder = self.context().top_by::<T, K>(key, extreme);
        let input = builder.raw.bytes_of(&input)?;
        check_k(k, input.len()?)?;
        let (top, values, positions) = (builder.compile_for_host(input.len()?)?, self.allocate(k.into())?, self.allocate(k.into())?);
        let plan = top.bind(self.upload_input(&input).await?, k, &values, &positions)?;
        Ok(Ranked { values: self.run_and_read(Some(&plan), &values).await?, positions: self.read(positions).await? })
    }
}
