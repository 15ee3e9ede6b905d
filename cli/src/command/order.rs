//! `sort`, `argsort`, `median`, `quantile` and `top`.

use super::options::{AxisArgs, BatchArgs, CommonArgs, facts_of};
use crate::engine::order::{Answer, Method, Quantiles, Top};
use crate::engine::shape;
use crate::engine::{Engine, Lines, Schedule, Task};
use crate::failure::{Result, refuse};
use crate::input::{Chunk, Input, TempBuckets, gaps};
use crate::output::{self, Sink};
use wgpu_reduce::Order;

/// The most values that a sort holds, and the greatest k.
const MOST_HELD: u32 = 1 << 28;

#[derive(clap::Args, Debug)]
pub struct SortArgs {
    /// The greatest first. Equal values still keep their order, and NaN still comes last
    #[arg(long)]
    descending: bool,
    /// Known only so that its refusal can name a remedy
    #[arg(long, hide = true, allow_hyphen_values = true)]
    axis: Option<String>,
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct LineArgs {
    #[command(flatten)]
    axes: AxisArgs,
    #[command(flatten)]
    batch: BatchArgs,
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(clap::Args, Debug)]
pub struct QuantileArgs {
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

#[derive(clap::Args, Debug)]
pub struct TopArgs {
    /// How many values to give. Among equals the earlier one wins, and NaN counts as greatest
    #[arg(long, allow_negative_numbers = true, value_parser = k)]
    k: u32,
    /// The least values, in ascending order
    #[arg(long)]
    smallest: bool,
    /// Give their positions instead
    #[arg(long)]
    indices: bool,
    #[command(flatten)]
    lines: LineArgs,
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    let fraction = text.trim().parse().ok().filter(|fraction| (0.0..=1.0).contains(fraction));
    fraction.ok_or("give fractions from 0 to 1, such as 0.99 for 99%")
}

fn k(text: &str) -> Result<u32, String> {
    let k = text.parse().ok().filter(|k| (1..=MOST_HELD).contains(k));
    k.ok_or_else(|| format!("give a whole number from 1 to {MOST_HELD}"))
}

pub fn sort(args: &SortArgs, answer: Answer) -> Result<()> {
    let (common, order) = (&args.common, if args.descending { Order::Descending } else { Order::Ascending });
    let op = if answer == Answer::Values { "sort" } else { "argsort" };
    if args.axis.is_some() {
        refuse!("{op} takes the whole input as one line; to order one axis, use top with that axis's length as --k");
    }
    let input = open(common, answer)?;
    let mut work = Work::new(common, input, Task::Sort { order, answer, skip_nan: common.skip_nan }, 1)?;
    let mut values = Chunk::default();
    if !work.input.read_all(&mut values, MOST_HELD as usize)? {
        refuse!("{op} holds all its values at once, and takes at most {MOST_HELD}; for more, see top and quantile");
    }
    let results = work.engine.batch(values.bytes(), Lines::Axes(&[1, work.input.position, 1]))?;
    work.sink.write(&gaps::among_cells(work.input.gaps.as_deref(), &results))?;
    let dimensions = [work.sink.count];
    work.finish(op, &dimensions)
}

pub fn median(args: &LineArgs) -> Result<()> {
    quantiles("median", args, &[0.5], Method::Linear)
}

pub fn quantile(args: &QuantileArgs) -> Result<()> {
    quantiles("quantile", &args.lines, &args.q, args.method)
}

fn quantiles(op: &str, args: &LineArgs, fractions: &[f64], method: Method) -> Result<()> {
    let input = open(&args.common, Answer::Values)?;
    let axes = args.axes.resolve(&input)?;
    let mut dimensions = axes.as_ref().map_or(Vec::new(), |axes| axes.replaced_by(None));
    // As in NumPy, several fractions make a first axis, and a single one makes none.
    if fractions.len() > 1 {
        dimensions.insert(0, fractions.len() as u64);
    }
    output::check_size(&dimensions, input.count().unwrap_or(0))?;
    let task = Task::Quantiles(Quantiles { fractions: fractions.into(), method, skip_nan: args.common.skip_nan });
    let mut work = Work::new(&args.common, input, task, dimensions.len())?;
    // Each batch has a piece of every fraction's row, and the rows are written one after another.
    let mut rows = TempBuckets::new(fractions.len());
    shape::run_lines(&mut work.input, axes.as_ref(), &mut work.engine, args.batch.size, &mut |results| {
        let pieces = results.chunks((results.len() / fractions.len()).max(1));
        pieces.enumerate().try_for_each(|(row, piece)| rows.write(row, piece))
    })?;
    rows.into_sources().try_for_each(|row| row.for_each_chunk(1 << 20, |records| work.sink.write(records)))?;
    work.finish(op, &dimensions)
}

pub fn top(args: &TopArgs) -> Result<()> {
    let LineArgs { axes, batch, common } = &args.lines;
    axes.at_most_one("top")?;
    let answer = if args.indices { Answer::Positions } else { Answer::Values };
    let input = open(common, answer)?;
    let (axes, k) = (axes.resolve(&input)?, args.k.into());
    let dimensions = axes.as_ref().map_or(vec![k], |axes| axes.replaced_by(Some(k)));
    let top = Top { k: args.k, is_smallest: args.smallest, answer, skip_nan: common.skip_nan };
    let len = axes.as_ref().map(|axes| axes.shape[axes.along[0]]).or(input.count());
    len.map_or(Ok(()), |len| top.check_length(len))?;
    let gaps = input.gaps.clone();
    let mut work = Work::new(common, input, Task::Top(top), dimensions.len())?;
    shape::run_lines(&mut work.input, axes.as_ref(), &mut work.engine, batch.size, &mut |records| {
        work.sink.write(&gaps::among_cells(gaps.as_deref(), records))
    })?;
    work.finish("top", &dimensions)
}

fn open(common: &CommonArgs, answer: Answer) -> Result<Input> {
    common.keep_files_apart(&[], &[])?;
    common.input.open(common.blanks(answer == Answer::Positions))
}

struct Work<'a> {
    common: &'a CommonArgs,
    input: Input,
    engine: Engine,
    sink: Sink,
}

impl<'a> Work<'a> {
    /// `rank` is the number of axes that the results will have.
    fn new(common: &'a CommonArgs, input: Input, task: Task, rank: usize) -> Result<Self> {
        let sink = Sink::new(&common.output, task.record(input.dtype), rank)?;
        let engine = Engine::new(task, input.dtype, &common.processor(Schedule::default())?, common.check)?;
        Ok(Self { common, input, engine, sink })
    }

    fn finish(self, op: &str, dimensions: &[u64]) -> Result<()> {
        let mut facts = facts_of(op);
        self.common.conclude(&mut facts, &self.input, &self.engine)?;
        self.sink.finish(dimensions, facts)
    }
}
