//! Cuts the input into lines, and feeds them to an engine in batches of bounded size.

mod axis;
mod gapped;
mod lengths;
mod pump;
mod segments;
mod strips;

pub use axis::Axes;
pub use gapped::write_void;
pub use lengths::{KeyRuns, Offsets};
pub use pump::feed_with_side;

use super::driver::Engine;
use crate::failure::{Result, refuse};
use crate::input::{Input, gaps};
use crate::output::{self, Sink};
use axis::MergedShape;
use pump::{Emit, Pump};

/// Runs `engine` over each line along `axes`, or over the whole input. An input that one batch holds is taken at once.
pub fn run_lines(input: &mut Input, axes: Option<&Axes>, engine: &mut Engine, batch: u32, emit: Emit) -> Result<()> {
    let mut pump = Pump::new(engine, batch.into(), input.count());
    let block = match (axes, input.count()) {
        (Some(axes), _) => MergedShape::around(&axes.shape, &axes.along),
        (None, Some(count)) => MergedShape::around(&[count], &[0]),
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
    Runs(KeyRuns),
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
        let aggregate = *engine.task.aggregate().expect("only reductions and scans take these shapes");
        let (is_scan, op) = (aggregate.scan.is_some(), aggregate.op);
        let mut pump = Pump::new(engine, batch.into(), input.count());
        match self {
            Self::Whole => {
                let gaps = input.gaps.clone();
                pump.line(input, None, &mut |records| sink.write(&gaps::among_cells(gaps.as_deref(), records)))
                    .map(drop)
            }
            Self::Axes(Axes { shape, along }) => {
                axis::run(&mut pump, input, MergedShape::around(shape, along), &mut |records| sink.write(records))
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
