//! What reductions and scans share: their options, and the way from the input to the output.

use crate::device::DeviceArgs;
use crate::engine::{Accuracy, Engine, Op, Request, Schedule};
use crate::failure::{Failure, Result, refuse};
use crate::input::InputArgs;
use crate::input::text::Blanks;
use crate::output::{self, OutputArgs, Place, Sink};
use crate::shape::ShapeArgs;
use serde_json::{Map, json};
use wgpu_reduce::Tolerance;

#[derive(clap::Args, Debug)]
pub struct JobArgs {
    /// For sum, mean and stats: how floats are added [default: tree]
    #[arg(long, value_name = "A")]
    accuracy: Option<Accuracy>,
    /// Leave out NaN and empty cells
    #[arg(long)]
    skip_nan: bool,
    /// Compare every output with the CPU reference: bits, ulps:N, abs:X, rel:X, abs:X,rel:Y or bound
    /// [default: what the schedule promises]
    #[arg(long, value_name = "POLICY", num_args = 0..=1, require_equals = true, default_missing_value = "promised")]
    check: Option<Tolerance>,
    /// Run the threaded CPU reference
    #[arg(long, conflicts_with_all = ["check", "adapter", "no_subgroups", "profile", "tuning"])]
    cpu: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    shape: ShapeArgs,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl JobArgs {
    fn keep_files_apart(&self) -> Result<()> {
        let side_inputs = [("--offsets", &self.shape.offsets), ("--keys", &self.shape.keys)];
        let side_inputs = side_inputs.into_iter().filter_map(|(role, path)| Some(Place::input(role, path.as_ref()?)));
        let inputs: Vec<Place> = side_inputs.chain(self.input.place()).chain(self.device.place()).collect();
        let mut outputs = self.output.places();
        outputs.extend(self.shape.keys_out.as_ref().map(|path| Place::output("--keys-out", path)));
        output::keep_apart(&inputs, &outputs)
    }
}

pub struct Job {
    pub op: Op,
    /// For a scan, whether it is exclusive.
    pub scan: Option<bool>,
    pub ddof: u32,
    pub schedule: Schedule,
}

impl Job {
    pub fn run(self, args: &JobArgs) -> Result<()> {
        let Self { op, scan, ddof, schedule } = self;
        if args.accuracy.is_some() && !matches!(op, Op::Sum | Op::Mean | Op::Stats) {
            refuse!("--accuracy applies to sum, mean and stats, not to {op}; leave it out");
        }
        args.keep_files_apart()?;

        let has_segments = args.shape.offsets.is_some() || args.shape.keys.is_some();
        let positions_matter = has_segments || scan.is_some() || matches!(op, Op::Argmin | Op::Argmax);
        let mut input = args.input.open(match (args.skip_nan, positions_matter) {
            (false, _) => Blanks::Refuse,
            (true, false) => Blanks::Drop,
            (true, true) => Blanks::Nan,
        })?;
        let mut shape = args.shape.open(&args.input, &input)?;

        let (dtype, accuracy) = (input.dtype, args.accuracy.unwrap_or_default());
        let request = Request { op, dtype, scan, accuracy, skip_nan: args.skip_nan, ddof };
        // Along an empty axis NumPy gives NaN for these, and refuses the extremes.
        let averages_axis = args.shape.axis.is_some() && matches!(op, Op::Mean | Op::Var | Op::Std | Op::Stats);
        let mut engine = Engine::new(request, has_segments || averages_axis);
        if let Some(tolerance) = args.check {
            engine.check(tolerance, schedule.grouping(scan.is_some()))?;
        }
        let mut sink = Sink::new(&args.output, engine.record(), shape.of_results(scan.is_some(), 0).len())?;
        if !args.cpu {
            engine.move_to_gpu(&args.device, schedule)?;
        }
        shape.run(&mut input, &mut engine, &mut sink, args.shape.batch)?;

        let mut facts = Map::new();
        facts.insert("op".into(), op.to_string().into());
        facts.extend(scan.map(|exclusive| ("scan".into(), if exclusive { "exclusive" } else { "inclusive" }.into())));
        facts.insert("dtype".into(), dtype.to_string().into());
        facts.insert("count".into(), input.position.into());
        facts.insert("adapter".into(), engine.adapter().into());
        if let Some((tolerance, verdict)) = args.check.zip(engine.verdict()) {
            let report = format!("check ({tolerance}) of {} output(s) {verdict}", verdict.outputs());
            if !verdict.passed() {
                return Err(Failure::Check(report));
            }
            output::note(&report);
            let (policy, outputs) = (tolerance.to_string(), verdict.outputs());
            facts.insert(
                "check".into(),
                json!({"policy": policy, "outputs": outputs, "bits_matched": verdict.bits_matched()}),
            );
        }
        if engine.sums_left_out() > 0 {
            let which =
                if sink.count > 1 { format!(" in {} result(s)", engine.sums_left_out()) } else { String::new() };
            output::note(&format!(
                "note: the sum does not fit in 64 bits{which}, and is left out; for a rounded one, give the values as f64"
            ));
        }
        let dimensions = shape.of_results(scan.is_some(), sink.count);
        shape.finish()?;
        sink.finish(&dimensions, facts)
    }
}
