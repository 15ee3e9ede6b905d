//! `verify`: does this adapter keep every promise?

use crate::device::DeviceArgs;
use crate::failure::{Failure, Result};
use crate::output;
use wgpu_reduce::verify::{Outcome, Suite};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Run fewer combinations, on shorter inputs
    #[arg(long)]
    quick: bool,
    /// Run only the check called NAME, or else those whose names contain it
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// Print the checks' names, and run nothing
    #[arg(long)]
    list: bool,
    /// Spoil the kernels that pass totals between workgroups, to see the checks fail
    #[arg(long, hide = true)]
    plant_fault: bool,
    #[command(flatten)]
    device: DeviceArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let suite = if args.quick { Suite::quick() } else { Suite::full() };
    let suite = args.only.iter().try_fold(suite, |suite, name| suite.only(name))?;
    if args.list {
        return suite.names().try_for_each(output::print);
    }
    let gpu = args.device.open()?;
    let suite = if args.plant_fault { suite.with_planted_fault() } else { suite };

    // The checks go on when nobody reads the table, since the exit code is still wanted.
    let mut printed = output::print(Outcome::HEADING);
    let mut print = |line: &str| {
        if printed.is_ok() {
            printed = output::print(line);
        }
    };
    let report = gpu.verify(&suite, |outcome| print(&outcome.to_string()))?;
    let info = gpu.device().adapter_info();
    print(format!("\n{:<20}{} {}", "driver", info.driver, info.driver_info).trim_end());
    print(&report.to_string());
    if report.passed() {
        return printed;
    }
    let failed = report.outcomes().iter().filter(|outcome| outcome.failure().is_some());
    let commands: String = failed.map(|outcome| format!("\n  {}", args.command_for(outcome.name()))).collect();
    Err(Failure::Check(format!("this adapter does not keep every promise; to see each failure again, run{commands}")))
}

impl Args {
    /// The command that runs one check just as this one did.
    fn command_for(&self, name: &str) -> String {
        let Self { quick, plant_fault, device: DeviceArgs { adapter, no_subgroups, profile, tuning }, .. } = self;
        let mut command = format!("wgpu-reduce verify --only {name}");
        for (is_set, flag) in [(quick, " --quick"), (no_subgroups, " --no-subgroups"), (plant_fault, " --plant-fault")]
        {
            command.extend(is_set.then_some(flag));
        }
        command.extend(profile.map(|profile| format!(" --profile {profile}")));
        let quoted = |flag: &str, value: &str| format!(" {flag} '{}'", value.replace('\'', r"'\''"));
        command.extend(adapter.as_ref().map(|name| quoted("--adapter", name)));
        command.extend(tuning.as_ref().map(|path| quoted("--tuning", &path.to_string_lossy())));
        command
    }
}
