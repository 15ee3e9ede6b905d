//! The embedded reduce of runs of equal keys.

use super::builder::operation;
use super::slice::RawSlice;
use super::{Builder, Context, Input, Plan, Slice};
use crate::algorithm::runs::Runs;
use crate::algorithm::{Choices, Spec};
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

impl<T, K: Element, O> ReduceRuns<T, K, O> {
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

    /// Plans the reduce of each run of equal `keys` into one element of `output`, until that or the slice of
    /// [`run_keys`](Self::run_keys) is full. `count` receives how many runs were written.
    pub fn bind(
        &self,
        input: impl Into<Input<T>>,
        keys: impl Into<Slice<K>>,
        output: impl Into<Slice<O>>,
        count: impl Into<Slice<u32>>,
    ) -> Result<Plan> {
        let (input, keys, output, count) = (input.into().raw, keys.into().raw, output.into().raw, count.into().raw);
        let (key, result) = (Layout::of::<K>()?, self.compiled.output);
        self.compiled.bind(|binder, runs| {
            let source = binder.source(&input, &runs.segments.parts)?;
            let keys = binder.fixed("slice of keys", &keys, key)?;
            let keys = keys.take("slice of keys", source.len.capacity, "one for each of the input")?;
            binder.planner.access.read("slice of keys", keys);
            let mut capacity = source.len.capacity.min(binder.fixed("output", &output, result)?.len);
            let mut run_keys = None;
            if let Some(slice) = &self.run_keys {
                capacity = capacity.min(binder.fixed("output of keys", slice, key)?.len);
                run_keys = Some(binder.output("output of keys", slice, key, capacity, "")?);
            }
            let results = binder.output("output", &output, result, capacity, "")?;
            let matched = runs.plan(&mut binder.planner, keys, &source, run_keys, results)?;
            super::select::report(binder, matched, capacity, &count, self.overflow.as_ref())
        })
    }
}
