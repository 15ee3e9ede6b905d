//! The expansion.

use super::runtime::{Builder, Context, Gpu, Input, Plan, Slice, host_calls, operation};
use super::select::report_overflow;
use crate::op::Wgsl;
use crate::plan::{Choices, Expander, Spec};
use crate::types::{Layout, check_one_each};
use crate::{Element, HostInput, Item, Result};
use bytemuck::Pod;

operation! {
    /// A compiled expansion of items `T` into as many outputs `O` as each one's count, in order. Its source defines
    /// `fn map(item: T, at: WrPosition) -> O`, where `at.index.x` is the output's rank within its item, `at.count.x` the
    /// item's count, and `at.segment` its number. The work is spread by output, so counts may be as skewed as they like.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, op::Wgsl};
    ///
    /// let gpu = Gpu::open()?;
    /// let (firsts, counts) = (gpu.upload(&[10u32, 20, 30])?, gpu.upload(&[2, 0, 3])?);
    /// let (output, count, overflow) = (gpu.allocate(8)?, gpu.allocate(1)?, gpu.allocate(1)?);
    /// let ranges = Wgsl::new("ranges", "fn map(first: u32, at: WrPosition) -> u32 { return first + at.index.x; }");
    /// let expand = gpu.context().expand::<u32, u32>(ranges).compile_lazily()?;
    /// gpu.run(&expand.bind(&firsts, &counts, &output, &count, &overflow)?)?;
    /// assert_eq!((gpu.read(&count)?, gpu.read(output.len(5))?), (vec![5], vec![10, 11, 30, 31, 32]));
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    Expand<T, O>: Expander {}
}

impl Context {
    /// Begins an expansion. See [`Expand`] for an example.
    pub fn expand<T: Item, O: Element>(&self, map: Wgsl) -> Builder<Expand<T, O>> {
        Builder::new(self, Spec::mapping::<T, O>(map), Choices::default())
    }
}

impl<T, O> Expand<T, O> {
    /// Plans the outputs of `items`, which must fit one binding. `count` receives how many were written, and the rest of
    /// `output` stays untouched. Writing stops when it is full, and `overflow` then receives 1, and otherwise 0.
    pub fn bind(
        &self,
        items: impl Into<Input<T>>,
        counts: impl Into<Slice<u32>>,
        output: impl Into<Slice<O>>,
        count: impl Into<Slice<u32>>,
        overflow: impl Into<Slice<u32>>,
    ) -> Result<Plan> {
        let (items, output) = (items.into().raw, output.into().raw);
        let [counts, count, overflow] =
            [counts.into(), count.into(), overflow.into()].map(|slice: Slice<u32>| slice.raw);
        self.compiled.bind(|binder, expander| {
            let mut items = binder.source(&items, &expander.linked)?;
            let counts = binder.beside("slice of counts", &counts, Layout::WORD, &mut items.len)?;
            let capacity = binder.fixed("output", &output, self.compiled.output)?.len;
            let output = binder.output("output", &output, self.compiled.output, capacity, "")?;
            let count = binder.single("count", &count, Layout::WORD)?;
            let total = expander.plan(&mut binder.planner, &items, counts, output)?;
            total.count(&mut binder.planner, capacity, count)?;
            report_overflow(binder, total, capacity, Some(&overflow))
        })
    }
}

host_calls! { Gpu;
    /// The function `map` of each item and each rank below its count. See [`Expand`].
    pub async fn expand[T: Item, O: Element + Pod](&self, map: Wgsl, items: impl HostInput<T>, counts: &[u32]) -> Result<Vec<O>> {
        let builder = self.context().expand::<T, O>(map);
        let items = builder.raw.bytes_of(&items)?;
        check_one_each("counts", counts.len(), items.len()?)?;
        let (expand, output) = (builder.compile_for_host(0)?, self.allocate(counts.iter().copied().map(u64::from).sum())?);
        let (items, counts) = (self.upload_input(&items).await?, self.upload_paced(counts).await?);
        let plan = expand.bind(items, counts, &output, self.allocate(1)?, self.allocate(1)?)?;
        self.run_and_read(Some(&plan), &output).await
    }
}
