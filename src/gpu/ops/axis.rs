//! The reduce and scan along an axis.

#[cfg(feature = "dynamic")]
use super::runtime::dynamic::{self, Op, Scalar, Untyped, Values};
use super::runtime::{
    Axis, Builder, Compiled, Context, Gpu, Input, Plan, RawInput, RawSlice, Slice, host_calls, operation,
};
use crate::op::Operator;
use crate::plan::{Choices, LineShape, LineTask, Lines, Spec};
use crate::{HostInput, Item, Result};
use bytemuck::Pod;

operation! {
    /// A compiled reduce of each line along an axis. Each result has the bits of reducing its line alone.
    ///
    /// ```
    /// use wgpu_reduce::{Axis, blocking::Gpu, op::Max};
    ///
    /// let gpu = Gpu::open()?;
    /// let (matrix, peaks) = (gpu.upload(&[1, 9, 3, 7, 2, 8])?, gpu.allocate(3)?);
    /// let columns = gpu.context().reduce_axis::<i32, _>(Max).compile()?;
    /// gpu.run(&columns.bind(&matrix, &Axis::new(&[2, 3], 0), &peaks)?)?;
    /// assert_eq!(gpu.read(&peaks)?, [7, 9, 8]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    ReduceAxis<T, O>: Lines {}
}

operation! {
    /// A compiled scan of each line along an axis, in the fixed scan order.
    ///
    /// ```
    /// use wgpu_reduce::{Axis, blocking::Gpu, op::Sum};
    ///
    /// let gpu = Gpu::open()?;
    /// let (matrix, sums) = (gpu.upload(&[1u32, 2, 3, 4])?, gpu.allocate(4)?);
    /// let rows = gpu.context().scan_axis::<u32, _>(Sum).compile()?;
    /// gpu.run(&rows.bind(&matrix, &Axis::new(&[2, 2], 1), &sums)?)?;
    /// assert_eq!(gpu.read(&sums)?, [1, 3, 3, 7]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    ScanAxis<T, O>: Lines {}
}

impl Context {
    /// Begins a reduce of each line along an axis. See [`ReduceAxis`] for an example.
    pub fn reduce_axis<T: Item, O: Operator<T>>(&self, op: O) -> Builder<ReduceAxis<T, O::Output>> {
        Builder::new(self, Spec::of(&op), Choices::lines(LineShape::Axis, false))
    }

    /// Begins a scan of each line along an axis. See [`ScanAxis`] for an example.
    pub fn scan_axis<T: Item, O: Operator<T>>(&self, op: O) -> Builder<ScanAxis<T, O::Output>> {
        Builder::new(self, Spec::of(&op), Choices::lines(LineShape::Axis, true))
    }
}

impl<T, O> Builder<ScanAxis<T, O>> {
    /// Makes result `i` hold the elements of its line before `i`, and not `i` itself.
    pub fn exclusive(self) -> Self {
        self.choose(|choices| choices.exclusive = true)
    }
}

impl<T, O> ReduceAxis<T, O> {
    /// Plans the reduce of each line of `input` into one element of `output`.
    pub fn bind(&self, input: impl Into<Input<T>>, axis: &Axis, output: impl Into<Slice<O>>) -> Result<Plan> {
        self.compiled.bind_axis(&input.into().raw, axis, &output.into().raw)
    }
}

impl<T, O> ScanAxis<T, O> {
    /// Plans the scan of each line of `input` into `output`, which has the same shape and no row pitch.
    pub fn bind(&self, input: impl Into<Input<T>>, axis: &Axis, output: impl Into<Slice<O>>) -> Result<Plan> {
        self.compiled.bind_axis(&input.into().raw, axis, &output.into().raw)
    }
}

impl Compiled<Lines> {
    fn bind_axis(&self, input: &RawInput, axis: &Axis, output: &RawSlice) -> Result<Plan> {
        self.bind(|binder, lines| {
            let (counts, shaped) = (axis.array.counts()?, binder.shaped(input, Some(axis), &lines.linked)?);
            let (results, why) = match lines.task {
                LineTask::Reduce => (counts.lines, "one for each line"),
                LineTask::Scan { .. } => (counts.elements, "one for each of the input"),
            };
            let output = binder.output("output", output, self.output, results, why)?;
            binder.longest = counts.length;
            lines.plan_axis(&mut binder.planner, &shaped, output)
        })
    }
}

async fn run<T: Item, P, R: Pod>(
    builder: Builder<P>,
    gpu: &Gpu,
    input: impl HostInput<T>,
    axis: &Axis,
) -> Result<Vec<R>> {
    let (input, builder) = (builder.raw.bytes_of(&input)?, builder.raw);
    let counts = axis.counts_of(&input)?;
    let lines: Compiled<Lines> = builder.for_host(counts.length).compile()?;
    let results = if lines.program.task == LineTask::Reduce { counts.lines } else { counts.elements };
    let (output, input) = (gpu.output::<R>(lines.output, results)?, gpu.upload_input::<R>(&input).await?);
    gpu.collect(Some(&lines.bind_axis(&input.raw, axis, &output.slice.raw)?), &output).await
}

host_calls! { Gpu;
    /// Reduces each line of `input` along `axis`. The input must fit one buffer.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Axis, Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// let rows = Axis::new(&[2, 3], 1);
    /// assert_eq!(gpu.reduce_axis(Sum, &[1u32, 2, 3, 4, 5, 6], &rows).await?, [6, 15]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn reduce_axis[T: Item, O: Operator<T>](
        &self, op: O, input: impl HostInput<T>, axis: &Axis,
    ) -> Result<Vec<O::Output>> {
        run(self.context().reduce_axis(op), self, input, axis).await
    }

    /// Scans each line of `input` along `axis`. The input must fit one buffer.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Axis, Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// let (matrix, rows) = ([1u32, 2, 3, 4], Axis::new(&[2, 2], 1));
    /// assert_eq!(gpu.scan_axis(Sum, &matrix, &rows).await?, [1, 3, 3, 7]);
    /// assert_eq!(gpu.scan_axis_exclusive(Sum, &matrix, &rows).await?, [0, 1, 0, 3]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn scan_axis[T: Item, O: Operator<T>](
        &self, op: O, input: impl HostInput<T>, axis: &Axis,
    ) -> Result<Vec<O::Output>> {
        run(self.context().scan_axis(op), self, input, axis).await
    }

    /// As [`scan_axis`](Self::scan_axis), but each result holds the elements before its own.
    pub async fn scan_axis_exclusive[T: Item, O: Operator<T>](
        &self, op: O, input: impl HostInput<T>, axis: &Axis,
    ) -> Result<Vec<O::Output>> {
        run(self.context().scan_axis(op).exclusive(), self, input, axis).await
    }
}

#[cfg(feature = "dynamic")]
impl dynamic::Context {
    /// As [`Context::reduce_axis`].
    pub fn reduce_axis(&self, element: Scalar, op: impl Into<Op>) -> Builder<ReduceAxis<Untyped, Untyped>> {
        Builder::new(&self.0, dynamic::spec_of(element, op.into()), Choices::lines(LineShape::Axis, false))
    }

    /// As [`Context::scan_axis`].
    pub fn scan_axis(&self, element: Scalar, op: impl Into<Op>) -> Builder<ScanAxis<Untyped, Untyped>> {
        Builder::new(&self.0, dynamic::spec_of(element, op.into()), Choices::lines(LineShape::Axis, true))
    }
}

host_calls! { dynamic::Gpu;
    pub async fn reduce_axis[](&self, op: impl Into<Op>, input: Values<'_>, axis: &Axis) -> Result<Vec<u8>> {
        run(self.context().reduce_axis(input.scalar(), op), &self.0, input, axis).await
    }

    pub async fn scan_axis[](&self, op: impl Into<Op>, input: Values<'_>, axis: &Axis) -> Result<Vec<u8>> {
        run(self.context().scan_axis(input.scalar(), op), &self.0, input, axis).await
    }

    pub async fn scan_axis_exclusive[](&self, op: impl Into<Op>, input: Values<'_>, axis: &Axis) -> Result<Vec<u8>> {
        run(self.context().scan_axis(input.scalar(), op).exclusive(), &self.0, input, axis).await
    }
}
