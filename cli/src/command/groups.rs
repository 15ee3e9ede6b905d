//! `--by` and `--by-file`: a reduction of each distinct key's values.

use super::common::facts_of;
use super::job::{Job, JobArgs, note_sums_left_out};
use crate::engine::bins::{BinEngine, MOST_AT_ONCE, Task};
use crate::engine::{Op, Request};
use crate::failure::{Result, refuse};
use crate::input::{Chunk, Input, Side};
use crate::keys::Keys;
use crate::output::{Draft, Sink};
use crate::progress::Progress;
use std::path::PathBuf;

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Shape")]
pub struct GroupArgs {
    /// Work on the values of each distinct key, text or number, in this column of the table
    #[arg(long, value_name = "NAME|INDEX", group = "keyed")]
    #[arg(conflicts_with_all = ["axis", "offsets", "index_dtype", "index_column"])]
    by: Option<String>,
    /// The same, given one key for each value in FILE
    #[arg(long, value_name = "FILE", groups = ["keyed", "index"], conflicts_with = "axis")]
    by_file: Option<PathBuf>,
}

impl GroupArgs {
    pub fn are_asked_for(&self) -> bool {
        self.by.is_some() || self.by_file.is_some()
    }

    fn open(&self, args: &JobArgs) -> Result<(Input, Keys)> {
        let (values, blanks) = (&args.common.input, args.common.blanks(true));
        let Some(path) = &self.by_file else {
            return Keys::beside_values(values, self.by.as_deref().unwrap_or_default(), blanks);
        };
        let file = Side::new(values, path, "keys", Some(&args.shape.index))?;
        let input = values.open(blanks)?;
        Keys::from_file(&file, &input).map(|keys| (input, keys))
    }
}

pub fn run(job: &Job, args: &JobArgs, groups: &GroupArgs) -> Result<()> {
    let common = &args.common;
    job.check_options(args)?;
    common.keep_files_apart(&[("--by-file", &groups.by_file)], &[("--keys-out", &args.shape.keys_out)])?;
    let mut keys_out = args.shape.keys_out.as_deref().map(Draft::create).transpose()?;
    let (mut input, mut keys) = groups.open(args)?;

    let (request, count) = (job.request(args, input.dtype)?, keys.distinct.count());
    let mut sink = Sink::new(&common.output, request.record(), 1)?;
    let task = Task::Groups { count, values: keys.count(), request };
    let mut engine = BinEngine::new(task, &common.processor(job.schedule)?, common.check)?;
    let batch = if engine.streams()? { args.shape.batch.size as usize } else { all_at_once(&request, keys.count())? };
    feed(&mut engine, &mut input, &mut keys, batch)?;
    let outcome = engine.finish()?;

    let mut facts = facts_of(&job.op.to_string());
    common.conclude(&mut facts, &input, outcome.adapter.as_deref(), outcome.verdict)?;
    note_sums_left_out(outcome.sums_left_out, count.into());
    facts.extend(common.output.json.then(|| ("keys".into(), keys.distinct.to_json())));
    keys_out.iter_mut().try_for_each(|draft| keys.distinct.write(draft))?;
    sink.write_labelled(&outcome.records, &mut keys.distinct.labels())?;
    keys_out.map_or(Ok(()), Draft::finish)?;
    sink.finish(&[count.into()], facts)
}

/// A batch that holds all `count` values, and shows whether more follow.
fn all_at_once(request: &Request, count: u64) -> Result<usize> {
    if count > MOST_AT_ONCE {
        let exact = if matches!(request.op, Op::Sum | Op::Mean) { "--accuracy exact or " } else { "" };
        refuse!(
            "on the GPU this {} by key holds all its values at once, and {count} are over the limit of \
             {MOST_AT_ONCE}; add {exact}--cpu, which takes any number",
            request.op
        );
    }
    Ok(count as usize + 1)
}

fn feed(engine: &mut BinEngine, input: &mut Input, keys: &mut Keys, batch: usize) -> Result<()> {
    let (mut values, mut groups, progress) = (Chunk::default(), Chunk::default(), Progress::new(Some(keys.count())));
    loop {
        let count = input.read(&mut values, batch)?;
        // Only raw values on a pipe could not be counted ahead.
        if keys.read(&mut groups, batch)? != count {
            let relation = if input.position > keys.count() { "more" } else { "fewer" };
            refuse!("{} has {relation} values than the {} keys; give one key for each value", input.name, keys.count());
        }
        if count == 0 {
            return Ok(());
        }
        engine.feed(groups.bytes(), values.bytes())?;
        progress.advance(count as u64);
    }
}
