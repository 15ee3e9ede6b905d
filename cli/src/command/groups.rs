//! `--by` and `--by-file`: a reduction of each distinct key's values.

use super::common::facts_of;
use super::job::{Job, JobArgs, note_sums_left_out};
use crate::engine::Op;
use crate::engine::bins::{BinEngine, Task};
use crate::failure::{Result, refuse};
use crate::gaps::Gaps;
use crate::input::{Chunk, Input, Side};
use crate::keys::{Keys, Spellings};
use crate::output::{Draft, Sink};
use crate::progress::Progress;
use crate::shape::write_void;
use std::path::PathBuf;

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Shape")]
pub struct GroupArgs {
    /// Work on the values of each distinct key, text or number, in this column of the table
    #[arg(long, value_name = "NAME|INDEX", groups = ["keyed", "grouped"])]
    #[arg(conflicts_with_all = ["axis", "offsets", "index_dtype", "index_column", "index_text"])]
    by: Option<String>,
    /// The same, given one key for each value in FILE
    #[arg(long, value_name = "FILE", groups = ["keyed", "grouped", "index"], conflicts_with = "axis")]
    by_file: Option<PathBuf>,
    /// What becomes of keys that spell one number, as 3.1 and 3.10 do
    #[arg(long, value_name = "WHAT", requires = "grouped")]
    spellings: Option<Spellings>,
}

impl GroupArgs {
    pub fn are_asked_for(&self) -> bool {
        self.by.is_some() || self.by_file.is_some()
    }

    fn open(&self, args: &JobArgs) -> Result<(Input, Keys)> {
        let (values, blanks) = (&args.common.input, args.common.blanks(true));
        let Some(path) = &self.by_file else {
            return Keys::beside_values(values, self.by.as_deref().unwrap_or_default(), blanks, self.spellings);
        };
        let file = Side::index(values, path, &args.shape.index)?;
        let input = values.open(blanks)?;
        Keys::from_file(&file, &input, self.spellings).map(|keys| (input, keys))
    }
}

pub fn run(job: &Job, args: &JobArgs, groups: &GroupArgs) -> Result<()> {
    let common = &args.common;
    job.check_options(args)?;
    common.keep_files_apart(&[("--by-file", &groups.by_file)], &[("--keys-out", &args.shape.keys_out)])?;
    let mut keys_out = args.shape.keys_out.as_deref().map(Draft::create).transpose()?;
    let (mut input, mut keys) = groups.open(args)?;
    // Either may be refused, and that should come before the work.
    keys_out.iter_mut().try_for_each(|draft| keys.distinct.write(draft))?;
    let json_keys = common.output.json.then(|| keys.distinct.to_json()).transpose()?;

    let (request, count) = (job.request(args, input.dtype)?, keys.distinct.count());
    let mut sink = Sink::new(&common.output, request.record(), 1)?;
    let task = Task::Groups { count, values: keys.count(), request };
    let mut engine = BinEngine::new(task, &common.processor(job.schedule)?, common.check)?;
    let batch = if engine.streams()? { args.shape.batch.size as usize } else { keys.count() as usize };
    feed(&mut engine, &mut input, &mut keys, batch)?;
    let mut outcome = engine.finish()?;

    let mut facts = facts_of(&job.op.to_string());
    common.conclude(&mut facts, &input, outcome.adapter.as_deref(), outcome.verdict)?;
    note_sums_left_out(outcome.sums_left_out, count.into());
    facts.extend(json_keys.map(|keys| ("keys".into(), keys)));
    match &input.gaps {
        None => sink.write_labelled(&outcome.records, &mut keys.distinct.labels())?,
        Some(gaps) => {
            let has_value = count_gaps(&mut keys, gaps, job.op, &mut outcome.records)?;
            let labels = &mut keys.distinct.labels();
            for (record, has_value) in outcome.records.chunks_exact(request.record().size()).zip(has_value) {
                if has_value {
                    sink.write_labelled(record, labels)
                } else {
                    write_void(&mut sink, job.op, record, labels)
                }?;
            }
        }
    }
    keys_out.map_or(Ok(()), Draft::finish)?;
    sink.finish(&[count.into()], facts)
}

/// Returns whether each group has a value. Positions within a group come to count its gaps too.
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

fn feed(engine: &mut BinEngine, input: &mut Input, keys: &mut Keys, batch: usize) -> Result<()> {
    let (mut values, mut groups, progress) = (Chunk::default(), Chunk::default(), Progress::new(Some(keys.count())));
    // Only raw values on a pipe could not be counted ahead.
    let mismatch = |input: &Input, keys: &Keys, relation| {
        refuse!("{} has {relation} values than the {} keys; give one key for each value", input.name, keys.count())
    };
    let mut first = 0;
    while let count @ 1.. = keys.read(&mut groups, batch)? as u64 {
        if !input.read_beside(&mut values, &mut groups, size_of::<u32>(), first)? {
            return mismatch(input, keys, "fewer");
        }
        engine.feed(groups.bytes(), values.bytes())?;
        first += count;
        progress.advance(count);
    }
    if input.read(&mut values, 1)? > 0 { mismatch(input, keys, "more") } else { Ok(()) }
}
