//! The reduce of runs of equal keys.

#[cfg(feature = "dynamic")]
use super::runtime::dynamic::{self, Op, Scalar, Untyped, Values, layout_of};
use super::runtime::{
    Builder, Compiled, Context, Gpu, Input, Plan, RawBuilder, RawInput, RawSlice, Slice, host_calls, operation,
};
use super::select::{check_room, report_overflow};
use crate::op::Operator;
use crate::plan::{Choices, Matched, Planner, Program, RunOutputs, RunReducer, Source, Spec, View};
use crate::types::{Bytes, ErasedInput as _, Layout, check_one_each};
use crate::{Element, Groups, HostInput, Item, Result};
use bytemuck::Pod;

operation! {
    /// A compiled reduce of each run of equal keys `K`. Keys are equal when their bits are.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, op::Sum};
    ///
    /// let gpu = Gpu::open()?;
    /// let (values, keys) = (gpu.upload(&[1.0f32, 2.0, 4.0])?, gpu.upload(&[7u32, 7, 5])?);
    /// let (sums, run_keys, count) = (gpu.allocate(3)?, gpu.allocate(3)?, gpu.allocate(1)?);
    /// let runs = gpu.context().reduce_runs::<f32, u32, _>(Sum).compile()?;
    /// gpu.run(&runs.run_keys(&run_keys).bind(&values, &keys, &sums, &count)?)?;
    /// assert_eq!(gpu.read(&count)?, [2]);
    /// assert_eq!((gpu.read(run_keys.len(2))?, gpu.read(sums.len(2))?), (vec![7, 5], vec![3.0, 4.0]));
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    ReduceRuns<T, K, O>: RunReducer { run_keys: RawSlice, overflow: RawSlice }
}

impl Context {
    /// Begins a reduce of each run of equal keys. See [`ReduceRuns`] for an example.
    pub fn reduce_runs<T: Item, K: Element, O: Operator<T>>(&self, op: O) -> Builder<ReduceRuns<T, K, O::Output>> {
        let key = Layout::of::<K>();
        let choices = Choices { key: key.clone().unwrap_or(Layout::WORD), ..Choices::default() };
        Builder::new(self, key.and_then(|_| Spec::of(&op)), choices)
    }
}

impl<T, K, O> ReduceRuns<T, K, O> {
    /// The same reduce, which also writes each run's key to `keys`.
    #[must_use]
    pub fn run_keys(&self, keys: impl Into<Slice<K>>) -> Self {
        Self { run_keys: Some(keys.into().raw), ..self.clone() }
    }

    /// The same reduce, which also writes 1 to `flag` if there were more runs than the outputs hold, else 0.
    #[must_use]
    pub fn overflow(&self, flag: impl Into<Slice<u32>>) -> Self {
        Self { overflow: Some(flag.into().raw), ..self.clone() }
    }

    /// Plans the reduce of each run of equal `keys` into one element of `output`. `count` receives how many runs were
    /// written. If `output` or the slice of [`run_keys`](Self::run_keys) is shorter than the input, it needs an
    /// [`overflow`](Self::overflow), and stops when one is full.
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
            distinct: self.run_keys.as_ref(),
            overflow: self.overflow.as_ref(),
            most_results: u64::MAX,
        };
        by_key.bind(&self.compiled, RunReducer::plan)
    }
}

/// The arguments of a reduce of runs or of groups.
pub(super) struct ByKey<'a> {
    pub input: RawInput,
    pub keys: RawSlice,
    pub output: RawSlice,
    pub count: RawSlice,
    pub distinct: Option<&'a RawSlice>,
    pub overflow: Option<&'a RawSlice>,
    /// However long the input is.
    pub most_results: u64,
}

type Planning<P> = fn(&P, &mut Planner, View, &Source, RunOutputs) -> Result<Matched>;

impl ByKey<'_> {
    pub fn bind<P: Program>(&self, compiled: &Compiled<P>, plan: Planning<P>) -> Result<Plan> {
        let (key, result) = (compiled.key, compiled.output);
        compiled.bind(|binder, program| {
            let mut source = binder.source(&self.input, program.linked())?;
            let keys = binder.beside("slice of keys", &self.keys, key, &mut source.len)?;
            let mut capacity = source.len.capacity.min(binder.fixed("output", &self.output, result)?.len);
            let mut distinct = None;
            if let Some(slice) = self.distinct {
                capacity = capacity.min(binder.fixed("output of keys", slice, key)?.len);
                distinct = Some(binder.output("output of keys", slice, key, capacity, "")?);
            }
            check_room(capacity, source.len.capacity.min(self.most_results), self.overflow)?;
            let results = binder.output("output", &self.output, result, capacity, "")?;
            let count = binder.single("count", &self.count, Layout::WORD)?;
            let matched =
                plan(program, &mut binder.planner, keys, &source, RunOutputs { keys: distinct, results, count })?;
            report_overflow(binder, matched, capacity, self.overflow)
        })
    }
}

/// The host call of runs, or of groups.
pub(super) async fn run<T: Item, P: Program, Q: Pod, R: Pod>(
    (builder, plan): (RawBuilder, Planning<P>),
    gpu: &Gpu,
    input: impl HostInput<T>,
    keys: Bytes<'_>,
) -> Result<Groups<Q, R>> {
    let input = builder.bytes_of(&input)?;
    let (len, compiled) = (input.len()?, builder.for_host(input.len()?).compile()?);
    check_one_each("keys", keys.len()? as usize, len)?;
    let (output, distinct) = (gpu.output::<R>(compiled.output, len)?, gpu.output::<Q>(compiled.key, len)?);
    let count = gpu.allocate::<u32>(1)?;
    let by_key = ByKey {
        input: gpu.upload_input::<T>(&input).await?.raw,
        keys: gpu.upload_range::<Q>(&keys, 0).await?.raw,
        output: output.slice.raw.clone(),
        count: count.raw.clone(),
        distinct: Some(&distinct.slice.raw),
        overflow: None,
        most_results: len,
    };
    let count = gpu.run_and_read(Some(&by_key.bind(&compiled, plan)?), &count).await?[0];
    let keys = gpu.collect(None, &distinct.first(count)).await?;
    Ok(Groups { keys, results: gpu.collect(None, &output.first(count)).await? })
}

host_calls! { Gpu;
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
    pub async fn reduce_runs[T: Item, K: Element + Pod, O: Operator<T>](
        &self, op: O, input: impl HostInput<T>, keys: &[K],
    ) -> Result<Groups<K, O::Output>> {
        let builder = self.context().reduce_runs::<T, K, O>(op).raw;
        run((builder, RunReducer::plan), self, input, (&keys).erased()?).await
    }
}

#[cfg(feature = "dynamic")]
impl dynamic::Context {
    /// As [`Context::reduce_runs`].
    pub fn reduce_runs(
        &self,
        element: Scalar,
        key: Scalar,
        op: impl Into<Op>,
    ) -> Builder<ReduceRuns<Untyped, Untyped, Untyped>> {
        self.keyed(layout_of(key), dynamic::spec_of(element, op.into()), |key| Choices { key, ..Choices::default() })
    }
}

host_calls! { dynamic::Gpu;
    pub async fn reduce_runs[](
        &self, op: impl Into<Op>, input: Values<'_>, keys: Values<'_>,
    ) -> Result<Groups<u8, u8>> {
        let builder = self.context().reduce_runs(input.scalar(), keys.scalar(), op).raw;
        run((builder, RunReducer::plan), &self.0, input, keys.bytes(1)?).await
    }
}
