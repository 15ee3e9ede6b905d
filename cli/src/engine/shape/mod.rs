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
use gapped::Lengths;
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
            Self::RowSegments(shape, offsets) => {
                if let left_out @ 1.. = segments::of_rows(&mut pump, input, shape, offsets, sink)? {
                    output::note(&format!("note: {left_out} row(s) lie outside the segments"));
                }
                Ok(())
            }
            Self::Segments(_) | Self::Runs(_) => self.over_segments(input, is_scan, |input, lengths| {
                gapped::run_reduction(&mut pump, input, lengths, op, sink)
            }),
        }
    }

    /// The same for quantiles, whose results come a batch at a time.
    pub fn run_quantiles(&mut self, input: &mut Input, engine: &mut Engine, batch: u32, emit: Emit) -> Result<()> {
        match self {
            Self::Whole => run_lines(input, None, engine, batch, emit),
            Self::Axes(axes) => run_lines(input, Some(axes), engine, batch, emit),
            _ => {
                let mut pump = Pump::new(engine, batch.into(), input.count());
                self.over_segments(input, false, |input, lengths| gapped::run_values(&mut pump, input, lengths, emit))
            }
        }
    }

    /// `run` returns how many values were in no segment.
    fn over_segments(
        &mut self,
        input: &mut Input,
        is_scan: bool,
        run: impl FnOnce(&mut Input, Lengths) -> Result<u64>,
    ) -> Result<()> {
        match self {
            Self::Segments(offsets) => {
                let left_out = run(
                    input,
                    Lengths { first: offsets.first(), next: &mut || offsets.next_len(), source: "offsets" },
                )?;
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
            Self::Runs(runs) => {
                match run(input, Lengths { first: 0, next: &mut || runs.next_len(), source: "keys" })? {
                    0 => Ok(()),
                    extra => refuse!("the last {extra} value(s) have no keys; give one key for each value"),
                }
            }
            _ => unreachable!("these lines are not segments of values"),
        }
    }

    /// Gives the file of keys its name, once the result is known to be good.
    pub fn finish(self) -> Result<()> {
        if let Self::Runs(runs) = self { runs.finish() } else { Ok(()) }
    }
}
