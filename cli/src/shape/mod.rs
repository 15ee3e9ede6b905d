//! Cuts the input into lines, and feeds them to an engine in batches of bounded size.

mod axes;
mod axis;
mod gapped;
mod lengths;
mod pump;
mod rows;
mod segments;
mod strips;

pub use axes::{Axes, AxisArgs};
pub use gapped::write_void;
pub use rows::Rows;

use crate::engine::{Engine, LineEngine};
use crate::failure::{Result, refuse};
use crate::gaps;
use crate::input::{IndexArgs, Input, InputArgs, Side};
use crate::output::{self, Sink};
use axis::Block;
use lengths::{Offsets, Runs, SideInput};
use pump::{Emit, Pump};
use std::path::PathBuf;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Shape")]
#[command(group = clap::ArgGroup::new("index").args(["offsets", "keys"]))]
#[command(group = clap::ArgGroup::new("keyed").args(["keys"]))]
pub struct ShapeArgs {
    #[command(flatten)]
    pub axes: AxisArgs,
    /// Work on each of m segments, given as m+1 ascending offsets. With --axis 0, reduce each column of segments of rows
    #[arg(long, value_name = "FILE")]
    pub offsets: Option<PathBuf>,
    /// Work on each run of equal keys, given one key for each value
    #[arg(long, value_name = "FILE", conflicts_with = "axis")]
    pub keys: Option<PathBuf>,
    /// Write the key of each run or group
    #[arg(long, value_name = "FILE.npy", requires = "keyed", conflicts_with_all = ["offsets", "axis"])]
    pub keys_out: Option<PathBuf>,
    #[command(flatten)]
    pub index: IndexArgs,
    #[command(flatten)]
    pub batch: BatchArgs,
}

#[derive(clap::Args, Clone, Copy, Debug)]
pub struct BatchArgs {
    /// The most values that are held at once. It changes no result
    #[arg(id = "batch", long, value_name = "N", default_value_t = 1 << 22)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1 << 26))]
    pub size: u32,
}

impl ShapeArgs {
    /// Opens the offsets or keys, or checks the axes.
    pub fn open(&self, values: &InputArgs, input: &Input) -> Result<Shape> {
        let side = |path| SideInput::open(&Side::index(values, path, &self.index)?);
        match (&self.offsets, &self.keys, self.axes.resolve(input)?) {
            (Some(_), _, None) if self.axes.is_given() => {
                refuse!(
                    "--offsets with --axis takes segments of rows, but {} has one dimension; leave out --axis",
                    input.name
                )
            }
            (Some(_), _, Some(Axes { along, .. })) if along != [0] => {
                refuse!("--offsets takes segments of rows, along --axis 0 alone; save the array with that axis first")
            }
            (Some(path), _, Some(Axes { shape, .. })) => Ok(Shape::RowSegments(shape, Offsets::new(side(path)?)?)),
            (Some(path), _, None) => Ok(Shape::Segments(Offsets::new(side(path)?)?)),
            (None, Some(path), _) => Ok(Shape::Runs(Runs::new(side(path)?, input, self.keys_out.as_deref())?)),
            (None, None, axes) => Ok(axes.map_or(Shape::Whole, Shape::Axes)),
        }
    }
}

/// Runs `engine` over each line along `axes`, or over the whole input. An input that one batch holds is taken at once.
pub fn run_lines(
    input: &mut Input,
    axes: Option<&Axes>,
    engine: &mut dyn LineEngine,
    batch: u32,
    emit: Emit,
) -> Result<()> {
    let mut pump = Pump::new(engine, batch.into(), input.count());
    let block = match (axes, input.count()) {
        (Some(axes), _) => Block::around(&axes.shape, &axes.along),
        (None, Some(count)) => Block::around(&[count], &[0]),
        (None, None) => return pump.line(input, None, emit).map(drop),
    };
    axis::run(&mut pump, input, block, emit)
}

/// Which values belong to one result, or to one scan.
pub enum Shape {
    Whole,
    Axes(Axes),
    Segments(Offsets),
    /// The array's shape, and offsets that count its rows.
    RowSegments(Vec<u64>, Offsets),
    Runs(Runs),
}

impl Shape {
    /// The shape of the results, given how many there are.
    pub fn of_results(&self, is_scan: bool, count: u64) -> Vec<u64> {
        match self {
            Self::Whole if !is_scan => Vec::new(),
            Self::Axes(axes) if !is_scan => axes.replaced_by(None),
            Self::Axes(axes) => axes.shape.clone(),
            Self::RowSegments(shape, offsets) => [&[offsets.segments()], &shape[1..]].concat(),
            _ => vec![count],
        }
    }

    /// Runs `engine` over all of `input`.
    pub fn run(&mut self, input: &mut Input, engine: &mut Engine, sink: &mut Sink, batch: u32) -> Result<()> {
        let (is_scan, op) = (engine.is_scan(), engine.op());
        let mut pump = Pump::new(engine, batch.into(), input.count());
        match self {
            Self::Whole => {
                // Only work that gives positions keeps the gaps of a whole input.
                let gaps = input.gaps.clone();
                pump.line(input, None, &mut |records| sink.write(&gaps::among_cells(gaps.as_deref(), records)))
                    .map(drop)
            }
            Self::Axes(Axes { shape, along }) => {
                axis::run(&mut pump, input, Block::around(shape, along), &mut |records| sink.write(records))
            }
            Self::Segments(offsets) => {
                let first = offsets.first();
                let left_out =
                    gapped::run_segments(&mut pump, input, (first, &mut || offsets.next_len()), (op, sink), "offsets")?;
                if left_out > 0 && is_scan {
                    refuse!(
                        "the offsets leave out {left_out} value(s); for a scan, run them from 0 to {}",
                        input.position
                    );
                } else if left_out > 0 {
                    output::note(&format!("note: {left_out} value(s) lie outside the segments"));
                }
                Ok(())
            }
            Self::RowSegments(shape, offsets) => {
                if let left_out @ 1.. = segments::of_rows(&mut pump, input, shape, offsets, sink)? {
                    output::note(&format!("note: {left_out} row(s) lie outside the segments"));
                }
                Ok(())
            }
            Self::Runs(runs) => {
                match gapped::run_segments(&mut pump, input, (0, &mut || runs.next_len()), (op, sink), "keys")? {
                    0 => Ok(()),
                    extra => refuse!("the last {extra} value(s) have no keys; give one key for each value"),
                }
            }
        }
    }

    /// Gives the file of keys its name, once the result is known to be good.
    pub fn finish(self) -> Result<()> {
        if let Self::Runs(runs) = self { runs.finish() } else { Ok(()) }
    }
}
