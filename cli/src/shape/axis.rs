//! Lines along an axis of an array.

use super::pump::{Emit, Pump};
use super::strips::Strips;
use crate::engine::Lines;
use crate::failure::Result;
use crate::input::Input;

/// Any array seen as three axes, with the lines along the middle one.
#[derive(Clone, Copy)]
pub struct Block {
    outer: u64,
    len: u64,
    inner: u64,
}

impl Block {
    pub fn around(shape: &[u64], axis: usize) -> Self {
        Self { outer: shape[..axis].iter().product(), len: shape[axis], inner: shape[axis + 1..].iter().product() }
    }
}

pub(super) fn run(pump: &mut Pump, input: &mut Input, block: Block, emit: Emit) -> Result<()> {
    let Block { outer, len, inner } = block;
    if outer == 0 || inner == 0 || pump.engine.axis_len(len) == Some(0) {
        return input.read(&mut pump.chunk, 0).map(drop);
    }
    // Empty lines have no layout, so they can be batched as rows.
    let (outer, inner) = if len == 0 { (outer * inner, 1) } else { (outer, inner) };
    let planes_in_batch = (pump.batch / (len * inner).max(1)).min(pump.most_lines() / inner);
    if planes_in_batch > 0 {
        for first in (0..outer).step_by(planes_in_batch as usize) {
            let results = batch(pump, input, Block { outer: planes_in_batch.min(outer - first), len, inner })?;
            emit(&results)?;
        }
    } else if inner == 1 {
        for _ in 0..outer {
            pump.line(input, Some(len), emit)?;
        }
    } else {
        for _ in 0..outer {
            by_strips(pump, input, len, inner, emit)?;
        }
    }
    Ok(())
}

fn batch(pump: &mut Pump, input: &mut Input, Block { outer, len, inner }: Block) -> Result<Vec<u8>> {
    input.read(&mut pump.chunk, (outer * len * inner) as usize)?;
    let lines = Lines::Axis { outer: outer as usize, len: len as usize, inner: inner as usize };
    let results = pump.engine.batch(pump.chunk.bytes(), lines)?;
    pump.progress.advance(outer * len * inner);
    Ok(results)
}

/// The columns of a matrix that no batch holds. They are regrouped on disk into strips that one does hold,
/// or into single columns to be streamed. Results that keep the axis make the same trip backwards.
fn by_strips(pump: &mut Pump, input: &mut Input, rows: u64, columns: u64, emit_rows: Emit) -> Result<()> {
    let width = (pump.batch / rows).clamp(1, pump.most_lines());
    let strips = |rows: u64, size: usize| Strips::new(rows, columns, width, size, pump.batch);
    let mut values = strips(rows, input.dtype.size())?;
    let mut outputs = pump.engine.axis_len(rows).map(|rows| strips(rows, pump.engine.record().size())).transpose()?;
    values.scatter(input, &mut pump.chunk)?;
    let mut values = values.into_input(input.dtype)?;

    let mut emit = |records: &[u8]| match &mut outputs {
        Some(outputs) => outputs.append(records),
        None => emit_rows(records),
    };
    for first in (0..columns).step_by(width as usize) {
        if rows > pump.batch {
            pump.line(&mut values, Some(rows), &mut emit)?;
        } else {
            emit(&batch(pump, &mut values, Block { outer: 1, len: rows, inner: width.min(columns - first) })?)?;
        }
    }
    outputs.map_or(Ok(()), |outputs| outputs.gather(emit_rows))
}
