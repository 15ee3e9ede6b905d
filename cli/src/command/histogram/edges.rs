//! The edges of the bins: those given, or even ones from the least value to the greatest.

use crate::command::options::{InputArgs, Side, passed, text_options};
use crate::dtype::Value;
use crate::engine::{Aggregate, Engine, Op, Processor, Task};
use crate::failure::{Failure, Result, refuse};
use crate::formats::text::{Blanks, TextArgs};
use crate::input::{Chunk, Input};
use crate::output::Progress;
use std::cmp::Ordering;
use std::path::PathBuf;
use wgpu_reduce::reference::Ordinals;
use wgpu_reduce::{Edges, Tolerance};

const MOST_BINS: u32 = 1 << 24;

#[derive(clap::Args, Debug)]
pub struct EdgeArgs {
    /// How many bins of one width
    #[arg(long, value_name = "N", default_value_t = 10, allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_BINS)))]
    bins: u32,
    /// The outer edges [default: the least and the greatest value]
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, value_parser = range)]
    range: Option<(f64, f64)>,
    /// Any ascending edges, one more than there are bins
    #[arg(long, value_name = "FILE", conflicts_with_all = ["bins", "range"])]
    pub edges: Option<PathBuf>,
    /// Options for text, such as "--column x", for the edges
    #[arg(long, value_name = "OPTIONS", requires = "edges", allow_hyphen_values = true, value_parser = text_options)]
    edges_text: Option<TextArgs>,
}

fn range(text: &str) -> Result<(f64, f64), &'static str> {
    let end = |end: &str| end.trim().parse().ok().filter(|end: &f64| end.is_finite());
    let ends = text.split_once(',').and_then(|(low, high)| end(low).zip(end(high)));
    ends.filter(|(low, high)| low <= high).ok_or("give two finite numbers, the lower first, such as 0,2.5")
}

impl EdgeArgs {
    /// The edges, unless they depend on the values.
    pub fn given(&self, values: &InputArgs) -> Result<Option<Edges>> {
        let Some(path) = &self.edges else { return self.range.map(|(low, high)| self.even(low, high)).transpose() };
        let (mut file, mut chunk) =
            (Side::new(values, path, "edges", self.edges_text.as_ref())?.open(Blanks::Refuse)?, Chunk::default());
        if !file.read_all(&mut chunk, MOST_BINS as usize + 1)? {
            refuse!("{}: these edges make over {MOST_BINS} bins; give fewer", file.name);
        }
        let edges: Vec<f64> = file.dtype.values(chunk.bytes()).map(Value::to_f64).collect();
        Edges::new(&edges).map(Some).map_err(|error| Failure::from(error).in_file(&file.name))
    }

    /// Even edges around all the numbers of `input`, which is read to its end and then rewound.
    pub fn spanning(
        &self,
        input: &mut Input,
        processor: &Processor,
        check: Option<Tolerance>,
        batch: usize,
    ) -> Result<Edges> {
        // With no numbers, NumPy's bins run from 0 to 1.
        let [least, greatest] = extremes(input, processor, check, batch)?.unwrap_or([Value::Whole(0), Value::Whole(1)]);
        let (low, high) = (least.to_f64(), greatest.to_f64());
        if low.is_infinite() || high.is_infinite() {
            refuse!("the values run from {least} to {greatest}, which no even bins can span; add --range LOW,HIGH");
        }
        // A 64-bit integer must not round to an edge that shuts it out.
        let low = if least.compare(low) == Some(Ordering::Less) { low.next_down() } else { low };
        self.even(low, if greatest.compare(high) == Some(Ordering::Greater) { high.next_up() } else { high })
    }

    fn even(&self, low: f64, high: f64) -> Result<Edges> {
        // NumPy widens a range of no width so.
        let (low, high) = if low == high { (low - 0.5, high + 0.5) } else { (low, high) };
        if low == high {
            refuse!("the bins would begin and end at {low:?}; give --range two different ends");
        }
        Ok(Edges::even(self.bins, low, high)?)
    }
}

/// The least and the greatest value that is not NaN, if there is one.
fn extremes(
    input: &mut Input,
    processor: &Processor,
    check: Option<Tolerance>,
    batch: usize,
) -> Result<Option<[Value; 2]>> {
    let dtype = input.dtype;
    let task = |op| Task::Aggregate(Aggregate { skip_nan: true, ..Aggregate::plain(op, dtype) });
    let open = |op| Engine::new(task(op), dtype, processor, check);
    let (mut engines, mut chunk) = ([open(Op::Min)?, open(Op::Max)?], Chunk::default());
    let progress = Progress::new(input.count());
    input.keep_for_rereading();
    while let count @ 1.. = input.read(&mut chunk, batch)? {
        // On the CPU one plain loop finds both several times as fast as two trees do.
        let few = matches!(processor, Processor::Cpu).then(|| Ordinals::new(dtype.scalar()).extremes(chunk.bytes()));
        engines
            .iter_mut()
            .try_for_each(|engine| engine.feed(few.as_deref().unwrap_or(chunk.bytes()), &[]).map(drop))?;
        progress.advance(count as u64);
    }
    if input.position == 0 {
        return Ok(None);
    }
    input.step_back(input.position)?;
    let [least, greatest] = engines.map(|mut engine| -> Result<Option<Value>> {
        let result = engine.finish()?;
        check.zip(engine.verdict()).map(|(tolerance, verdict)| passed(tolerance, verdict)).transpose()?;
        Ok(dtype.values(&result).find(|value| !value.to_f64().is_nan()))
    });
    Ok(least?.zip(greatest?).map(Into::into))
}
