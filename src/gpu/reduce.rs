//! The embedded reduce.

use super::builder::operation;
use super::{Builder, Context, Input, Plan, Slice};
use crate::algorithm::reduce::{Destination, Reducer};
use crate::algorithm::{Choices, Spec};
use crate::op::Operator;
use crate::{Grid, Item, Kernel, Result};

operation! {
    /// A compiled reduce of elements `T` to one result `O`. See [`Context`] for an example.
    Reduce<T, O>: Reducer {}
}

impl Context {
    /// Begins a reduce of a whole input to one result. See [`Context`] for an example.
    pub fn reduce<T: Item, O: Operator<T>>(&self, op: O) -> Builder<Reduce<T, O::Output>> {
        Builder::new(self, Spec::of(&op), Choices::default())
    }
}

impl<T, O> Builder<Reduce<T, O>> {
    /// Uses this kernel. One that reorders refuses an operator that is not commutative.
    ///
    /// ```
    /// use wgpu_reduce::{Grid, Kernel, blocking::Gpu, op::Sum};
    ///
    /// let gpu = Gpu::open()?;
    /// let (values, sum) = (gpu.upload(&[1u32; 1000])?, gpu.allocate(1)?);
    /// let reduce = gpu.context().reduce::<u32, _>(Sum).kernel(Kernel::Sequential).grid(Grid::Atomic).compile_lazily()?;
    /// gpu.run(&reduce.bind(&values, &sum)?)?;
    /// assert_eq!(gpu.read(&sum)?, [1000]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    pub fn kernel(self, kernel: Kernel) -> Self {
        self.choose(|choices| choices.kernel = kernel)
    }

    /// Uses this grid strategy.
    pub fn grid(self, grid: Grid) -> Self {
        self.choose(|choices| choices.grid = grid)
    }
}

impl<T, O> Reduce<T, O> {
    /// Plans the reduce of `input` into the first element of `output`. An empty input gives the identity.
    pub fn bind(&self, input: impl Into<Input<T>>, output: impl Into<Slice<O>>) -> Result<Plan> {
        self.compiled.bind_reduce(&input.into().raw, &output.into().raw)
    }

    /// The elements of a first-level tile, and of a tile above it.
    #[cfg(feature = "unstable")]
    #[doc(hidden)]
    pub fn tiles(&self) -> [u64; 2] {
        self.compiled.program.tiles()
    }
}

impl super::builder::Compiled<Reducer> {
    fn bind_reduce(&self, input: &super::input::RawInput, output: &super::slice::RawSlice) -> Result<Plan> {
        self.bind(|binder, reducer| {
            let source = binder.source(input, &reducer.parts)?;
            let view = binder.single("output", output, self.output)?;
            reducer.plan(&mut binder.planner, &source, Destination::Output { view, held: source.len })
        })
    }
}
