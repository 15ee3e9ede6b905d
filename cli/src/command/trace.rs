//! `trace`: the carry tree of a sum, job by job.

use super::options::{Format, InputArgs};
use crate::failure::{Failure, Result};
use crate::formats::text;
use crate::input::{Chunk, Source};
use crate::output::{self, OutputArgs};
use std::io::{Cursor, Read};
use std::num::NonZeroUsize;
use wgpu_reduce::reference::trace::Trace;

const MAX_WORKERS: usize = 64;
const MAX_VALUES: usize = 256;
const MAX_TEXT: u64 = 16 << 20;
const MAX_MAGNITUDE: f64 = 1e6;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// How many workers share each level's jobs, from 1 to 64
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    workers: String,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let workers = args.workers.parse::<NonZeroUsize>().ok().filter(|workers| workers.get() <= MAX_WORKERS);
    let workers = workers.ok_or_else(|| {
        Failure::Coded("PROCESSORS", format!("--workers takes 1 to {MAX_WORKERS}, not {}", text::show(&args.workers)))
    })?;
    output::keep_apart(args.input.place().as_slice(), &OutputArgs::default().places())?;
    let values = read_cells(&args.input)?.iter().enumerate().map(whole_value).collect::<Result<Vec<i64>>>()?;
    let trace = Trace::new(&values, workers, |left, right| left + right);

    let mut lines = vec![format!("input=[{}] processors={workers}", join(&values))];
    for (number, level) in (1..).zip(&trace.levels) {
        lines.push(format!("level={number} before=[{}]", join(&level.before)));
        for (number, (job, value)) in level.jobs.iter().zip(&level.after).enumerate() {
            let (worker, wave, sources) = (job.worker, job.wave, join(job.sources.clone()));
            let range = format!("[{},{})", job.interval.start, job.interval.end);
            lines.push(format!(
                "  job={number} worker={worker} wave={wave} sources={sources} range={range} value={value}"
            ));
        }
        let (after, cost) = (join(&level.after), level.counts());
        lines.push(format!(
            "  after=[{after}] rounds={} combines={} carries={}",
            cost.rounds, cost.combines, cost.carries
        ));
    }
    let (result, cost) = (trace.result.unwrap_or(0), trace.counts());
    lines.push(format!(
        "result={result} levels={} combines={} carries={} model_rounds={}",
        cost.levels, cost.combines, cost.carries, cost.rounds
    ));
    output::print(&lines.join("\n"))
}

/// The values as text, because their number is judged before any one of them.
fn read_cells(args: &InputArgs) -> Result<Vec<String>> {
    let too_many = || {
        Failure::Coded(
            "SIZE",
            format!("a trace takes at most {MAX_VALUES} values, in under 16 MiB of text; give it fewer"),
        )
    };
    let mut cells = Vec::new();
    let mut push = |cell: String| {
        if cells.len() == MAX_VALUES {
            return Err(too_many());
        }
        cells.push(cell);
        Ok(())
    };
    match args.format()? {
        Format::Text(_) if args.dtype.is_some() => {
            return Err(Failure::Usage("a trace reads text as whole numbers; leave out --dtype".into()));
        }
        Format::Text(reader) => {
            // Text is read to its end before any value is given, and it may have none.
            let mut bytes = Vec::new();
            if reader.take(MAX_TEXT).read_to_end(&mut bytes).map_err(Failure::reading)? as u64 == MAX_TEXT {
                return Err(too_many());
            }
            let outcome = text::for_each_cell(Source::Once(Box::new(Cursor::new(bytes))), &args.text, &mut push);
            outcome.map_err(|failure| match failure {
                Failure::Usage(message) => Failure::Coded("VALUE", message),
                other => other,
            })?;
        }
        Format::Binary(mut input) => {
            let mut chunk = Chunk::default();
            input.read(&mut chunk, MAX_VALUES + 1)?;
            input.dtype.values(chunk.bytes()).try_for_each(|value| push(value.to_f64().to_string()))?;
        }
    }
    Ok(cells)
}

fn whole_value((index, cell): (usize, &String)) -> Result<i64> {
    match cell.parse::<f64>() {
        Ok(value) if value.fract() == 0.0 && value.abs() <= MAX_MAGNITUDE => Ok(value as i64),
        _ => Err(Failure::Coded(
            "VALUE",
            format!(
                "a trace takes whole numbers within ±1,000,000, but the value at index {index} is {}",
                text::show(cell)
            ),
        )),
    }
}

fn join(values: impl IntoIterator<Item = impl ToString>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<String>>().join(",")
}
