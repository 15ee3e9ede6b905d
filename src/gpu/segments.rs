//! The embedded reduce and scan of segments.

use super::builder::{Compiled, operation};
use super::input::RawInput;
use super::slice::RawSlice;
use super::{Builder, Context, Input, Plan, Slice};
use crate::algorithm::lines::{LineTask, Lines};
use crate::algorithm::segments::Offsets;
use crate::algorithm::{Choices, Spec};
use crate::element::Layout;
use crate::op::Operator;
use crate::shader::kernels::LineShape;
use crate::shapes::check_width;
use crate::{Item, Result};

operation! {
    /// A compiled reduce of each segment. Each result has the bits of reducing its segment alone.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, op::Sum};
    ///
    /// let gpu = Gpu::open()?;
    /// let (values, offsets, sums) = (gpu.upload(&[1u32, 2, 3])?, gpu.upload(&[0, 2, 2, 3])?, gpu.allocate(3)?);
    /// gpu.run(&gpu.context().reduce_segments::<u32, _>(Sum).compile()?.bind(&values, &offsets, &sums)?)?;
    /// assert_eq!(gpu.read(&sums)?, [3, 0, 3]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    ReduceSegments<T, O>: Lines {}
}

operation! {
    /// A compiled reduce of each column of each segment of rows, as in an embedding bag or a graph's sums over
    /// neighbours. Each result has the bits of reducing that column of its segment alone.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, op::Sum};
    ///
    /// let gpu = Gpu::open()?;
    /// let (rows, offsets, sums) = (gpu.upload(&[1u32, 10, 2, 20, 3, 30])?, gpu.upload(&[0, 2, 3])?, gpu.allocate(4)?);
    /// let bags = gpu.context().reduce_row_segments::<u32, _>(Sum).compile_lazily()?;
    /// gpu.run(&bags.bind(&rows, &offsets, 2, &sums)?)?;
    /// assert_eq!(gpu.read(&sums)?, [3, 30, 3, 30]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    ReduceRowSegments<T, O>: Lines {}
}

operation! {
    /// A compiled scan of each segment, in the fixed scan order.
    ///
    /// ```
    /// use wgpu_reduce::{blocking::Gpu, op::Sum};
    ///
    /// let gpu = Gpu::open()?;
    /// let (values, offsets, sums) = (gpu.upload(&[1u32, 2, 3])?, gpu.upload(&[0, 2, 3])?, gpu.allocate(3)?);
    /// let scan = gpu.context().scan_segments::<u32, _>(Sum).exclusive().compile()?;
    /// gpu.run(&scan.bind(&values, &offsets, &sums)?)?;
    /// assert_eq!(gpu.read(&sums)?, [0, 1, 0]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    ScanSegments<T, O>: Lines {}
}

impl Context {
    /// Begins a reduce of each segment. See [`ReduceSegments`] for an example.
    pub fn reduce_segments<T: Item, O: Operator<T>>(&self, op: O) -> Builder<ReduceSegments<T, O::Output>> {
        Builder::new(self, Spec::of(&op), Choices::lines(LineShape::Offsets, false))
    }

    /// Begins a reduce of each segment of rows. See [`ReduceRowSegments`] for an example.
    pub fn reduce_row_segments<T: Item, O: Operator<T>>(&self, op: O) -> Builder<ReduceRowSegments<T, O::Output>> {
        Builder::new(self, Spec::of(&op), Choices::lines(LineShape::RowOffsets, false))
    }

    /// Begins a scan of each segment. See [`ScanSegments`] for an example.
    pub fn scan_segments<T: Item, O: Operator<T>>(&self, op: O) -> Builder<ScanSegments<T, O::Output>> {
        Builder::new(self, Spec::of(&op), Choices::lines(LineShape::Offsets, true))
    }
}

impl<T, O> Builder<ScanSegments<T, O>> {
    /// Makes result `i` hold the elements of its segment before `i`, and not `i` itself.
    pub fn exclusive(self) -> Self {
        self.choose(|choices| choices.exclusive = true)
    }
}

impl<T, O> ReduceSegments<T, O> {
    /// Plans the reduce of elements `offsets[i]..offsets[i + 1]` into `output[i]`. An empty segment gives
    /// the identity. With `len_from`, `offsets` may have its own length on the GPU.
    ///
    /// Offsets past the input's end count as its end. One that is below the one before it ends the list: the segment
    /// between them is empty, and so are all later ones.
    pub fn bind(
        &self,
        input: impl Into<Input<T>>,
        offsets: impl Into<Slice<u32>>,
        output: impl Into<Slice<O>>,
    ) -> Result<Plan> {
        self.compiled.bind_segments(&input.into().raw, &offsets.into().raw, 1, &output.into().raw)
    }
}

impl<T, O> ReduceRowSegments<T, O> {
    /// Plans the reduce of rows `offsets[i]..offsets[i + 1]` into row `i` of `output`. Rows of both have `width`
    /// elements, and a last one that the input does not fill is left out. Offsets are as for [`ReduceSegments::bind`].
    pub fn bind(
        &self,
        input: impl Into<Input<T>>,
        offsets: impl Into<Slice<u32>>,
        width: u32,
        output: impl Into<Slice<O>>,
    ) -> Result<Plan> {
        check_width(width)?;
        self.compiled.bind_segments(&input.into().raw, &offsets.into().raw, width.into(), &output.into().raw)
    }
}

impl<T, O> ScanSegments<T, O> {
    /// Plans the scan of each segment into the same places of `output`. Places that are in no segment stay
    /// untouched. Offsets are as for [`ReduceSegments::bind`].
    pub fn bind(
        &self,
        input: impl Into<Input<T>>,
        offsets: impl Into<Slice<u32>>,
        output: impl Into<Slice<O>>,
    ) -> Result<Plan> {
        self.compiled.bind_segments(&input.into().raw, &offsets.into().raw, 1, &output.into().raw)
    }
}

impl Compiled<Lines> {
    fn bind_segments(&self, input: &RawInput, offsets: &RawSlice, width: u64, output: &RawSlice) -> Result<Plan> {
        self.bind(|binder, lines| {
            let source = binder.source(input, &lines.parts)?;
            let view = binder.view("slice of offsets", offsets, Layout::WORD)?;
            view.take("slice of offsets", 1, "and one more for each segment")?;
            binder.planner.access.read("slice of offsets", view);
            let stored = binder.length("number of offsets", offsets.live_len.as_deref(), view.len)?;
            let why = if width == 1 { "one for each segment" } else { "a row for each segment" };
            let output = match lines.task {
                LineTask::Reduce => {
                    binder.output("output", output, self.output, (view.len - 1).saturating_mul(width), why)?
                }
                LineTask::Scan { .. } => {
                    binder.output("output", output, self.output, source.len.capacity, "one for each of the input")?
                }
            };
            let descent = (!self.is_hosted).then(|| binder.planner.find_descent(view, stored)).transpose()?;
            let offsets = Offsets { view, stored, segments: stored.window(1, u64::MAX), descent };
            binder.longest /= width;
            lines.plan_row_segments(&mut binder.planner, &source, offsets, width, output)
        })
    }
}
