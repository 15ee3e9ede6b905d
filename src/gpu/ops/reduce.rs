//! The reduce.

#[cfg(feature = "dynamic")]
use super::runtime::dynamic::{self, Op, Scalar, Untyped, Values};
use super::runtime::{Builder, Compiled, Context, Gpu, Input, Plan, RawInput, RawSlice, Slice, host_calls, operation};
use crate::op::{Operator, Twin};
use crate::plan::{Choices, Destination, Reducer, Spec};
use crate::reference::Grouping;
use crate::{Grid, HostInput, Item, Kernel, Result, Tolerance, Verdict, reference};
use bytemuck::Pod;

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

impl Compiled<Reducer> {
    fn bind_reduce(&self, input: &RawInput, output: &RawSlice) -> Result<Plan> {
        self.bind(|binder, reducer| {
            let source = binder.source(input, &reducer.linked)?;
            let view = binder.single("output", output, self.output)?;
            reducer.plan(&mut binder.planner, &source, Destination::Output { view, held: source.len })
        })
    }
}

impl<T: Item, O> Builder<Reduce<T, O>> {
    async fn run<R: Pod>(self, gpu: &Gpu, input: &impl HostInput<T>) -> Result<Vec<R>> {
        let input = self.raw.bytes_of(input)?;
        gpu.reduce_stream(&self.compile_for_host(input.len()?)?)?.finish_with(input).await
    }
}

host_calls! { Gpu;
    /// Reduces `input`, however long. An empty one gives the identity.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// assert_eq!(gpu.reduce(Sum, &[3u32, 1, 7]).await?, 11);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn reduce[T: Item, O: Operator<T>](&self, op: O, input: impl HostInput<T>) -> Result<O::Output> {
        Ok(self.context().reduce(op).run(self, &input).await?[0])
    }

    /// Reduces `input`, and compares the result with the CPU reference's. To detect overflow, use the
    /// operator [`CheckedSum`](crate::op::CheckedSum) instead.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, Tolerance, op::*};
    /// # let gpu = Gpu::open().await?;
    /// let (sum, verdict) = gpu.reduce_checked(Sum, &[0.5f32, 4.0, -1.25], Tolerance::Bits).await?;
    /// assert!(sum == 3.25 && verdict.passed());
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn reduce_checked[T: Item, O: Twin<T>](
        &self, op: O, input: impl HostInput<T>, tolerance: Tolerance,
    ) -> Result<(O::Output, Verdict)> {
        let result = self.context().reduce::<T, _>(&op).run(self, &input).await?[0];
        let items = input.items(0..input.element_count()? as usize);
        Ok((result, reference::check(op, &items, &result, tolerance, Grouping::Tree)?))
    }
}

#[cfg(feature = "dynamic")]
impl dynamic::Context {
    /// As [`Context::reduce`].
    pub fn reduce(&self, element: Scalar, op: impl Into<Op>) -> Builder<Reduce<Untyped, Untyped>> {
        Builder::new(&self.0, dynamic::spec_of(element, op.into()), Choices::default())
    }
}

host_calls! { dynamic::Gpu;
    pub async fn reduce[](&self, op: impl Into<Op>, input: Values<'_>) -> Result<Vec<u8>> {
        self.context().reduce(input.scalar(), op).run(&self.0, &input).await
    }
}
