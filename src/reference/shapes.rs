//! A result for each line of an array: that of its elements alone, in row-major order.

use super::reduce::reduce_at;
use crate::Result;
use crate::op::{Position, Twin, unless_wrapped};
use crate::types::shapes::{Counts, check_row_offsets};

/// Reduces a row-major array over `axes`. The results are in the row-major order of the other axes.
///
/// ```
/// use wgpu_reduce::{op::Sum, reference::reduce_axes};
///
/// assert_eq!(reduce_axes(Sum, &[1, 2, 3, 4, 5, 6, 7, 8], &[2, 2, 2], &[0, 2])?, [14, 22]);
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
pub fn reduce_axes<T: Copy, O: Twin<T>>(op: O, values: &[T], shape: &[u64], axes: &[usize]) -> Result<Vec<O::Output>> {
    reduce_each(op, values, lines_of(shape, axes, values.len())?)
}

/// Reduces each column of the rows `offsets[i]..offsets[i + 1]`, into row `i` of the results. Rows have `width` values.
pub fn reduce_row_segments<T: Copy, O: Twin<T>>(
    op: O,
    values: &[T],
    offsets: &[u32],
    width: u32,
) -> Result<Vec<O::Output>> {
    reduce_each(op, values, columns_of(offsets, width, values.len())?)
}

fn reduce_each<T: Copy, O: Twin<T>>(
    op: O,
    values: &[T],
    lines: impl Iterator<Item = Vec<usize>>,
) -> Result<Vec<O::Output>> {
    let reduce = |(line, number): (Vec<usize>, u32)| {
        reduce_at(&op, &line.into_iter().map(|i| values[i]).collect::<Vec<T>>(), Position::new(0, number))
    };
    unless_wrapped(|| lines.zip(0..).map(reduce).collect())
}

/// The positions of each line's elements.
pub(crate) fn lines_of(shape: &[u64], axes: &[usize], len: usize) -> Result<impl Iterator<Item = Vec<usize>> + use<>> {
    Counts::filled_by(shape, axes, len as u64)?;
    let places = |is_along: bool| {
        let chosen = (0..shape.len()).filter(|axis| axes.contains(axis) == is_along);
        // An empty array's other axes may be far too long to list.
        let is_empty = if is_along { len == 0 } else { chosen.clone().any(|axis| shape[axis] == 0) };
        chosen.fold(if is_empty { Vec::new() } else { vec![0] }, |places: Vec<usize>, axis| {
            let step = if len == 0 { 0 } else { shape[axis + 1..].iter().product::<u64>() as usize };
            places.iter().flat_map(|place| (0..shape[axis] as usize).map(move |i| place + i * step)).collect()
        })
    };
    let (starts, along) = (places(false), places(true));
    Ok(starts.into_iter().map(move |start| along.iter().map(|offset| start + offset).collect()))
}

/// The positions in each column of each segment of rows.
pub(crate) fn columns_of(offsets: &[u32], width: u32, len: usize) -> Result<impl Iterator<Item = Vec<usize>>> {
    check_row_offsets(offsets, width, len as u64)?;
    let width = width as usize;
    let column = move |ends: &[u32], column| (ends[0]..ends[1]).map(|row| row as usize * width + column).collect();
    Ok(offsets.windows(2).flat_map(move |ends| (0..width).map(move |c| column(ends, c))))
}
