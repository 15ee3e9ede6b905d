//! `sort`, `argsort`, `median`, `quantile` and `top`.

use super::common::{CommonArgs, facts_of};
use crate::engine::order::{Answer, Method, OrderEngine, Quantiles, Question, Top};
use crate::engine::{LineEngine, Lines, Schedule};
use crate::failure::{Result, refuse};
use crate::input::{Chunk, Input};
use crate::output::{Record, Sink};
use crate::shape::{self, BatchArgs, Rows};
use wgpu_reduce::Order;

/// The most values that a sort holds, and the greatest k. The CPU needs up to 10 GiB for so many.
const MOST_HELD: u32 = 1 << 28;

#[derive(clap::Args, Debug)]
pub struct SortArgs {
    /// The greatest first. Equal values still keep their order, and NaN still comes last
    #[arg(long)]
    descending: bool,
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct LineArgs {
    /// Work along this axis; a negative one counts from the end
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    axis: Option<i64>,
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
    let input = open(common, answer)?;
    let mut work = Work::new(common, input, Question::Sort { order, answer, skip_nan: common.skip_nan }, 1)?;
    let mut values = Chunk::default();
    if !work.input.read_all(&mut values, MOST_HELD as usize)? {
        refuse!("{op} holds all its values at once, and takes at most {MOST_HELD}; for more, see top and quantile");
    }
    let results =
        work.engine.batch(values.bytes(), Lines::Axis { outer: 1, len: work.input.position as usize, inner: 1 })?;
    work.sink.write(&results)?;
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
    let axis = shape::resolve_axis(args.axis, &input)?;
    let mut dimensions = dimensions(&input, axis, None);
    let lines: u64 = dimensions.iter().product();
    // As in NumPy, several fractions make a first axis, and a single one makes none.
    if fractions.len() > 1 {
        dimensions.insert(0, fractions.len() as u64);
    }
    let question =
        Question::Quantiles(Quantiles { fractions: fractions.into(), method, skip_nan: args.common.skip_nan });
    let mut work = Work::new(&args.common, input, question, dimensions.len())?;
    let mut rows = Rows::new(fractions.len(), lines.saturating_mul(work.engine.record().size() as u64));
    shape::run_lines(&mut work.input, axis, &mut work.engine, args.batch.size, &mut |columns| rows.append(columns))?;
    rows.emit(&mut |records| work.sink.write(records))?;
    work.finish(op, &dimensions)
}

pub fn top(args: &TopArgs) -> Result<()> {
    let LineArgs { axis, batch, common } = &args.lines;
    let answer = if args.indices { Answer::Positions } else { Answer::Values };
    let input = open(common, answer)?;
    let axis = shape::resolve_axis(*axis, &input)?;
    let dimensions = dimensions(&input, axis, Some(args.k.into()));
    let top = Top { k: args.k, is_smallest: args.smallest, answer, skip_nan: common.skip_nan };
    let len = input.shape.as_ref().zip(axis).map(|(shape, axis)| shape[axis]).or(input.count());
    len.map_or(Ok(()), |len| top.check_length(len))?;
    let mut work = Work::new(common, input, Question::Top(top), dimensions.len())?;
    shape::run_lines(&mut work.input, axis, &mut work.engine, batch.size, &mut |records| work.sink.write(records))?;
    work.finish("top", &dimensions)
}

fn open(common: &CommonArgs, answer: Answer) -> Result<Input> {
    common.keep_files_apart(&[], &[])?;
    common.input.open(common.blanks(answer == Answer::Positions))
}

/// The input's shape, with `len` or nothing in the place of the axis.
fn dimensions(input: &Input, axis: Option<usize>, len: Option<u64>) -> Vec<u64> {
    match input.shape.as_ref().zip(axis) {
        Some((shape, axis)) => [&shape[..axis], len.as_slice(), &shape[axis + 1..]].concat(),
        None => len.into_iter().collect(),
    }
}

struct Work<'a> {
    common: &'a CommonArgs,
    input: Input,
    engine: OrderEngine,
    sink: Sink,
}

impl<'a> Work<'a> {
    /// `rank` is the number of axes that the results will have.
    fn new(common: &'a CommonArgs, input: Input, question: Question, rank: usize) -> Result<Self> {
        let sink = Sink::new(&common.output, Record::Plain(question.result_type(input.dtype)), rank)?;
        let engine = OrderEngine::new(question, input.dtype, &common.processor(Schedule::default())?, common.check)?;
        Ok(Self { common, input, engine, sink })
    }

    fn finish(self, op: &str, dimensions: &[u64]) -> Result<()> {
        let mut facts = facts_of(op);
        self.common.conclude(&mut facts, &self.input, self.engine.adapter(), self.engine.verdict())?;
        self.sink.finish(dimensions, facts)
    }
}
