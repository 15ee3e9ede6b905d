//! What reductions and scans share: their options, and the way from the input to the output.

use super::common::{CommonArgs, facts_of};
use crate::dtype::Dtype;
use crate::engine::{Accuracy, Engine, LineEngine, Op, Request, Schedule};
use crate::failure::{Result, refuse};
use crate::output::{self, Sink};
use crate::shape::ShapeArgs;

#[derive(clap::Args, Debug)]
pub struct JobArgs {
    /// For sum, mean and stats: how floats are added [default: tree]
    #[arg(long, value_name = "A")]
    accuracy: Option<Accuracy>,
    #[command(flatten)]
    pub common: CommonArgs,
    #[command(flatten)]
    pub shape: ShapeArgs,
}

#[derive(Clone, Copy)]
pub struct Job {
    pub op: Op,
    /// For a scan, whether it is exclusive.
    pub scan: Option<bool>,
    pub ddof: u32,
    pub schedule: Schedule,
}

impl Job {
    pub fn check_options(&self, args: &JobArgs) -> Result<()> {
        if args.accuracy.is_some() && !matches!(self.op, Op::Sum | Op::Mean | Op::Stats) {
            refuse!("--accuracy applies to sum, mean and stats, not to {}; leave it out", self.op);
        }
        Ok(())
    }

    pub fn request(&self, args: &JobArgs, dtype: Dtype) -> Request {
        let Self { op, scan, ddof, .. } = *self;
        Request { op, dtype, scan, accuracy: args.accuracy.unwrap_or_default(), skip_nan: args.common.skip_nan, ddof }
    }

    pub fn run(&self, args: &JobArgs) -> Result<()> {
        let (Self { op, scan, schedule, .. }, common) = (*self, &args.common);
        self.check_options(args)?;
        let side_inputs = [("--offsets", &args.shape.offsets), ("--keys", &args.shape.keys)];
        common.keep_files_apart(&side_inputs, &[("--keys-out", &args.shape.keys_out)])?;

        let has_segments = args.shape.offsets.is_some() || args.shape.keys.is_some();
        let positions_matter = has_segments || scan.is_some() || matches!(op, Op::Argmin | Op::Argmax);
        let mut input = common.input.open(common.blanks(positions_matter))?;
        let mut shape = args.shape.open(&common.input, &input)?;

        // Along an empty axis NumPy gives NaN for these, and refuses the extremes.
        let averages_axis = args.shape.axis.is_some() && matches!(op, Op::Mean | Op::Var | Op::Std | Op::Stats);
        let mut engine = Engine::new(self.request(args, input.dtype), has_segments || averages_axis);
        if let Some(tolerance) = common.check {
            engine.check(tolerance, schedule.grouping(scan.is_some()))?;
        }
        let mut sink = Sink::new(&common.output, engine.record(), shape.of_results(scan.is_some(), 0).len())?;
        engine.move_to(&common.processor(schedule)?, schedule)?;
        shape.run(&mut input, &mut engine, &mut sink, args.shape.batch.size)?;

        let mut facts = facts_of(&op.to_string());
        facts.extend(scan.map(|exclusive| ("scan".into(), if exclusive { "exclusive" } else { "inclusive" }.into())));
        common.conclude(&mut facts, &input, engine.adapter(), engine.verdict())?;
        note_sums_left_out(engine.sums_left_out(), sink.count);
        let dimensions = shape.of_results(scan.is_some(), sink.count);
        shape.finish()?;
        sink.finish(&dimensions, facts)
    }
}

pub fn note_sums_left_out(left_out: u64, results: u64) {
    if left_out > 0 {
        let which = if results > 1 { format!(" in {left_out} result(s)") } else { String::new() };
        output::note(&format!(
            "note: the sum does not fit in 64 bits{which}, and is left out; for a rounded one, give the values as f64"
        ));
    }
}
