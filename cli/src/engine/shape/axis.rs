//! Lines along some axes of an array.

use super::pump::{Emit, Pump};
use super::strips::ColumnStrips;
use crate::engine::task::Lines;
use crate::failure::Result;
use crate::input::Input;

/// An array's shape, and some of its axes counted from the front.
pub struct Axes {
    pub shape: Vec<u64>,
    pub along: Vec<usize>,
}

impl Axes {
    /// The shape, with `len` or nothing in the place of each of the axes.
    pub fn replaced_by(&self, len: Option<u64>) -> Vec<u64> {
        let replace = |(axis, &own)| if self.along.contains(&axis) { len } else { Some(own) };
        self.shape.iter().enumerate().filter_map(replace).collect()
    }
}

/// A shape as [`Lines::Axes`] takes it: kept and reduced axes alternate, and neighbours of one kind are merged.
pub struct MergedShape(Vec<u64>);

impl MergedShape {
    pub fn around(shape: &[u64], axes: &[usize]) -> Self {
        let mut lens = vec![1];
        for (axis, &len) in shape.iter().enumerate() {
            lens.extend(if axes.contains(&axis) { [len, 1] } else { [1, len] });
        }
        Self::merged(lens)
    }

    /// Drops each inner axis of length 1, and merges the two beside it.
    fn merged(mut lens: Vec<u64>) -> Self {
        while lens.len() > 3
            && let Some(axis) = (1..lens.len() - 1).find(|&axis| lens[axis] == 1)
        {
            lens.splice(axis - 1..=axis + 1, [lens[axis - 1] * lens[axis + 1]]);
        }
        Self(lens)
    }
}

/// The length of a line and the number of lines. `lens` alternates reduced and kept axes, a reduced one first.
fn lines_in(lens: &[u64]) -> (u64, u64) {
    lens.chunks_exact(2).fold((1, 1), |(len, lines), pair| (len * pair[0], lines * pair[1]))
}

pub(super) fn run(pump: &mut Pump, input: &mut Input, MergedShape(lens): MergedShape, emit: Emit) -> Result<()> {
    let (outer, plane) = (lens[0], &lens[1..]);
    let (len, lines) = lines_in(plane);
    if outer == 0 || lines == 0 || pump.engine.task.axis_len(len) == Some(0) {
        return input.read(&mut pump.chunk, 0).map(drop);
    }
    // Empty lines have no layout, so they can be batched as rows.
    let (outer, plane, lines) = if len == 0 { (outer * lines, &[0, 1][..], 1) } else { (outer, plane, lines) };
    let planes_in_batch = (pump.batch / (len * lines).max(1)).min(pump.most_lines() / lines);
    if planes_in_batch > 0 {
        for first in (0..outer).step_by(planes_in_batch as usize) {
            emit(&batch(pump, input, &[&[planes_in_batch.min(outer - first)], plane].concat())?)?;
        }
    } else if lines == 1 {
        for _ in 0..outer {
            pump.line(input, Some(len), emit)?;
        }
    } else {
        for _ in 0..outer {
            by_strips(pump, input, plane, emit)?;
        }
    }
    Ok(())
}

fn batch(pump: &mut Pump, input: &mut Input, shape: &[u64]) -> Result<Vec<u8>> {
    let count = shape.iter().product();
    input.read(&mut pump.chunk, count as usize)?;
    let results = pump.engine.batch(pump.chunk.bytes(), Lines::Axes(shape))?;
    pump.progress.advance(count);
    Ok(results)
}

/// Works down the columns of a matrix that is larger than a batch. A cell of it holds any further axes.
///
/// The matrix is rewritten to a temporary file as strips of whole columns, each of which fits a batch or is a single
/// column, and each strip is then run as an array of its own. Results that keep the axis are put back in row-major
/// order through a second file.
fn by_strips(pump: &mut Pump, input: &mut Input, plane: &[u64], emit_rows: Emit) -> Result<()> {
    let (rows, columns, cell) = (plane[0], plane[1], &plane[2..]);
    let (cell_len, cell_lines) = lines_in(cell);
    let cell_values = cell_len * cell_lines;
    let width = (pump.batch / (rows * cell_values)).min(pump.most_lines() / cell_lines).max(1);
    let strips = |rows, size| ColumnStrips::new(rows, columns * cell_values, width * cell_values, size, pump.batch);
    let mut values = strips(rows, input.dtype.size())?;
    let mut outputs =
        pump.engine.task.axis_len(rows).map(|rows| strips(rows, pump.engine.record().size())).transpose()?;
    values.scatter(input, &mut pump.chunk)?;
    let mut values = values.into_input(input.dtype)?;

    let mut emit = |records: &[u8]| match &mut outputs {
        Some(outputs) => outputs.append(records),
        None => emit_rows(records),
    };
    for first in (0..columns).step_by(width as usize) {
        let strip = MergedShape::merged([&[1, rows, width.min(columns - first)], cell].concat());
        run(pump, &mut values, strip, &mut emit)?;
    }
    outputs.map_or(Ok(()), |outputs| outputs.gather(emit_rows))
}
