//! `bench`: times every kernel and operation against the adapter's own ceilings.

mod chart;
mod table;

use crate::device::{DeviceArgs, describe};
use crate::failure::{Failure, Result, refuse};
use crate::output::{self, Draft, Place};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use wgpu_reduce_workloads::{self as workloads, Clock, Inputs, Progress, Report, Row, Skipped, Task};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Time only the rows whose names match this regular expression. The ceilings always run. Rows on equal,
    /// sorted or nearly equal data run only when matched, and `.` matches every row
    filter: Option<String>,
    /// The input's length [default: 2^26, or 2^24 on a software adapter]
    #[arg(long, value_name = "N")]
    elements: Option<u64>,
    /// How many times to measure each row. Slow rows sit some rounds out
    #[arg(long, value_name = "N", default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    rounds: u32,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Draw a chart
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let tasks = selected(args.filter.as_deref())?;
    // A chart that cannot be written is better found out before the run than after it.
    let svg = args.svg.as_deref().map(Draft::create).transpose()?;
    if let Some(path) = &args.svg {
        output::keep_apart(
            args.device.place().as_slice(),
            &[Place::output("the figures", Path::new("-")), Place::output("--svg", path)],
        )?;
    }
    let gpu = args.device.open()?;
    let (info, context) = (gpu.device().adapter_info(), gpu.context());
    let is_software = gpu.context().is_software();
    let elements = args.elements.unwrap_or_else(|| workloads::default_elements(&gpu));
    let report = measure(Inputs::new(&gpu, elements)?, &tasks, args.rounds)?;

    let clock = match report.clock {
        Clock::Wall => "wall clock",
        Clock::Timestamps => "timestamp queries",
    };
    let subgroups = if context.has_subgroups() { "subgroups" } else { "no subgroups" };
    let mut heading =
        vec![describe(&info), format!("{elements} elements, {} profile, {subgroups}, {clock}", context.profile())];
    if is_software {
        heading.push("This adapter runs on the CPU, so these figures say little about a GPU.".into());
    }
    if let Some(svg) = svg {
        svg.save(&chart::draw(&heading, &report))?;
    }
    output::print(&if args.json {
        let object = json!({
            "adapter": info.name,
            "backend": info.backend.to_string(),
            "software": is_software,
            "profile": context.profile().name(),
            "subgroups": context.has_subgroups(),
            "tuned": context.is_tuned(),
            "clock": clock,
            "rows": report.rows.iter().map(row_json).collect::<Vec<Value>>(),
            "skipped": report.skipped.iter().map(skipped_json).collect::<Vec<Value>>(),
        });
        object.to_string()
    } else {
        format!("{}\n\n{}", heading.join("\n"), table::format(&report))
    })
}

/// The tasks that `filter` matches and the ceilings, or else the default ones.
fn selected(filter: Option<&str>) -> Result<Vec<Task>> {
    let Some(filter) = filter else { return Ok(Task::all().into_iter().filter(|task| task.is_default()).collect()) };
    let pattern = match regex_lite::Regex::new(filter) {
        Ok(pattern) => pattern,
        Err(error) => refuse!("`{filter}` is not a regular expression ({error}); try one such as `^sum/|scan`"),
    };
    let (mut tasks, matches) = (Task::all(), |task: &Task| pattern.is_match(&task.to_string()));
    if !tasks.iter().any(matches) {
        let names = tasks.iter().filter(|task| !matches!(task, Task::Ladder(..))).map(Task::to_string);
        let names = names.collect::<Vec<String>>().join(", ");
        refuse!("no row's name matches `{filter}`; choose from {names} and ladder/KERNEL/GRID");
    }
    tasks.retain(|task| matches!(task, Task::Ceiling(_)) || matches(task));
    Ok(tasks)
}

fn measure(inputs: Inputs, tasks: &[Task], rounds: u32) -> Result<Report> {
    let style = ProgressStyle::with_template("{bar:30} {elapsed} {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::new(tasks.len() as u64 + u64::from(rounds)).with_style(style);
    let report = workloads::measure(inputs, tasks, rounds, |progress| {
        bar.set_message(match progress {
            Progress::Checking(task) => format!("checking {task}"),
            Progress::Timing => "timing".into(),
        });
        bar.inc(1);
    });
    bar.finish_and_clear();
    Ok(report?)
}

impl From<workloads::Failure> for Failure {
    fn from(failure: workloads::Failure) -> Self {
        match failure {
            workloads::Failure::Wrong { .. } => Self::Check(failure.to_string()),
            workloads::Failure::NotRun { .. } => Self::Device(failure.to_string()),
        }
    }
}

fn skipped_json(row: &Skipped) -> Value {
    json!({ "name": row.task.to_string(), "reason": row.reason })
}

fn row_json(row: &Row) -> Value {
    json!({
        "name": row.task.to_string(),
        "elements": row.elements,
        "dispatches": row.dispatches,
        "median_ms": row.median_ms,
        "gb_per_s": row.gb_per_s,
        "ceiling_fraction": row.ceiling_fraction,
        "ceiling": Task::Ceiling(row.task.ceiling()).to_string(),
        "min_ms": row.min_ms,
        "spread": row.spread,
        "samples": row.samples,
        "speed_up": row.speed_up,
        "kernel": row.kernel,
    })
}

#[cfg(test)]
mod tests {
    use super::selected;
    use wgpu_reduce_workloads::{Pattern, Task};

    #[test]
    fn rows_on_patterned_data_run_only_when_a_filter_matches_them() {
        let runs = |filter, pattern| selected(filter).unwrap().contains(&Task::Named("sort/u32", pattern));
        assert!(runs(None, Pattern::Random) && !runs(None, Pattern::Equal));
        assert!(runs(Some("^sort"), Pattern::Equal) && runs(Some("."), Pattern::Equal));
    }
}
