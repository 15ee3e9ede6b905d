//! Reductions of integers with [gaps](crate::input::gaps), which give what they would if the gaps were NaN and skipped.

use super::pump::Pump;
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

/// As [`segments::run`] for rows of one value, with lengths and positions that count any gaps.
pub(super) fn run_segments(
    pump: &mut Pump,
    input: &mut Input,
    (first, next_len): (u64, &mut dyn FnMut() -> Result<Option<u64>>),
    (op, sink): (Op, &mut Sink),
    source: &str,
) -> Result<u64> {
    let (Some(gaps), Some(cells)) = (input.gaps.clone(), input.cells()) else {
        return segments::run(pump, input, first, 1, next_len, &mut |records| sink.write(records), source);
    };
    // The cells and the count of values of each segment whose result has yet to come.
    let (pending, mut end, size) = (RefCell::new(VecDeque::new()), first, pump.engine.record().size());
    let mut next_count = || {
        let Some(len) = next_len()? else { return Ok(None) };
        let count = gaps.values_before(end + len) - gaps.values_before(end);
        pending.borrow_mut().push_back((end..end + len, count));
        end += len;
        Ok(Some(count))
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
    segments::run(pump, input, gaps.values_before(first), 1, &mut next_count, &mut emit, source)?;
    Ok(cells - (end - first))
}
