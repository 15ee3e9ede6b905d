//! The embedded reduce and scan along an axis.

use super::binder::{Binder, check_one_length};
use super::builder::{Compiled, operation};
use super::input::RawInput;
use super::slice::RawSlice;
use super::{Builder, Context, Input, Plan, Slice};
use crate::algorithm::array::{Array, Shaped};
use crate::algorithm::lines::{LineTask, Lines};
use crate::algorithm::{Choices, Spec};
use crate::op::Operator;
use crate::shader::Parts;
use crate::shader::kernels::LineShape;
use crate::{Error, Item, Result};

/// The shape of an array, and the axis or axes to work along. It is in row-major order unless it is given strides.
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
        Self::over(shape, &[axis])
    }

    /// Along all of `axes` at once. A line has its elements in row-major order, however the axes are listed. A scan
    /// takes only one axis.
    ///
    /// ```
    /// use wgpu_reduce::{Axis, blocking::Gpu, op::Sum};
    ///
    /// let (gpu, values) = (Gpu::open()?, [1u32, 2, 3, 4, 5, 6, 7, 8]);
    /// assert_eq!(gpu.reduce_axis(Sum, &values, &Axis::over(&[2, 2, 2], &[0, 2]))?, [14, 22]);
    /// // The rows of the transpose of a matrix of 2 × 4.
    /// assert_eq!(gpu.reduce_axis(Sum, &values, &Axis::new(&[4, 2], 1).strides(&[1, 4]))?, [6, 8, 10, 12]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    pub fn over(shape: &[u64], axes: &[usize]) -> Self {
        Self { array: Array { shape: shape.to_vec(), axes: axes.to_vec(), ..Array::default() }, live: [None, None] }
    }

    /// Reads a view: a step along axis `i` passes `elements[i]` of the input's elements, and 0 repeats them. The
    /// input begins at the view's first element. Results, and a scan's output, stay in row-major order.
    #[must_use]
    pub fn strides(mut self, elements: &[u64]) -> Self {
        self.array.strides[0] = Some(elements.to_vec());
        self
    }

    /// Gives the second of two zipped inputs strides of its own, as for a vector beside each row of a matrix.
    #[must_use]
    pub fn second_strides(mut self, elements: &[u64]) -> Self {
        self.array.strides[1] = Some(elements.to_vec());
        self
    }

    /// Puts this many bytes from the start of one row of the input's last dimension to the next.
    #[must_use]
    pub fn row_pitch(mut self, bytes: u64) -> Self {
        self.array.row_pitch = Some(bytes);
        self
    }

    /// Reads a matrix's number of rows on the GPU, clamped to the shape's.
    ///
    /// ```
    /// use wgpu_reduce::{Axis, blocking::Gpu, op::Sum};
    ///
    /// let gpu = Gpu::open()?;
    /// let (padded, sums) = (gpu.upload(&[1u32, 2, 0, 3, 4, 0, 5, 6, 0])?, gpu.allocate(2)?);
    /// let columns = Axis::new(&[3, 2], 0).row_pitch(12).row_count_from(gpu.upload(&[2u32])?);
    /// gpu.run(&gpu.context().reduce_axis::<u32, _>(Sum).compile_lazily()?.bind(&padded, &columns, &sums)?)?;
    /// assert_eq!(gpu.read(&sums)?, [4, 6]);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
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
            let (counts, shaped) = (axis.array.counts()?, binder.shaped(input, Some(axis), &lines.parts)?);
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

impl Binder<'_> {
    /// The input of an operation along `axis`, or without one the whole input as a line.
    pub fn shaped(&mut self, input: &RawInput, axis: Option<&Axis>, parts: &Parts) -> Result<Shaped> {
        let Some(Axis { array, live: extents }) = axis else { return Ok(Shaped::whole(self.source(input, parts)?)) };
        let elements = array.counts()?.elements;
        let source = self.ranges("input", input, &parts.inputs, parts.source)?;
        if array.strides[1].is_none() {
            check_one_length(&source)?;
        } else if source.views.len() < 2 {
            return Err(Error::Invalid("there is no second input; zip one, or remove `second_strides`".into()));
        }
        let is_matrix = array.shape.len() == 2 && array.axes.len() == 1;
        if source.len.is_live() || (extents.iter().any(Option::is_some) && !is_matrix) {
            return Err(Error::Invalid(
                "along an axis only a matrix's extents can come from the GPU; use a 2D shape and one axis, with \
                 `Axis::row_count_from` or `row_len_from`"
                    .into(),
            ));
        }
        let texels = source.len.capacity;
        let is_within = if array.is_strided() { array.reach(0)? <= texels } else { elements == texels };
        if source.texels.is_some() && (array.row_pitch.is_some() || !is_within) {
            return Err(Error::Invalid(format!(
                "the texture's rectangle has {texels} elements; give it a shape of as many or strides within them, and \
                 no row pitch"
            )));
        }
        for (range, &view) in source.views.iter().enumerate() {
            self.planner.access.read("input", array.read_in(range, view)?);
        }
        let mut live = [None; 2];
        for (dimension, what) in ["row count", "row length"].into_iter().enumerate() {
            if let Some(slice) = &extents[dimension] {
                live[dimension] = Some(self.length(what, Some(slice), array.shape[dimension])?);
            }
        }
        Ok(Shaped { source, array: array.clone(), live })
    }
}
