//! The reduce and scan of segments.

#[cfg(feature = "dynamic")]
use super::runtime::dynamic::{self, Op, Scalar, Untyped, Values};
use super::runtime::{Builder, Compiled, Context, Gpu, Input, Plan, RawInput, RawSlice, Slice, host_calls, operation};
use crate::op::Operator;
use crate::plan::{Choices, LineShape, LineTask, Lines, Spec};
use crate::types::{check_covering, check_offsets, check_row_offsets, check_width};
use crate::{HostInput, Item, Result};
use bytemuck::Pod;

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
            let source = binder.source(input, &lines.linked)?;
            let offsets = binder.offsets(offsets, self.is_hosted)?;
            let why = if width == 1 { "one for each segment" } else { "a row for each segment" };
            let output = match lines.task {
                LineTask::Reduce => binder.output(
                    "output",
                    output,
                    self.output,
                    offsets.segments.capacity.saturating_mul(width),
                    why,
                )?,
                LineTask::Scan { .. } => {
                    binder.output("output", output, self.output, source.len.capacity, "one for each of the input")?
                }
            };
            binder.longest /= width;
            lines.plan_row_segments(&mut binder.planner, &source, offsets, width, output)
        })
    }
}

/// The offsets count rows of `width` elements.
async fn run<T: Item, P, R: Pod>(
    builder: Builder<P>,
    gpu: &Gpu,
    input: impl HostInput<T>,
    offsets: &[u32],
    width: u32,
) -> Result<Vec<R>> {
    let (input, builder) = (builder.raw.bytes_of(&input)?, builder.raw);
    let (len, is_scan) = (input.len()?, builder.choices.scans_lines);
    match builder.choices.shape {
        LineShape::RowOffsets => check_row_offsets(offsets, width, len)?,
        _ => check_offsets(offsets, len)?,
    }
    if is_scan {
        check_covering(offsets, len)?;
    }
    let longest = offsets.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0);
    let lines: Compiled<Lines> = builder.for_host(longest.into()).compile()?;
    let results = if is_scan { len } else { (offsets.len() as u64 - 1) * u64::from(width) };
    let output = gpu.output::<R>(lines.output, results)?;
    let (input, offsets) = (gpu.upload_input::<R>(&input).await?, gpu.upload_paced(offsets).await?);
    gpu.collect(Some(&lines.bind_segments(&input.raw, &offsets.raw, width.into(), &output.slice.raw)?), &output).await
}

host_calls! { Gpu;
    /// Reduces each segment `offsets[i]..offsets[i + 1]` of `input`, which must fit one buffer.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// assert_eq!(gpu.reduce_segments(Sum, &[1u32, 2, 3], &[0, 2, 2, 3]).await?, [3, 0, 3]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn reduce_segments[T: Item, O: Operator<T>](
        &self, op: O, input: impl HostInput<T>, offsets: &[u32],
    ) -> Result<Vec<O::Output>> {
        run(self.context().reduce_segments(op), self, input, offsets, 1).await
    }

    /// Reduces each column of the rows `offsets[i]..offsets[i + 1]` into row `i` of the results. Rows have `width`
    /// elements, and must fit one buffer. See [`ReduceRowSegments`].
    pub async fn reduce_row_segments[T: Item, O: Operator<T>](
        &self, op: O, input: impl HostInput<T>, offsets: &[u32], width: u32,
    ) -> Result<Vec<O::Output>> {
        run(self.context().reduce_row_segments(op), self, input, offsets, width).await
    }

    /// Scans each segment of `input`, which must fit one buffer. The offsets run from 0 to its length.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// # use wgpu_reduce::{Gpu, op::*};
    /// # let gpu = Gpu::open().await?;
    /// assert_eq!(gpu.scan_segments(Sum, &[1u32, 2, 3], &[0, 2, 3]).await?, [1, 3, 3]);
    /// assert_eq!(gpu.scan_segments_exclusive(Sum, &[1u32, 2, 3], &[0, 2, 3]).await?, [0, 1, 0]);
    /// # Ok::<(), wgpu_reduce::Error>(()) }).unwrap();
    /// ```
    pub async fn scan_segments[T: Item, O: Operator<T>](
        &self, op: O, input: impl HostInput<T>, offsets: &[u32],
    ) -> Result<Vec<O::Output>> {
        run(self.context().scan_segments(op), self, input, offsets, 1).await
    }

    /// As [`scan_segments`](Self::scan_segments), but each result holds the elements before its own.
    pub async fn scan_segments_exclusive[T: Item, O: Operator<T>](
        &self, op: O, input: impl HostInput<T>, offsets: &[u32],
    ) -> Result<Vec<O::Output>> {
        run(self.context().scan_segments(op).exclusive(), self, input, offsets, 1).await
    }
}

#[cfg(feature = "dynamic")]
impl dynamic::Context {
    /// As [`Context::reduce_segments`].
    pub fn reduce_segments(&self, element: Scalar, op: impl Into<Op>) -> Builder<ReduceSegments<Untyped, Untyped>> {
        Builder::new(&self.0, dynamic::spec_of(element, op.into()), Choices::lines(LineShape::Offsets, false))
    }

    /// As [`Context::reduce_row_segments`].
    pub fn reduce_row_segments(
        &self,
        element: Scalar,
        op: impl Into<Op>,
    ) -> Builder<ReduceRowSegments<Untyped, Untyped>> {
        Builder::new(&self.0, dynamic::spec_of(element, op.into()), Choices::lines(LineShape::RowOffsets, false))
    }

    /// As [`Context::scan_segments`].
    pub fn scan_segments(&self, element: Scalar, op: impl Into<Op>) -> Builder<ScanSegments<Untyped, Untyped>> {
        Builder::new(&self.0, dynamic::spec_of(element, op.into()), Choices::lines(LineShape::Offsets, true))
    }
}

host_calls! { dynamic::Gpu;
    pub async fn reduce_segments[](&self, op: impl Into<Op>, input: Values<'_>, offsets: &[u32]) -> Result<Vec<u8>> {
        run(self.context().reduce_segments(input.scalar(), op), &self.0, input, offsets, 1).await
    }

    pub async fn reduce_row_segments[](
        &self, op: impl Into<Op>, input: Values<'_>, offsets: &[u32], width: u32,
    ) -> Result<Vec<u8>> {
        run(self.context().reduce_row_segments(input.scalar(), op), &self.0, input, offsets, width).await
    }

    pub async fn scan_segments[](&self, op: impl Into<Op>, input: Values<'_>, offsets: &[u32]) -> Result<Vec<u8>> {
        run(self.context().scan_segments(input.scalar(), op), &self.0, input, offsets, 1).await
    }

    pub async fn scan_segments_exclusive[](
        &self, op: impl Into<Op>, input: Values<'_>, offsets: &[u32],
    ) -> Result<Vec<u8>> {
        run(self.context().scan_segments(input.scalar(), op).exclusive(), &self.0, input, offsets, 1).await
    }
}
