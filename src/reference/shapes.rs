//! A result for each line of an array: that of its elements alone, in row-major order.

use super::reduce::reduce_at;
use crate::Result;
use crate::op::{Position, Twin};
use crate::shapes::{Counts, check_row_offsets};

/// Reduces a row-major array over `axes`. The results are in the row-major order of the other axes.
///
/// ```
/// use wgpu_reduce::{op::Sum, reference::reduce_axes};
///
/// assert_eq!(reduce_axes(Sum, &[1, 2, 3, 4, 5, 6, 7, 8], &[2, 2, 2], &[0, 2])?, [14, 22]);
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
pub fn reduce_axes<T: Copy, O: Twin<T>>(op: O, values: &[T], shape: &[u64], axes: &[usize]) -> Result<Vec<O::Output>> {
    Ok(reduce_each(op, values, lines_of(shape, axes, values.len())?))
}

/// Reduces each column of the rows `offsets[i]..offsets[i + 1]`, into row `i` of the results. Rows have `width` values.
pub fn reduce_row_segments<T: Copy, O: Twin<T>>(
    op: O,
    values: &[T],
    offsets: &[u32],
    width: u32,
) -> Result<Vec<O::Output>> {
    check_row_offsets(offsets, width, values.len() as u64)?;
    let width = width as usize;
    let column = |ends: &[u32], column| (ends[0]..ends[1]).map(|row| row as usize * width + column).collect();
    Ok(reduce_each(op, values, offsets.windows(2).flat_map(|ends| (0..width).map(move |c| column(ends, c)))))
}

fn reduce_each<T: Copy, O: Twin<T>>(op: O, values: &[T], lines: impl Iterator<Item = Vec<usize>>) -> Vec<O::Output> {
    let reduce = |(line, number): (Vec<usize>, u32)| {
        reduce_at(&op, &line.into_iter().map(|i| values[i]).collect::<Vec<T>>(), Position::new(0, number))
    };
    lines.zip(0..).map(reduce).collect()
}

/// The positions of each line's elements.
pub(crate) fn lines_of(shape: &[u64], axes: &[usize], len: usize) -> Result<impl Iterator<Item = Vec<usize>> + use<>> {
    Counts::filled_by(shape, axes, len as u64)?;
    let places = |is_along: bool| {
        (0..shape.len()).filter(|axis| axes.contains(axis) == is_along).fold(vec![0], |places: Vec<usize>, axis| {
            let step = shape[axis + 1..].iter().product::<u64>() as usize;
            places.iter().flat_map(|place| (0..shape[axis] as usize).map(move |i| place + i * step)).collect()
        })
    };
    let (starts, along) = (places(false), places(true));
    Ok(starts.into_iter().map(move |start| along.iter().map(|offset| start + offset).collect()))
}
