//! The reduce by any key.

use super::runs::{self, ByKey};
#[cfg(feature = "dynamic")]
use super::runtime::dynamic::{self, Op, Untyped, Values, layout_of};
use super::runtime::{Builder, Context, Gpu, Input, Plan, RawSlice, Slice, host_calls, operation};
use crate::op::{Integer, Number, Operator};
use crate::plan::{Choices, Grouper, Spec, check_sort_len};
use crate::types::{Bytes, ErasedInput as _, Layout};
use crate::{Groups, HostInput, Item, Result, Scalar};
use bytemuck::Pod;
use std::ops::Range;

operation! {
    /// A compiled reduce of the elements of each distinct key `K`, in any order of keys. Each result has the bits of
    /// reducing its elements alone, in input order.
    ///
    /// It sorts, and so has the limit and the order of a [`Sort`](super::Sort). Among floats both zeros are one key
    /// and so are all NaNs, with the bits of the first. For keys below a known count, [`ReduceBins`](super::ReduceBins)
    /// is faster.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, op::Sum};
    ///
    /// let gpu = Gpu::open()?;
    /// let (values, keys) = (gpu.upload(&[1.0f32, 2.0, 4.0])?, gpu.upload(&[70u32, 5, 70])?);
    /// let (sums, distinct, count) = (gpu.allocate(3)?, gpu.allocate(3)?, gpu.allocate(1)?);
    /// let groups = gpu.context().reduce_groups::<f32, u32, _>(Sum).compile_lazily()?;
    /// gpu.run(&groups.group_keys(&distinct).bind(&values, &keys, &sums, &count)?)?;
    /// assert_eq!(gpu.read(&count)?, [2]);
    /// assert_eq!((gpu.read(distinct.len(2))?, gpu.read(sums.len(2))?), (vec![5, 70], vec![2.0, 5.0]));
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    ReduceGroups<T, K, O>: Grouper { group_keys: RawSlice, overflow: RawSlice }
}

impl Context {
    /// Begins a reduce of the elements of each distinct key. See [`ReduceGroups`] for an example.
    pub fn reduce_groups<T: Item, K: Number, O: Operator<T>>(&self, op: O) -> Builder<ReduceGroups<T, K, O::Output>> {
        let key = Layout::of::<K>().unwrap_or(Layout::WORD);
        Builder::new(self, Spec::of(&op), Choices { key, ..Choices::default() })
    }
}

impl<T, K: Integer, O> Builder<ReduceGroups<T, K, O>> {
    /// Groups by these bits of each key alone, as [`Sort::bits`](super::Sort::bits) has them, at one pass of the sort for
    /// every eight. A group's key is that of its first element.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, op::Sum};
    ///
    /// let gpu = Gpu::open()?;
    /// let (values, cells) = (gpu.upload(&[1u32, 2, 4])?, gpu.upload(&[1u64 << 33, 5, 1 << 33])?);
    /// let (sums, count) = (gpu.allocate(3)?, gpu.allocate(1)?);
    /// let groups = gpu.context().reduce_groups::<u32, u64, _>(Sum).bits(0..34).compile_lazily()?;
    /// gpu.run(&groups.bind(&values, &cells, &sums, &count)?)?;
    /// assert_eq!((gpu.read(&count)?, gpu.read(sums.len(2))?), (vec![2], vec![2, 5]));
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    pub fn bits(self, bits: Range<u32>) -> Self {
        self.choose(|choices| choices.key_bits = Some((bits.start, bits.end)))
    }
}

impl<T, K, O> ReduceGroups<T, K, O> {
    /// The same reduce, which also writes each group's key to `keys`.
    #[must_use]
    pub fn group_keys(&self, keys: impl Into<Slice<K>>) -> Self {
        Self { group_keys: Some(keys.into().raw), ..self.clone() }
    }

    /// The same reduce, which also writes 1 to `flag` if there were more groups than the outputs hold, else 0.
    #[must_use]
    pub fn overflow(&self, flag: impl Into<Slice<u32>>) -> Self {
        Self { overflow: Some(flag.into().raw), ..self.clone() }
    }

    /// Plans the reduce of each group into one element of `output`, from the least key up. `count` receives how many
    /// groups were written. If `output` or the slice of [`group_keys`](Self::group_keys) could be too short for them, it
    /// needs an [`overflow`](Self::overflow), and stops when one is full.
    pub fn bind(
        &self,
        input: impl Into<Input<T>>,
        keys: impl Into<Slice<K>>,
        output: impl Into<Slice<O>>,
        count: impl Into<Slice<u32>>,
    ) -> Result<Plan> {
        let by_key = ByKey {
            input: input.into().raw,
            keys: keys.into().raw,
            output: output.into().raw,
            count: count.into().raw,
            distinct: self.group_keys.as_ref(),
            overflow: self.overflow.as_ref(),
            most_results: match self.compiled.key.scalar {
                Scalar::Bool => 2,
                scalar => 256u64.saturating_pow(scalar.size() as u32),
            },
        };
        by_key.bind(&self.compiled, Grouper::plan)
    }
}

impl<T: Item, K, O> Builder<ReduceGroups<T, K, O>> {
    async fn run<Q: Pod, R: Pod>(self, gpu: &Gpu, input: impl HostInput<T>, keys: Bytes<'_>) -> Result<Groups<Q, R>> {
        check_sort_len(keys.len()?, &gpu.context().platform().limits)?;
        runs::run((self.raw, Grouper::plan), gpu, input, keys).await
    }
}

host_calls! { Gpu;
    /// Reduces the elements of each distinct key. See [`ReduceGroups`].
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// let groups = gpu.reduce_groups(Sum, &[1.0f32, 2.0, 4.0], &[70u32, 5, 70]).await?;
    /// assert_eq!((groups.keys, groups.results), (vec![5, 70], vec![2.0, 5.0]));
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn reduce_groups[T: Item, K: Number + Pod, O: Operator<T>](
        &self, op: O, input: impl HostInput<T>, keys: &[K],
    ) -> Result<Groups<K, O::Output>> {
        self.context().reduce_groups::<T, K, O>(op).run(self, input, (&keys).erased()?).await
    }
}

#[cfg(feature = "dynamic")]
impl dynamic::Context {
    /// As [`Context::reduce_groups`].
    pub fn reduce_groups(
        &self,
        element: Scalar,
        key: Scalar,
        op: impl Into<Op>,
    ) -> Builder<ReduceGroups<Untyped, Untyped, Untyped>> {
        self.keyed(layout_of(key), dynamic::spec_of(element, op.into()), |key| Choices { key, ..Choices::default() })
    }
}

host_calls! { dynamic::Gpu;
    pub async fn reduce_groups[](
        &self, op: impl Into<Op>, input: Values<'_>, keys: Values<'_>,
    ) -> Result<Groups<u8, u8>> {
        self.context().reduce_groups(input.scalar(), keys.scalar(), op).run(&self.0, input, keys.bytes(1)?).await
    }
}
