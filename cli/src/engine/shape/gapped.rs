//! Segments of integers with [gaps](crate::input::gaps), which give what they would if the gaps were NaN and skipped.

use super::pump::{Emit, Pump};
use super::segments;
use crate::engine::aggregate::Op;
use crate::failure::{Result, refuse};
use crate::input::Input;
use crate::output::Sink;
use std::cell::RefCell;
use std::collections::VecDeque;

/// Takes the result of a line or a group that has cells but no value.
pub fn write_void(sink: &mut Sink, op: Op, record: &[u8], labels: &mut dyn Iterator<Item = Vec<u8>>) -> Result<()> {
    match op {
        Op::Argmin | Op::Argmax => refuse!("{op} has only missing values to choose from; fill one in"),
        Op::Min | Op::Max | Op::Stats => sink.write_without_extremes(record, labels),
        _ => sink.write_labelled(record, labels),
    }
}

/// Where segments lie, in cells.
pub(super) struct Lengths<'a> {
    pub first: u64,
    pub next: &'a mut dyn FnMut() -> Result<Option<u64>>,
    /// What the user knows them as.
    pub source: &'a str,
}

/// As [`segments::run`] for rows of one value, with lengths that count any gaps.
pub(super) fn run_values(pump: &mut Pump, input: &mut Input, lengths: Lengths, emit: Emit) -> Result<u64> {
    let Lengths { first, next, source } = lengths;
    let (Some(gaps), Some(cells)) = (input.gaps.clone(), input.cells()) else {
        return segments::run(pump, input, first, 1, next, emit, source);
    };
    let mut end = first;
    let mut next_count = || {
        let start = end;
        let len = next()?.inspect(|len| end += len);
        Ok(len.map(|_| gaps.values_before(end) - gaps.values_before(start)))
    };
    segments::run(pump, input, gaps.values_before(first), 1, &mut next_count, emit, source)?;
    Ok(cells - (end - first))
}

/// The same for a reduction, whose positions count gaps too.
pub(super) fn run_reduction(
    pump: &mut Pump,
    input: &mut Input,
    lengths: Lengths,
    op: Op,
    sink: &mut Sink,
) -> Result<u64> {
    let Some(gaps) = input.gaps.clone() else {
        return run_values(pump, input, lengths, &mut |records| sink.write(records));
    };
    // The cells and the count of values of each segment whose result has yet to come.
    let (pending, mut end, size) = (RefCell::new(VecDeque::new()), lengths.first, pump.engine.record().size());
    let mut next = || {
        let Some(len) = (lengths.next)()? else { return Ok(None) };
        let count = gaps.values_before(end + len) - gaps.values_before(end);
        pending.borrow_mut().push_back((end..end + len, count));
        end += len;
        Ok(Some(len))
    };
    let mut emit = |records: &[u8]| {
        records.chunks_exact(size).try_for_each(|record| {
            let ((cells, count), mut record) =
                (pending.borrow_mut().pop_front().expect("it was begun"), record.to_vec());
            if count == 0 && !cells.is_empty() {
                return write_void(sink, op, &record, &mut std::iter::empty());
            } else if count > 0 && matches!(op, Op::Argmin | Op::Argmax) {
                gaps.restore(&mut record, cells.start);
            }
            sink.write(&record)
        })
    };
    run_values(pump, input, Lengths { first: lengths.first, next: &mut next, source: lengths.source }, &mut emit)
}
