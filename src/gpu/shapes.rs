//! The embedded operations with many results: along an axis, by segments, and by runs of equal keys.

use super::builder::{Compiled, operation};
use super::input::RawInput;
use super::slice::RawSlice;
use super::{Builder, Context, Input, Plan, Slice};
use crate::algorithm::axis::Array;
use crate::algorithm::lines::{LineTask, Lines};
use crate::algorithm::runs::Runs;
use crate::algorithm::segments::Offsets;
use crate::algorithm::{Choices, Spec};
use crate::element::Layout;
use crate::op::Operator;
use crate::shader::kernels::LineShape;
use crate::{Element, Error, Item, Result};

/// The shape of an array in row-major order, and the axis to work along.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) array: Array,
    /// The number of rows, and their length.
    live: [Option<RawSlice>; 2],
}

impl Axis {
    /// Along dimension `axis` of `shape`. Of a matrix, axis 1 gives a result for each row and axis 0 for
    /// each column. Results are in the row-major order of the other dimensions.
    pub fn new(shape: &[u64], axis: usize) -> Self {
        Self { array: Array { shape: shape.to_vec(), axis, row_pitch: None }, live: [None, None] }
    }

    /// Puts this many bytes from the start of one row of the input's last dimension to the next.
    #[must_use]
    pub fn row_pitch(mut self, bytes: u64) -> Self {
        self.array.row_pitch = Some(bytes);
        self
    }

    /// Reads a matrix's number of rows on the GPU, clamped to the shape's.
    #[must_use]
    pub fn row_count_from(mut self, rows: impl Into<Slice<u32>>) -> Self {
        self.live[0] = Some(rows.into().raw);
        self
    }

    /// Reads the length of a matrix's rows on the GPU, clamped to the shape's. Rows keep their places.
    #[must_use]
    pub fn row_len_from(mut self, len: impl Into<Slice<u32>>) -> Self {
        self.live[1] = Some(len.into().raw);
        self
    }
}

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
    /// gpu.run(&runs.bind(&values, &keys, &sums, &run_keys, &count)?)?;
    /// assert_eq!(gpu.read(&count)?, [2]);
    /// assert_eq!((gpu.read(run_keys.len(2))?, gpu.read(sums.len(2))?), (vec![7, 5], vec![3.0, 4.0]));
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    ReduceRuns<T, K, O>: Runs { overflow: RawSlice }
}

fn lines(shape: LineShape, scans_lines: bool) -> Choices {
    Choices { shape, scans_lines, ..Choices::default() }
}

impl Context {
    /// Begins a reduce of each line along an axis.
    pub fn reduce_axis<T: Item, O: Operator<T>>(&self, op: O) -> Builder<ReduceAxis<T, O::Output>> {
        Builder::new(self, Spec::of(&op), lines(LineShape::Axis, false))
    }

    /// Begins a scan of each line along an axis.
    pub fn scan_axis<T: Item, O: Operator<T>>(&self, op: O) -> Builder<ScanAxis<T, O::Output>> {
        Builder::new(self, Spec::of(&op), lines(LineShape::Axis, true))
    }

    /// Begins a reduce of each segment.
    pub fn reduce_segments<T: Item, O: Operator<T>>(&self, op: O) -> Builder<ReduceSegments<T, O::Output>> {
        Builder::new(self, Spec::of(&op), lines(LineShape::Offsets, false))
    }

    /// Begins a scan of each segment.
    pub fn scan_segments<T: Item, O: Operator<T>>(&self, op: O) -> Builder<ScanSegments<T, O::Output>> {
        Builder::new(self, Spec::of(&op), lines(LineShape::Offsets, true))
    }

    /// Begins a reduce of each run of equal keys.
    pub fn reduce_runs<T: Item, K: Element, O: Operator<T>>(&self, op: O) -> Builder<ReduceRuns<T, K, O::Output>> {
        let key = Layout::of::<K>();
        let choices = Choices { key: key.clone().unwrap_or(Layout::WORD), ..Choices::default() };
        Builder::new(self, key.and_then(|_| Spec::of(&op)), choices)
    }
}

impl<T, O> Builder<ScanAxis<T, O>> {
    /// Makes result `i` hold the elements of its line before `i`, and not `i` itself.
    pub fn exclusive(self) -> Self {
        self.choose(|choices| choices.exclusive = true)
    }
}

impl<T, O> Builder<ScanSegments<T, O>> {
    /// Makes result `i` hold the elements of its segment before `i`, and not `i` itself.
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

impl<T, O> ReduceSegments<T, O> {
    /// Plans the reduce of elements `offsets[i]..offsets[i + 1]` into `output[i]`. An empty segment gives
    /// the identity. With `len_from`, `offsets` may have its own length on the GPU.
    ///
    /// Offsets must not descend. If they do, some results are meaningless, but the work still ends and
    /// writes nothing outside `output`. Offsets past the input's end count as its end.
    pub fn bind(
        &self,
        input: impl Into<Input<T>>,
        offsets: impl Into<Slice<u32>>,
        output: impl Into<Slice<O>>,
    ) -> Result<Plan> {
        self.compiled.bind_segments(&input.into().raw, &offsets.into().raw, &output.into().raw)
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
        self.compiled.bind_segments(&input.into().raw, &offsets.into().raw, &output.into().raw)
    }
}

impl<T, K: Element, O> ReduceRuns<T, K, O> {
    /// The same reduce, which also writes 1 to `flag` if there were more runs than the outputs hold, else 0.
    #[must_use]
    pub fn overflow(&self, flag: impl Into<Slice<u32>>) -> Self {
        Self { overflow: Some(flag.into().raw), ..self.clone() }
    }

    /// Plans the reduce of each run of equal `keys`. Its result goes to `output` and its key to `run_keys`,
    /// until either is full, and `count` receives how many runs were written.
    pub fn bind(
        &self,
        input: impl Into<Input<T>>,
        keys: impl Into<Slice<K>>,
        output: impl Into<Slice<O>>,
        run_keys: impl Into<Slice<K>>,
        count: impl Into<Slice<u32>>,
    ) -> Result<Plan> {
        let (input, keys, count) = (input.into().raw, keys.into().raw, count.into().raw);
        let outputs = [
            ("output", output.into().raw, self.compiled.output),
            ("output of keys", run_keys.into().raw, Layout::of::<K>()?),
        ];
        self.compiled.bind(|binder, runs| {
            let source = binder.source(&input, &runs.segments.parts)?;
            let keys = binder.fixed("slice of keys", &keys, outputs[1].2)?;
            let keys = keys.take("slice of keys", source.len.capacity, "one for each of the input")?;
            binder.planner.access.read("slice of keys", keys);
            let mut capacity = source.len.capacity;
            for (what, slice, layout) in &outputs {
                capacity = capacity.min(binder.fixed(what, slice, *layout)?.len);
            }
            let [results, run_keys] =
                outputs.each_ref().map(|(what, slice, layout)| binder.output(what, slice, *layout, capacity, ""));
            let matched = runs.plan(&mut binder.planner, keys, &source, run_keys?, results?)?;
            super::select::report(binder, matched, capacity, &count, self.overflow.as_ref())
        })
    }
}

impl Compiled<Lines> {
    fn bind_axis(&self, input: &RawInput, axis: &Axis, output: &RawSlice) -> Result<Plan> {
        self.bind(|binder, lines| {
            let array = &axis.array;
            let (elements, line_count) = array.counts()?;
            let source = binder.unrecorded_source("input", input, &lines.parts.inputs, lines.parts.source)?;
            if source.len.is_live() || (axis.live.iter().any(Option::is_some) && array.shape.len() != 2) {
                return Err(Error::Invalid(
                    "along an axis only a matrix's extents can come from the GPU; use a 2D shape with `Axis::row_count_from` or `row_len_from`".into(),
                ));
            }
            if source.texels.is_some() && (array.row_pitch.is_some() || source.len.capacity != elements) {
                return Err(Error::Invalid(format!(
                    "the texture's rectangle has {} elements; give it a shape of as many, and no row pitch",
                    source.len.capacity
                )));
            }
            for &view in &source.views {
                binder.planner.access.read("input", array.rows_in(view)?);
            }
            let mut live = [None; 2];
            for (dimension, what) in ["row count", "row length"].into_iter().enumerate() {
                if let Some(slice) = &axis.live[dimension] {
                    live[dimension] = Some(binder.length(what, Some(slice), array.shape[dimension])?);
                }
            }
            let output = match lines.task {
                LineTask::Reduce => binder.output("output", output, self.output, line_count, "one for each line")?,
                LineTask::Scan { .. } => binder.output("output", output, self.output, elements, "one for each of the input")?,
            };
            lines.plan_axis(&mut binder.planner, &source, array, live, output)
        })
    }

    fn bind_segments(&self, input: &RawInput, offsets: &RawSlice, output: &RawSlice) -> Result<Plan> {
        self.bind(|binder, lines| {
            let source = binder.source(input, &lines.parts)?;
            let view = binder.view("slice of offsets", offsets, Layout::WORD)?;
            view.take("slice of offsets", 1, "and one more for each segment")?;
            binder.planner.access.read("slice of offsets", view);
            let stored = binder.length("number of offsets", offsets.live_len.as_deref(), view.len)?;
            let output = match lines.task {
                LineTask::Reduce => {
                    binder.output("output", output, self.output, view.len - 1, "one for each segment")?
                }
                LineTask::Scan { .. } => {
                    binder.output("output", output, self.output, source.len.capacity, "one for each of the input")?
                }
            };
            let offsets = Offsets { view, stored, segments: stored.window(1, u64::MAX) };
            lines.plan_segments(&mut binder.planner, &source, offsets, output)
        })
    }
}
