//! Reduces and scans of lines, segments and runs. Each has the results of its elements alone.

use super::layout::{LineLayout, offsets_of_runs};
use super::reduce::reduce_at;
use super::scan::Scanner;
use crate::op::{Position, Twin, unless_wrapped};
use crate::types::check_one_each;
use crate::{Element, Groups, Result};
use bytemuck::bytes_of;

/// Reduces a row-major array over `axes`. The results are in the row-major order of the other axes.
///
/// ```
/// use wgpu_reduce::{op::Sum, reference::reduce_axes};
///
/// assert_eq!(reduce_axes(Sum, &[1, 2, 3, 4, 5, 6, 7, 8], &[2, 2, 2], &[0, 2])?, [14, 22]);
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
pub fn reduce_axes<T: Copy, O: Twin<T>>(op: O, values: &[T], shape: &[u64], axes: &[usize]) -> Result<Vec<O::Output>> {
    reduce_lines(op, values, LineLayout::axes(shape, axes, values.len())?)
}

/// Reduces each segment `offsets[i]..offsets[i + 1]`.
pub fn reduce_segments<T: Copy, O: Twin<T>>(op: O, values: &[T], offsets: &[u32]) -> Result<Vec<O::Output>> {
    reduce_row_segments(op, values, offsets, 1)
}

/// Reduces each column of the rows `offsets[i]..offsets[i + 1]`, into row `i` of the results. Rows have `width` values.
pub fn reduce_row_segments<T: Copy, O: Twin<T>>(
    op: O,
    values: &[T],
    offsets: &[u32],
    width: u32,
) -> Result<Vec<O::Output>> {
    reduce_lines(op, values, LineLayout::segments(offsets, width, values.len())?)
}

/// Reduces each run of keys whose bits are equal. The runs keep the input's order.
pub fn reduce_runs<T: Copy, K: Element, O: Twin<T>>(op: O, values: &[T], keys: &[K]) -> Result<Groups<K, O::Output>> {
    check_one_each("keys", keys.len(), values.len() as u64)?;
    let offsets = offsets_of_runs(keys.len(), |i| bytes_of(&keys[i]) == bytes_of(&keys[i - 1]));
    let keys = offsets.windows(2).map(|ends| keys[ends[0] as usize]).collect();
    Ok(Groups { keys, results: reduce_segments(op, values, &offsets)? })
}

/// Scans each line along `axis` of a row-major array, in the order of [`scan`](super::scan()).
pub fn scan_axis<T: Copy, O: Twin<T>>(op: O, values: &[T], shape: &[u64], axis: usize) -> Result<Vec<O::Output>> {
    scan_lines(Scanner::new(op), values, LineLayout::axes(shape, &[axis], values.len())?)
}

/// As [`scan_axis`], but each result holds the values before its own.
pub fn scan_axis_exclusive<T: Copy, O: Twin<T>>(
    op: O,
    values: &[T],
    shape: &[u64],
    axis: usize,
) -> Result<Vec<O::Output>> {
    scan_lines(Scanner::new(op).exclusive(), values, LineLayout::axes(shape, &[axis], values.len())?)
}

/// Scans each segment. The offsets run from 0 to the number of values.
pub fn scan_segments<T: Copy, O: Twin<T>>(op: O, values: &[T], offsets: &[u32]) -> Result<Vec<O::Output>> {
    scan_lines(Scanner::new(op), values, LineLayout::covering(offsets, values.len())?)
}

/// As [`scan_segments`], but each result holds the values before its own.
pub fn scan_segments_exclusive<T: Copy, O: Twin<T>>(op: O, values: &[T], offsets: &[u32]) -> Result<Vec<O::Output>> {
    scan_lines(Scanner::new(op).exclusive(), values, LineLayout::covering(offsets, values.len())?)
}

fn reduce_lines<T: Copy, O: Twin<T>>(op: O, values: &[T], lines: LineLayout) -> Result<Vec<O::Output>> {
    let (mut spare, lines) = (Vec::new(), lines.iter().zip(0..));
    let results =
        lines.map(|(line, number)| reduce_at(&op, line.gather(values, 1, &mut spare), Position::new(0, number)));
    unless_wrapped(|| results.collect())
}

fn scan_lines<T: Copy, O: Twin<T>>(
    mut scanner: Scanner<T, O>,
    values: &[T],
    lines: LineLayout,
) -> Result<Vec<O::Output>> {
    unless_wrapped(|| {
        let (mut results, mut spare) = (vec![scanner.total(); values.len()], Vec::new());
        for (line, number) in lines.iter().zip(0..) {
            scanner.restart(Position::new(0, number));
            line.scatter(&scanner.feed(line.gather(values, 1, &mut spare)), 1, &mut results);
        }
        results
    })
}
