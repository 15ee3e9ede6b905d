//! `sort`, `argsort` and `top`.

use super::options::{AxisArgs, BatchArgs, CommonArgs, IndexArgs, Side, facts_of};
use crate::engine::order::{Answer, Top};
use crate::engine::shape::{self, Axes, Offsets};
use crate::engine::{Engine, Lines, Schedule, Task};
use crate::failure::{Result, refuse};
use crate::formats::text::Blanks;
use crate::input::{Chunk, Input, gaps};
use crate::output::Sink;
use std::path::PathBuf;
use wgpu_reduce::Order;

/// The most values that a sort holds, and the greatest k.
pub const MOST_HELD: u32 = 1 << 28;

#[derive(clap::Args, Debug)]
#[command(group = clap::ArgGroup::new("index").args(["offsets"]))]
pub struct SortArgs {
    /// The greatest first. Equal values still keep their order, and NaN still comes last
    #[arg(long)]
    descending: bool,
    #[command(flatten)]
    axes: AxisArgs,
    /// Sort each of m segments alone, given as m+1 offsets that ascend from 0 to the count
    #[arg(long, value_name = "FILE", conflicts_with = "axis")]
    offsets: Option<PathBuf>,
    #[command(flatten)]
    index: IndexArgs,
    #[command(flatten)]
    common: CommonArgs,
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
    axes: AxisArgs,
    #[command(flatten)]
    batch: BatchArgs,
    #[command(flatten)]
    common: CommonArgs,
}

fn k(text: &str) -> Result<u32, String> {
    let k = text.parse().ok().filter(|k| (1..=MOST_HELD).contains(k));
    k.ok_or_else(|| format!("give a whole number from 1 to {MOST_HELD}"))
}

pub fn sort(args: &SortArgs, answer: Answer) -> Result<()> {
    let (common, order) = (&args.common, if args.descending { Order::Descending } else { Order::Ascending });
    let op = if answer == Answer::Values { "sort" } else { "argsort" };
    args.axes.at_most_one(op)?;
    common.keep_files_apart(&[("--offsets", &args.offsets)], &[])?;
    let input = common.input.open(common.blanks(answer == Answer::Positions))?;
    let axes = args.axes.resolve(&input)?;
    if common.skip_nan && (axes.is_some() || args.offsets.is_some()) {
        refuse!(
            "--skip-nan would change the lengths of the lines; leave it out, and write any missing value as nan, which \
             comes last in its line"
        );
    }
    let open = |path: &PathBuf| Offsets::new(Side::index(&common.input, path, &args.index)?.open(Blanks::Refuse)?);
    let offsets = args.offsets.as_ref().map(open).transpose()?;
    let task = Task::Sort { order, answer, skip_nan: common.skip_nan };
    let mut work = Work::new(common, input, task, axes.as_ref().map_or(1, |axes| axes.shape.len()))?;
    let mut values = Chunk::default();
    if !work.input.read_all(&mut values, MOST_HELD as usize)? {
        refuse!("{op} holds all its values at once, and takes at most {MOST_HELD}; for more, see top and quantile");
    }
    let count = work.input.position;
    let offsets = offsets.map(|offsets| offsets.covering(count as u32)).transpose()?;
    let around = match &axes {
        Some(Axes { shape, along }) if count > 0 => {
            [shape[..along[0]].iter().product(), shape[along[0]], shape[along[0] + 1..].iter().product()]
        }
        _ => [1, count, 1],
    };
    let lines = offsets.as_ref().map_or(Lines::Axes(&around), |offsets| Lines::Segments { offsets, width: 1 });
    let results = work.engine.batch(values.bytes(), lines)?;
    work.sink.write(&gaps::among_cells(work.input.gaps.as_deref(), &results))?;
    let dimensions = axes.map_or(vec![work.sink.count], |axes| axes.shape);
    work.finish(op, &dimensions)
}

pub fn top(args: &TopArgs) -> Result<()> {
    let TopArgs { axes, batch, common, .. } = args;
    axes.at_most_one("top")?;
    let answer = if args.indices { Answer::Positions } else { Answer::Values };
    common.keep_files_apart(&[], &[])?;
    let input = common.input.open(common.blanks(args.indices))?;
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
