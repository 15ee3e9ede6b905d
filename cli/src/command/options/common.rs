//! What every command on values shares: its options, its choice of device, and the facts that it reports.

use super::input::InputArgs;
use crate::device::DeviceArgs;
use crate::engine::{Engine, Processor, Schedule};
use crate::failure::{Failure, Result};
use crate::formats::checkpoint::shards;
use crate::formats::text::Blanks;
use crate::input::Input;
use crate::output::{self, OutputArgs, Place};
use serde_json::{Map, Value as Json, json};
use std::path::PathBuf;
use wgpu_reduce::Tolerance;
use wgpu_reduce::reference::Verdict;

#[derive(clap::Args, Debug)]
pub struct CommonArgs {
    /// Leave out NaN and empty cells
    #[arg(long)]
    pub skip_nan: bool,
    /// Compare every output with the CPU reference: bits, ulps:N, abs:X, rel:X, abs:X,rel:Y or bound
    /// [default: what the schedule promises]
    #[arg(long, value_name = "POLICY", num_args = 0..=1, require_equals = true, default_missing_value = "promised")]
    pub check: Option<Tolerance>,
    /// Run the threaded CPU reference
    #[arg(long, conflicts_with_all = ["check", "adapter", "no_subgroups", "profile", "tuning"])]
    cpu: bool,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    pub output: OutputArgs,
}

/// An option that names a file, and the file if it was given.
pub type FileOption<'a> = (&'static str, &'a Option<PathBuf>);

/// The other members of the JSON object.
pub type Facts = Map<String, Json>;

impl CommonArgs {
    /// `inputs` and `outputs` are the command's own, beside those of these options.
    pub fn keep_files_apart(&self, inputs: &[FileOption], outputs: &[FileOption]) -> Result<()> {
        let paths = inputs.iter().map(|(_, path)| *path).chain([&self.input.path]).flatten();
        let shards = paths.flat_map(|path| shards::paths(path)).map(|shard| Place::input("a shard", &shard));
        let inputs = inputs.iter().filter_map(|(role, path)| Some(Place::input(role, path.as_ref()?)));
        let inputs: Vec<Place> = inputs.chain(shards).chain(self.input.place()).chain(self.device.place()).collect();
        let outputs = outputs.iter().filter_map(|(role, path)| Some(Place::output(role, path.as_ref()?)));
        output::keep_apart(&inputs, &self.output.places().into_iter().chain(outputs).collect::<Vec<Place>>())
    }

    pub fn blanks(&self, positions_matter: bool) -> Blanks {
        match (self.skip_nan, positions_matter) {
            (false, _) => Blanks::Refuse,
            (true, false) => Blanks::Drop,
            (true, true) => Blanks::Keep,
        }
    }

    pub fn processor(&self, schedule: Schedule) -> Result<Processor> {
        // Started on first use, the CPU's threads would panic where memory had run short by then.
        rayon::ThreadPoolBuilder::new().build_global().map_err(|error| {
            Failure::Usage(format!("cannot start the CPU's threads: {error}; set RAYON_NUM_THREADS to fewer"))
        })?;
        let is_demanded = self.device.adapter.is_some() || self.check.is_some() || schedule.is_named();
        if self.cpu { Ok(Processor::Cpu) } else { Processor::open(&self.device, is_demanded) }
    }

    /// Adds to `facts` what was read, where the work ran and the verdict on it. A failed check is an error.
    pub fn conclude(&self, facts: &mut Facts, input: &Input, engine: &Engine) -> Result<()> {
        facts.insert("dtype".into(), input.dtype.to_string().into());
        facts.insert("count".into(), input.position.into());
        self.report_work(facts, engine.adapter(), engine.verdict())
    }

    /// The part of [`conclude`](Self::conclude) that does not depend on the input.
    pub fn report_work(&self, facts: &mut Facts, adapter: Option<&str>, verdict: Option<Verdict>) -> Result<()> {
        facts.insert("adapter".into(), adapter.into());
        let Some((tolerance, verdict)) = self.check.zip(verdict) else { return Ok(()) };
        output::note(&passed(tolerance, verdict)?);
        let (policy, outputs) = (tolerance.to_string(), verdict.outputs());
        facts.insert(
            "check".into(),
            json!({"policy": policy, "outputs": outputs, "bits_matched": verdict.bits_matched()}),
        );
        Ok(())
    }
}

/// The first of the facts.
pub fn facts_of(op: &str) -> Facts {
    Facts::from_iter([("op".into(), op.into())])
}

/// The report of a check that passed. One that failed is an error.
pub fn passed(tolerance: Tolerance, verdict: Verdict) -> Result<String> {
    let report = format!("check ({tolerance}) of {} output(s) {verdict}", verdict.outputs());
    if verdict.passed() { Ok(report) } else { Err(Failure::Check(report)) }
}
