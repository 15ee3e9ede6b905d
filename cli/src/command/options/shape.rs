//! The options that cut the input into lines.

use super::axes::AxisArgs;
use super::input::InputArgs;
use super::side::{IndexArgs, Side};
use crate::engine::shape::{Axes, KeyRuns, Offsets, Shape};
use crate::failure::{Result, refuse};
use crate::formats::text::Blanks;
use crate::input::Input;
use std::path::PathBuf;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Shape")]
#[command(group = clap::ArgGroup::new("index").args(["offsets", "keys"]))]
#[command(group = clap::ArgGroup::new("keyed").args(["keys"]))]
pub struct ShapeArgs {
    #[command(flatten)]
    pub axes: AxisArgs,
    /// Work on each of m segments, given as m+1 ascending offsets. A reduction with --axis 0 takes each column of
    /// segments of rows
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
    /// The most values that are read at once. It changes no result
    #[arg(id = "batch", long, value_name = "N", default_value_t = 1 << 22)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1 << 26))]
    pub size: u32,
}

impl ShapeArgs {
    /// Opens the offsets or keys, or checks the axes.
    pub fn open(&self, values: &InputArgs, input: &Input) -> Result<Shape> {
        let side = |path| Side::index(values, path, &self.index)?.open(Blanks::Refuse);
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
            (None, Some(path), _) => Ok(Shape::Runs(KeyRuns::new(side(path)?, input, self.keys_out.as_deref())?)),
            (None, None, axes) => Ok(axes.map_or(Shape::Whole, Shape::Axes)),
        }
    }
}
