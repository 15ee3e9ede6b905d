//! The embedded reduce of runs of equal keys.

use super::builder::{Compiled, operation};
use super::input::RawInput;
use super::slice::RawSlice;
use super::{Builder, Context, Input, Plan, Slice};
use crate::algorithm::runs::Runs;
use crate::algorithm::select::Matched;
use crate::algorithm::{Choices, Planner, Program, Source, Spec, View};
use crate::element::Layout;
use crate::op::Operator;
use crate::{Element, Item, Result};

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
    ReduceRuns<T, K, O>: Runs { run_keys: RawSlice, overflow: RawSlice }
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
        by_key.bind(&self.compiled, Runs::plan)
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

type Planning<P> = fn(&P, &mut Planner, View, &Source, Option<View>, View) -> Result<Matched>;

impl ByKey<'_> {
    pub fn bind<P: Program>(&self, compiled: &Compiled<P>, plan: Planning<P>) -> Result<Plan> {
        let (key, result) = (compiled.key, compiled.output);
        compiled.bind(|binder, program| {
            let source = binder.source(&self.input, program.parts())?;
            let keys = binder.beside("slice of keys", &self.keys, key, &source)?;
            let mut capacity = source.len.capacity.min(binder.fixed("output", &self.output, result)?.len);
            let mut distinct = None;
            if let Some(slice) = self.distinct {
                capacity = capacity.min(binder.fixed("output of keys", slice, key)?.len);
                distinct = Some(binder.output("output of keys", slice, key, capacity, "")?);
            }
            super::select::check_room(capacity, source.len.capacity.min(self.most_results), self.overflow)?;
            let results = binder.output("output", &self.output, result, capacity, "")?;
            let matched = plan(program, &mut binder.planner, keys, &source, distinct, results)?;
            super::select::report(binder, matched, capacity, &self.count, self.overflow)
        })
    }
}
