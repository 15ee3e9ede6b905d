//! `--by` and `--by-file`: a reduction of each distinct key's values.

mod distinct;
mod grouped;
mod interner;
mod keys;
mod spelling;
mod texts;

pub use distinct::{escape_controls, label};
pub use grouped::{GroupArgs, Grouped};

use super::aggregate::{AggregateArgs, AggregateCommand, note_sums_left_out};
use super::options::facts_of;
use crate::engine::shape::{feed_with_side, write_void};
use crate::engine::{Engine, Op, Task};
use crate::failure::Result;
use crate::input::Chunk;
use crate::input::gaps::Gaps;
use crate::output::Sink;
use keys::Keys;

pub fn run(command: &AggregateCommand, args: &AggregateArgs, groups: &GroupArgs) -> Result<()> {
    let common = &args.common;
    command.check_options(args)?;
    let mut grouped = Grouped::open(common, &args.shape, groups)?;
    let Grouped { input, keys, .. } = &mut grouped;
    let (aggregate, count) = (command.aggregate(args, input.dtype)?, keys.distinct.count());
    let mut sink = Sink::new(&common.output, aggregate.record(), 1)?;
    let task = Task::Groups { count, values: keys.count(), aggregate };
    let mut engine = Engine::new(task, input.dtype, &common.processor(command.schedule)?, common.check)?;
    let batch = if engine.takes_batches() { args.shape.batch.size as usize } else { keys.count() as usize };
    // Only raw values on a pipe could not be counted ahead.
    if let Some(fewer) = feed_with_side(&mut engine, input, 4, Some(keys.count()), |side| keys.read(side, batch))? {
        return Err(keys.mismatch(input, fewer));
    }
    let mut records = engine.finish()?;

    let mut facts = facts_of(&command.op.to_string());
    common.conclude(&mut facts, input, &engine)?;
    note_sums_left_out(engine.sums_left_out(), count.into());
    match &input.gaps {
        None => sink.write_labelled(&records, &mut keys.distinct.labels())?,
        Some(gaps) => {
            let has_value = count_gaps(keys, gaps, command.op, &mut records)?;
            let labels = &mut keys.distinct.labels();
            for (record, has_value) in records.chunks_exact(aggregate.record().size()).zip(has_value) {
                if has_value {
                    sink.write_labelled(record, labels)
                } else {
                    write_void(&mut sink, command.op, record, labels)
                }?;
            }
        }
    }
    grouped.finish(&mut facts)?;
    sink.finish(&[count.into()], facts)
}

/// Returns whether each group has a value. Also adjusts the positions of argmin and argmax to count gaps.
fn count_gaps(keys: &mut Keys, gaps: &Gaps, op: Op, records: &mut [u8]) -> Result<Vec<bool>> {
    let positions: &mut [[u8; 8]] =
        if matches!(op, Op::Argmin | Op::Argmax) { records.as_chunks_mut().0 } else { &mut [] };
    let (mut seen, mut groups, mut cells) =
        (vec![(0u64, false); keys.distinct.count() as usize], Chunk::default(), 0..);
    keys.rewind()?;
    while keys.read(&mut groups, 1 << 16)? > 0 {
        for (&group, cell) in bytemuck::cast_slice::<u8, u32>(groups.bytes()).iter().zip(&mut cells) {
            let (count, has_value) = &mut seen[group as usize];
            if !gaps.holds(cell) {
                *has_value = true;
            } else if let Some(position) =
                positions.get_mut(group as usize).filter(|at| u64::from_le_bytes(**at) >= *count)
            {
                *position = (u64::from_le_bytes(*position) + 1).to_le_bytes();
            }
            *count += 1;
        }
    }
    Ok(seen.into_iter().map(|(_, has_value)| has_value).collect())
}
