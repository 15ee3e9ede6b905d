//! What reductions and scans share: their options, and the way from the input to the output.

use super::options::{CommonArgs, ShapeArgs, facts_of};
use crate::dtype::Dtype;
use crate::engine::{Accuracy, Aggregate, Engine, Op, Schedule, Task};
use crate::failure::{Result, refuse};
use crate::formats::text::Blanks;
use crate::output::{self, Record, Sink};

#[derive(clap::Args, Debug)]
pub struct AggregateArgs {
    /// For sum, mean and stats: how floats are added [default: tree]
    #[arg(long, value_name = "A")]
    accuracy: Option<Accuracy>,
    /// Round a result that is one float to 16 bits, once
    #[arg(long, value_name = "T")]
    result_dtype: Option<Half>,
    #[command(flatten)]
    pub common: CommonArgs,
    #[command(flatten)]
    pub shape: ShapeArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Half {
    F16,
    Bf16,
}

/// What the command itself says, before the type of the input is known.
#[derive(Clone, Copy)]
pub struct AggregateCommand {
    pub op: Op,
    /// For a scan, whether it is exclusive.
    pub scan: Option<bool>,
    pub ddof: u32,
    pub schedule: Schedule,
}

impl AggregateCommand {
    pub fn check_options(&self, args: &AggregateArgs) -> Result<()> {
        if args.accuracy.is_some() && !matches!(self.op, Op::Sum | Op::Mean | Op::Stats) {
            refuse!("--accuracy applies to sum, mean and stats, not to {}; leave it out", self.op);
        }
        if self.scan.is_some() {
            args.shape.axes.at_most_one("a scan")?;
            if args.shape.axes.is_given() && args.shape.offsets.is_some() {
                refuse!("a scan does not take segments of rows; leave out --axis or --offsets");
            }
        }
        Ok(())
    }

    pub fn aggregate(&self, args: &AggregateArgs, dtype: Dtype) -> Result<Aggregate> {
        let (Self { op, scan, ddof, schedule }, skip_nan) = (*self, args.common.skip_nan);
        let accuracy = args.accuracy.unwrap_or_default();
        let aggregate = Aggregate { scan, accuracy, schedule, skip_nan, ddof, ..Aggregate::plain(op, dtype) };
        let stored_as = match args.result_dtype {
            None => return Ok(aggregate),
            Some(Half::F16) => Dtype::F16,
            Some(Half::Bf16) => Dtype::Bf16,
        };
        let (result, remedy) = match aggregate.record() {
            Record::Plain(result) if result.is_float() => {
                return Ok(Aggregate { stored_as: Some(stored_as), ..aggregate });
            }
            Record::Plain(result) if matches!(op, Op::Sum | Op::Prod | Op::Min | Op::Max) => {
                (result.to_string(), ", or give the values as floats")
            }
            Record::Plain(result) => (result.to_string(), ""),
            Record::Fields(_) => ("several values".into(), ", or ask for each alone"),
        };
        refuse!("--result-dtype rounds one float, but {op} of {dtype} gives {result}; leave it out{remedy}")
    }

    pub fn run(&self, args: &AggregateArgs) -> Result<()> {
        let (Self { op, scan, schedule, .. }, common) = (*self, &args.common);
        self.check_options(args)?;
        let side_inputs = [("--offsets", &args.shape.offsets), ("--keys", &args.shape.keys)];
        common.keep_files_apart(&side_inputs, &[("--keys-out", &args.shape.keys_out)])?;

        let has_segments = args.shape.offsets.is_some() || args.shape.keys.is_some();
        let positions_matter = has_segments || scan.is_some() || matches!(op, Op::Argmin | Op::Argmax);
        let blanks = match (common.blanks(positions_matter), scan, op) {
            (Blanks::Keep, Some(_), Op::Sum) => Blanks::Fill(0),
            (Blanks::Keep, Some(_), Op::Prod) => Blanks::Fill(1),
            (Blanks::Keep, Some(_), _) => Blanks::Fill(if op == Op::Min { i128::MAX } else { i128::MIN }),
            (blanks, ..) => blanks,
        };
        let mut input = common.input.open(blanks)?;
        let mut shape = args.shape.open(&common.input, &input)?;
        output::check_size(&shape.of_results(scan.is_some(), 0), input.count().unwrap_or(0))?;

        // Along an empty axis NumPy gives NaN for these, and refuses the extremes.
        let averages_axis = args.shape.axes.is_given() && matches!(op, Op::Mean | Op::Var | Op::Std | Op::Stats);
        let aggregate = Aggregate { allows_empty: has_segments || averages_axis, ..self.aggregate(args, input.dtype)? };
        let mut sink = Sink::new(&common.output, aggregate.record(), shape.of_results(scan.is_some(), 0).len())?;
        let mut engine =
            Engine::new(Task::Aggregate(aggregate), input.dtype, &common.processor(schedule)?, common.check)?;
        shape.run(&mut input, &mut engine, &mut sink, args.shape.batch.size)?;

        let mut facts = facts_of(&op.to_string());
        facts.extend(scan.map(|exclusive| ("scan".into(), if exclusive { "exclusive" } else { "inclusive" }.into())));
        common.conclude(&mut facts, &input, &engine)?;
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
