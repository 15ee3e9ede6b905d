//! Cuts the input into lines, and feeds them to an engine in batches of bounded size.

mod axis;
mod lengths;
mod segments;
mod strips;

use crate::dtype::Dtype;
use crate::engine::Engine;
use crate::failure::{Result, refuse};
use crate::input::text::{LineArgs, TextArgs};
use crate::input::{Chunk, Input, InputArgs};
use crate::output::{self, Place, Sink};
use axis::Block;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use lengths::{Offsets, Runs, SideInput};
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Shape")]
#[command(group = clap::ArgGroup::new("index").args(["offsets", "keys"]).conflicts_with("axis"))]
pub struct ShapeArgs {
    /// Work along this axis; a negative one counts from the end
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub axis: Option<i64>,
    /// Work on each of m segments, given as m+1 ascending offsets
    #[arg(long, value_name = "FILE")]
    pub offsets: Option<PathBuf>,
    /// Work on each run of equal keys, given one key for each value
    #[arg(long, value_name = "FILE")]
    pub keys: Option<PathBuf>,
    /// Write each run's key
    #[arg(long, value_name = "FILE.npy", requires = "keys", conflicts_with_all = ["offsets", "axis"])]
    pub keys_out: Option<PathBuf>,
    /// As --dtype, for the offsets or keys
    #[arg(long, value_name = "T", requires = "index")]
    pub index_dtype: Option<Dtype>,
    /// As --column, for the offsets or keys
    #[arg(long, value_name = "NAME|INDEX", requires = "index")]
    pub index_column: Option<String>,
    /// The most values that are held at once. It changes no result
    #[arg(long, value_name = "N", default_value_t = 1 << 22, value_parser = clap::value_parser!(u32).range(1..=1 << 26))]
    pub batch: u32,
}

impl ShapeArgs {
    /// Opens the offsets or keys, or checks the axis.
    pub fn open(&self, values: &InputArgs, input: &Input) -> Result<Shape> {
        let side = |path: &PathBuf| {
            // How to read a table holds for each of its columns.
            let is_same_table = values.place().is_some_and(|place| place.is_same(&Place::input("", path)));
            let lines = if is_same_table { values.text.lines.clone() } else { LineArgs::default() };
            let text = TextArgs { column: self.index_column.clone(), lines, ..TextArgs::default() };
            let args = InputArgs { path: Some(path.clone()), dtype: self.index_dtype, text, ..InputArgs::default() };
            if args.file().is_none() && values.file().is_none() && values.random.is_none() {
                refuse!("standard input cannot hold both the values and their offsets or keys; put one in a file");
            }
            SideInput::open(&args, is_same_table)
        };
        if let Some(path) = &self.offsets {
            Ok(Shape::Segments(Offsets::new(side(path)?)?))
        } else if let Some(path) = &self.keys {
            Ok(Shape::Runs(Runs::new(side(path)?, input, self.keys_out.as_deref())?))
        } else if let Some(axis) = self.axis {
            let rank = input.shape.as_ref().map_or(1, Vec::len) as i64;
            if !(-rank..rank).contains(&axis) {
                refuse!("there is no axis {axis}, since {} has {rank} dimension(s); axes count from 0", input.name);
            }
            Ok(match &input.shape {
                Some(shape) if rank > 1 => Shape::Axis(shape.clone(), axis.rem_euclid(rank) as usize),
                _ => Shape::Whole,
            })
        } else {
            Ok(Shape::Whole)
        }
    }
}

/// Which values belong to one result, or to one scan.
pub enum Shape {
    Whole,
    /// The array's shape, and one of its axes.
    Axis(Vec<u64>, usize),
    Segments(Offsets),
    Runs(Runs),
}

impl Shape {
    /// The shape of the results, given how many there are.
    pub fn of_results(&self, is_scan: bool, count: u64) -> Vec<u64> {
        match self {
            Self::Whole if !is_scan => Vec::new(),
            Self::Axis(shape, axis) if !is_scan => [&shape[..*axis], &shape[axis + 1..]].concat(),
            Self::Axis(shape, _) => shape.clone(),
            _ => vec![count],
        }
    }

    /// Runs `engine` over all of `input`.
    pub fn run(&mut self, input: &mut Input, engine: &mut Engine, sink: &mut Sink, batch: u32) -> Result<()> {
        let mut pump = Pump::new(engine, batch.into(), input.count());
        match self {
            Self::Whole => pump.line(input, None, &mut |records| sink.write(records)).map(drop),
            Self::Axis(shape, axis) => axis::run(&mut pump, input, Block::around(shape, *axis), sink),
            Self::Segments(offsets) => {
                let first = offsets.first();
                let left_out = segments::run(&mut pump, input, first, &mut || offsets.next_len(), sink, "offsets")?;
                if left_out > 0 && pump.engine.is_scan() {
                    refuse!(
                        "the offsets leave out {left_out} value(s); for a scan, run them from 0 to {}",
                        input.position
                    );
                } else if left_out > 0 {
                    output::note(&format!("note: {left_out} value(s) lie outside the segments"));
                }
                Ok(())
            }
            Self::Runs(runs) => match segments::run(&mut pump, input, 0, &mut || runs.next_len(), sink, "keys")? {
                0 => Ok(()),
                extra => refuse!("the last {extra} value(s) have no keys; give one key for each value"),
            },
        }
    }

    /// Gives the file of keys its name, once the result is known to be good.
    pub fn finish(self) -> Result<()> {
        if let Self::Runs(runs) = self { runs.finish() } else { Ok(()) }
    }
}

/// Receives packed results.
type Emit<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// Moves values into an engine a batch at a time, and shows the progress.
struct Pump<'a> {
    engine: &'a mut Engine,
    /// The most values in a batch.
    batch: u64,
    chunk: Chunk,
    progress: ProgressBar,
}

impl<'a> Pump<'a> {
    fn new(engine: &'a mut Engine, batch: u64, total: Option<u64>) -> Self {
        let template = if total.is_some() { "{wide_bar} {percent:>3}%, {eta} left" } else { "{human_pos} values" };
        let style = ProgressStyle::with_template(template).expect("the templates are constant");
        let progress = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden()).with_style(style);
        Self { engine, batch, chunk: Chunk::default(), progress }
    }

    /// The most lines in a batch. A result can be many times the size of a value.
    fn most_lines(&self) -> u64 {
        self.batch.div_ceil(8)
    }

    /// Streams one line of `len` values, or of all that are left. Returns how many there were.
    fn line(&mut self, input: &mut Input, len: Option<u64>, emit: Emit) -> Result<u64> {
        let mut done = 0;
        loop {
            let wanted = len.map_or(self.batch, |len| self.batch.min(len - done));
            let count = input.read(&mut self.chunk, wanted as usize)? as u64;
            if count == 0 {
                emit(&self.engine.end_line()?)?;
                return Ok(done);
            }
            emit(&self.engine.push(self.chunk.bytes())?)?;
            done += count;
            self.advance(count);
        }
    }

    fn advance(&mut self, values: u64) {
        // Short work shows no bar, and indicatif draws none where standard error is no terminal.
        if self.progress.is_hidden() && self.progress.elapsed() > Duration::from_secs(1) {
            self.progress.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.progress.inc(values);
    }
}

impl Drop for Pump<'_> {
    fn drop(&mut self) {
        self.progress.finish_and_clear();
    }
}
