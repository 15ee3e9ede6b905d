//! Cuts the input into lines, and feeds them to an engine in batches of bounded size.

mod axis;
mod lengths;
mod pump;
mod rows;
mod segments;
mod strips;

pub use rows::Rows;

use crate::engine::{Engine, LineEngine};
use crate::failure::{Result, refuse};
use crate::input::{IndexArgs, Input, InputArgs, Side};
use crate::output::{self, Sink};
use axis::Block;
use lengths::{Offsets, Runs, SideInput};
use pump::{Emit, Pump};
use std::path::PathBuf;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Shape")]
#[command(group = clap::ArgGroup::new("index").args(["offsets", "keys"]).conflicts_with("axis"))]
#[command(group = clap::ArgGroup::new("keyed").args(["keys"]))]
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
    /// Opens the offsets or keys, or checks the axis.
    pub fn open(&self, values: &InputArgs, input: &Input) -> Result<Shape> {
        let side = |path| SideInput::open(&Side::new(values, path, "offsets or keys", Some(&self.index))?);
        if let Some(path) = &self.offsets {
            Ok(Shape::Segments(Offsets::new(side(path)?)?))
        } else if let Some(path) = &self.keys {
            Ok(Shape::Runs(Runs::new(side(path)?, input, self.keys_out.as_deref())?))
        } else {
            let axis = resolve_axis(self.axis, input)?;
            Ok(input.shape.clone().zip(axis).map_or(Shape::Whole, |(shape, axis)| Shape::Axis(shape, axis)))
        }
    }
}

/// The axis counted from the front, or `None` where the whole input is one line.
pub fn resolve_axis(axis: Option<i64>, input: &Input) -> Result<Option<usize>> {
    let (Some(axis), rank) = (axis, input.shape.as_ref().map_or(1, Vec::len) as i64) else { return Ok(None) };
    if !(-rank..rank).contains(&axis) {
        refuse!("there is no axis {axis}, since {} has {rank} dimension(s); axes count from 0", input.name);
    }
    Ok((rank > 1).then(|| axis.rem_euclid(rank) as usize))
}

/// Runs `engine` over each line along a resolved axis. An input that one batch holds is taken at once.
pub fn run_lines(
    input: &mut Input,
    axis: Option<usize>,
    engine: &mut dyn LineEngine,
    batch: u32,
    emit: Emit,
) -> Result<()> {
    let mut pump = Pump::new(engine, batch.into(), input.count());
    let block = match (input.shape.as_deref().zip(axis), input.count()) {
        (Some((shape, axis)), _) => Block::around(shape, axis),
        (None, Some(count)) => Block::around(&[count], 0),
        (None, None) => return pump.line(input, None, emit).map(drop),
    };
    axis::run(&mut pump, input, block, emit)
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
        let is_scan = engine.is_scan();
        let mut pump = Pump::new(engine, batch.into(), input.count());
        match self {
            Self::Whole => pump.line(input, None, &mut |records| sink.write(records)).map(drop),
            Self::Axis(shape, axis) => {
                axis::run(&mut pump, input, Block::around(shape, *axis), &mut |records| sink.write(records))
            }
            Self::Segments(offsets) => {
                let first = offsets.first();
                let left_out = segments::run(&mut pump, input, first, &mut || offsets.next_len(), sink, "offsets")?;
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
