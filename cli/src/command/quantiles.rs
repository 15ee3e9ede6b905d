//! `median` and `quantile`.

use super::groups::{GroupArgs, Grouped};
use super::options::{CommonArgs, ShapeArgs, facts_of};
use crate::engine::order::{Method, Quantiles};
use crate::engine::{Engine, Lines, Schedule, Task};
use crate::failure::{Result, refuse};
use crate::input::{Input, TempBuckets};
use crate::output::{self, Sink};

#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct LineArgs {
    #[command(flatten)]
    common: CommonArgs,
    #[command(flatten)]
    shape: ShapeArgs,
    #[command(flatten)]
    groups: GroupArgs,
}

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Fractions from 0 to 1, such as 0.5,0.99
    #[arg(long, value_name = "Q,...", required = true, value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(value_parser = fraction)]
    q: Vec<f64>,
    /// What a place between two values gives
    #[arg(long, value_name = "M", value_enum, default_value_t)]
    method: Method,
    #[command(flatten)]
    lines: LineArgs,
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    let fraction = text.trim().parse().ok().filter(|fraction| (0.0..=1.0).contains(fraction));
    fraction.ok_or("give fractions from 0 to 1, such as 0.99 for 99%")
}

pub fn median(args: &LineArgs) -> Result<()> {
    run("median", args, &[0.5], Method::Linear)
}

pub fn quantile(args: &Args) -> Result<()> {
    run("quantile", &args.lines, &args.q, args.method)
}

fn run(op: &str, args: &LineArgs, fractions: &[f64], method: Method) -> Result<()> {
    let LineArgs { common, shape, groups } = args;
    let allows_empty = shape.offsets.is_some() || shape.keys.is_some() || groups.are_asked_for();
    let asked = Quantiles { fractions: fractions.into(), method, skip_nan: common.skip_nan, allows_empty };
    if groups.are_asked_for() { of_groups(op, args, &asked) } else { of_lines(op, args, &asked) }
}

/// As in NumPy, several fractions make a first axis, and a single one makes none.
fn shape_of_results(asked: &Quantiles, lines: &[u64]) -> Vec<u64> {
    let fractions = Some(asked.fractions.len() as u64).filter(|&count| count > 1);
    fractions.into_iter().chain(lines.iter().copied()).collect()
}

/// `lines` is their shape, as far as it is known.
fn prepare(common: &CommonArgs, asked: &Quantiles, input: &Input, lines: &[u64]) -> Result<(Engine, Sink)> {
    let (task, dimensions) = (Task::Quantiles(asked.clone()), shape_of_results(asked, lines));
    output::check_size(&dimensions, input.count().unwrap_or(0))?;
    let sink = Sink::new(&common.output, task.record(input.dtype), dimensions.len())?;
    Ok((Engine::new(task, input.dtype, &common.processor(Schedule::default())?, common.check)?, sink))
}

fn of_lines(op: &str, LineArgs { common, shape: args, .. }: &LineArgs, asked: &Quantiles) -> Result<()> {
    if args.axes.is_given() && args.offsets.is_some() {
        refuse!("{op} does not take segments of rows; leave out --axis or --offsets");
    }
    common
        .keep_files_apart(&[("--offsets", &args.offsets), ("--keys", &args.keys)], &[("--keys-out", &args.keys_out)])?;
    let mut input = common.input.open(common.blanks(asked.allows_empty))?;
    let mut shape = args.open(&common.input, &input)?;
    let (mut engine, mut sink) = prepare(common, asked, &input, &shape.of_results(false, 0))?;
    // Each batch has a piece of every fraction's row, and the rows are written one after another.
    let count = asked.fractions.len();
    let mut rows = TempBuckets::new(count);
    shape.run_quantiles(&mut input, &mut engine, args.batch.size, &mut |results| {
        let pieces = results.chunks((results.len() / count).max(1));
        pieces.enumerate().try_for_each(|(row, piece)| rows.write(row, piece))
    })?;
    rows.into_sources().try_for_each(|row| row.for_each_chunk(1 << 20, |records| sink.write(records)))?;

    let mut facts = facts_of(op);
    common.conclude(&mut facts, &input, &engine)?;
    let dimensions = shape_of_results(asked, &shape.of_results(false, sink.count / count as u64));
    shape.finish()?;
    sink.finish(&dimensions, facts)
}

fn of_groups(op: &str, LineArgs { common, shape, groups }: &LineArgs, asked: &Quantiles) -> Result<()> {
    let mut grouped = Grouped::open(common, shape, groups)?;
    let lines = [grouped.keys.distinct.count().into()];
    let (mut engine, mut sink) = prepare(common, asked, &grouped.input, &lines)?;
    let (values, offsets) = grouped.as_segments(op)?;
    let records = engine.batch(values.bytes(), Lines::Segments { offsets: &offsets, width: 1 })?;

    let mut facts = facts_of(op);
    common.conclude(&mut facts, &grouped.input, &engine)?;
    for row in records.chunks((records.len() / asked.fractions.len()).max(1)) {
        sink.write_labelled(row, &mut grouped.keys.distinct.labels())?;
    }
    grouped.finish(&mut facts)?;
    sink.finish(&shape_of_results(asked, &lines), facts)
}
