//! The shape of an input, and the axes to work along.

use super::Slice;
use super::binder::{Binder, check_one_length};
use super::input::RawInput;
use super::slice::RawSlice;
use crate::plan::{Array, Shaped};
use crate::types::{Bytes, Counts};
use crate::wgsl::LinkedSpec;
use crate::{Error, Result};

/// The shape of an array, and the axis or axes to work along. It is in row-major order unless it is given strides.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(crate) array: Array,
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

    /// The counts of an array of host values. Unless it is laid out otherwise, they must just fill it.
    pub(crate) fn counts_of(&self, input: &Bytes) -> Result<Counts> {
        let array = &self.array;
        if array.row_pitch.is_some() || array.is_strided() {
            return array.counts();
        }
        Counts::filled_by(&array.shape, &array.axes, input.len()?)
    }
}

impl Binder<'_> {
    /// The input of an operation along `axis`, or without one the whole input as a line.
    pub fn shaped(&mut self, input: &RawInput, axis: Option<&Axis>, linked: &LinkedSpec) -> Result<Shaped> {
        let Some(Axis { array, live: extents }) = axis else { return Ok(Shaped::whole(self.source(input, linked)?)) };
        let elements = array.counts()?.elements;
        let source = self.ranges("input", input, &linked.inputs, linked.source)?;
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
