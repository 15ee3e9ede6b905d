//! `histogram`: the count of the values in each bin, or the sum of their weights.

mod bars;
mod chart;
mod edges;

use super::options::{BatchArgs, CommonArgs, Side, facts_of, text_options};
use crate::dtype::{Dtype, Value};
use crate::engine::shape::feed_with_side;
use crate::engine::{Accuracy, Aggregate, Engine, Op, Schedule, Task};
use crate::failure::{Result, refuse};
use crate::formats::text::{Blanks, TextArgs};
use crate::input::{Chunk, Input};
use crate::output::{self, Draft, Progress, Record, Sink};
use edges::EdgeArgs;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    edges: EdgeArgs,
    /// Sum one weight for each value, exactly, in place of counting
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Options for text, such as "--column w", for the weights
    #[arg(long, value_name = "OPTIONS", requires = "weights", allow_hyphen_values = true, value_parser = text_options)]
    weights_text: Option<TextArgs>,
    /// Also draw the histogram
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    batch: BatchArgs,
    #[command(flatten)]
    common: CommonArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let (common, batch) = (&args.common, args.batch.size as usize);
    common
        .keep_files_apart(&[("--edges", &args.edges.edges), ("--weights", &args.weights)], &[("--svg", &args.svg)])?;
    let svg = args.svg.as_deref().map(Draft::create).transpose()?;
    let given_edges = args.edges.given(&common.input)?;
    let (mut input, mut weights) = open(args)?;

    // The exact sum is the same in any order, so it needs only a batch at a time.
    let exact =
        |dtype| Aggregate { accuracy: Accuracy::Exact, skip_nan: common.skip_nan, ..Aggregate::plain(Op::Sum, dtype) };
    let sum = weights.as_ref().map(|weights| exact(weights.dtype));
    let record = sum.map_or(Record::Plain(Dtype::I64), |sum| sum.record());
    let mut sink = Sink::new(&common.output, record.clone(), 1)?;
    let processor = common.processor(Schedule::default())?;
    let edges = given_edges.map_or_else(|| args.edges.spanning(&mut input, &processor, common.check, batch), Ok)?;
    let task = Task::Histogram { edges: edges.clone(), values: input.cells(), weights: sum };
    let mut engine = Engine::new(task, input.dtype, &processor, common.check)?;
    let batch = if engine.takes_batches() { batch } else { input.cells().unwrap_or(0).max(1) as usize };
    let cells = input.cells();
    if let Some(weights) = &mut weights {
        // Only raw values on a pipe could not be counted ahead.
        let size = weights.dtype.size();
        if let Some(fewer) = feed_with_side(&mut engine, &mut input, size, cells, |side| weights.read(side, batch))? {
            refuse!("{} has {fewer} values than there are weights; give one weight for each value", input.name);
        }
    } else {
        let (mut values, progress) = (Chunk::default(), Progress::new(cells));
        while let count @ 1.. = input.read(&mut values, batch)? {
            engine.feed(values.bytes(), &[])?;
            progress.advance(count as u64);
        }
    }
    let records = engine.finish()?;
    let left_out = engine.left_out() + input.gaps.as_ref().map_or(0, |gaps| gaps.count());

    let mut facts = facts_of("histogram");
    common.conclude(&mut facts, &input, &engine)?;
    if left_out > 0 {
        output::note(&format!("note: {left_out} value(s) are NaN or lie outside the bins, and are left out"));
    }
    let (edges, Record::Plain(dtype)) = (edges.values(), record) else { unreachable!("a bin has one result") };
    let heights = || dtype.values(&records).collect::<Vec<Value>>();
    if let Some(svg) = svg {
        let subject =
            common.input.text.column.as_ref().map_or(input.name.clone(), |name| format!("{}: {name}", input.name));
        let quantity = if weights.is_some() { "sum of weights" } else { "count" };
        svg.save(&chart::draw(&subject, quantity, edges, &heights())?)?;
    }
    if common.output.output.is_none() && !common.output.json && io::stdout().is_terminal() {
        return bars::print(edges, &heights());
    }
    let json_edges = || edges.iter().map(|&edge| output::json_value(Value::Double(edge))).collect();
    facts.extend(common.output.json.then(|| ("edges".into(), json_edges())));
    facts.insert("left_out".into(), left_out.into());
    sink.write_labelled(&records, &mut edges.windows(2).map(|ends| format!("{:?}\t{:?}", ends[0], ends[1]).into()))?;
    sink.finish(&[edges.len() as u64 - 1], facts)
}

/// The values and any weights.
fn open(args: &Args) -> Result<(Input, Option<Input>)> {
    let (values, blanks) = (&args.common.input, args.common.blanks(args.weights.is_some()));
    let Some(path) = &args.weights else { return Ok((values.open(blanks)?, None)) };
    let file = Side::new(values, path, "weights", args.weights_text.as_ref())?;
    if file.args.file().is_none() && args.edges.edges.as_ref().is_some_and(|edges| edges == path) {
        refuse!("standard input cannot hold both the edges and the weights; put one in a file");
    }
    let (input, weights) =
        (values.open(blanks)?, file.open(if blanks == Blanks::Keep { Blanks::Fill(0) } else { blanks })?);
    match input.cells().zip(weights.count()) {
        Some((count, given)) if count != given => {
            refuse!("{} has {given} weights for {count} values; give one weight for each value", weights.name)
        }
        _ => Ok((input, Some(weights))),
    }
}
