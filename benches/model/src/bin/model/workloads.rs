//! Counts the rows of `wgpu-reduce bench`, and lampshade's beside them.

use crate::error::Result;
use rayon::prelude::*;
use regex_lite::Regex;
use std::process::{Command, Stdio};
use wgpu_reduce::Error;
use wgpu_reduce_model::{Counts, Lanes, Model, Order, Row, Rows, Step};
use wgpu_reduce_workloads::{Failure, Inputs, Task};

pub const DEFAULT_ELEMENTS: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Selection {
    /// Count only the rows whose names match this regular expression. The ceilings always run. Rows on equal, sorted
    /// or nearly equal data run only when matched, and `.` matches every row
    pub filter: Option<Regex>,
    /// The input's length
    #[arg(long, value_name = "N", default_value_t = DEFAULT_ELEMENTS)]
    pub elements: u64,
    /// Add lampshade's rows. The first use builds that crate
    #[arg(long)]
    pub peers: bool,
    /// Follow each of our rows with its dispatches
    #[arg(long)]
    pub each: bool,
}

impl Selection {
    pub fn count(&self, lanes: Lanes) -> Result<Rows> {
        if self.peers && lanes != Lanes::Narrow {
            return Err("lampshade picks its kernels for NVIDIA only at 32 lanes; leave out --lanes or --peers".into());
        }
        // Refuses a bad length before the peers are built.
        Inputs::new(&wgpu_reduce_model::gpu(&Model::new(lanes, Order::Forward)), self.elements)?;
        let all: Vec<Task> = Task::all().into_iter().filter(|task| !task.is_on_cpu()).collect();
        let peers = if self.peers { self.peers()? } else { Vec::new() };
        let is_chosen = |task: &Task| self.filter.as_ref().map_or(task.is_default(), |f| f.is_match(&task.to_string()));
        if peers.is_empty() && !all.iter().any(is_chosen) {
            let names = all.iter().filter(|task| !matches!(task, Task::Ladder(..))).map(Task::to_string);
            let names = names.collect::<Vec<String>>().join(", ");
            return Err(format!("no row's name matches the filter; choose from {names} and ladder/KERNEL/GRID").into());
        }
        let chosen: Vec<Task> =
            all.into_iter().filter(|task| matches!(task, Task::Ceiling(_)) || is_chosen(task)).collect();
        // A model runs on one core, so each row has its own.
        let counted: Vec<_> = chosen.into_par_iter().with_max_len(1).map(|task| self.rows_of(task, lanes)).collect();
        let mut rows = Vec::new();
        for own in counted {
            rows.extend(own?);
        }
        rows.extend(peers);
        Ok(Rows { elements: self.elements, lanes: lanes as u32, rows })
    }

    fn rows_of(&self, task: Task, lanes: Lanes) -> Result<Vec<Row>> {
        let model = Model::new(lanes, Order::Forward);
        let inputs = Inputs::new(&wgpu_reduce_model::gpu(&model), self.elements)?;
        let workloads = match inputs.prepare_all(task) {
            Err(Failure::NotRun { error: Error::Unsupported(reason), .. }) => {
                eprintln!("{task} is skipped: {reason}");
                return Ok(Vec::new());
            }
            workloads => workloads?,
        };
        let mut counted: Vec<(u64, Vec<Step>)> = Vec::new();
        for workload in workloads {
            let (outcome, steps) = model.count(|| workload.run())?;
            outcome?;
            counted.push((workload.elements(), steps));
        }
        // Only a ceiling has several kernels.
        let cost = |counts: Counts| (counts.bytes, counts.requests, counts.path);
        let (elements, steps) =
            counted.iter().min_by_key(|(_, steps)| cost(Counts::of(steps))).ok_or("no kernel ran")?;
        let each = steps.iter().filter(|_| self.each).map(|step| (format!("  {}", step.label), step.counts));
        let all = [(task.to_string(), Counts::of(steps))].into_iter().chain(each);
        Ok(all.map(|(name, counts)| Row::new(name, counts, *elements)).collect())
    }

    /// lampshade is no dependency of this program, so Cargo is asked for the one that has it.
    fn peers(&self) -> Result<Vec<Row>> {
        let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
        let output = Command::new(env!("CARGO"))
            .args(["run", "--locked", "--manifest-path", env!("CARGO_MANIFEST_PATH"), "--profile", profile])
            .args(["--features", "peers", "--bin", "wgpu-reduce-model-peers", "--", &self.elements.to_string()])
            .arg(self.filter.as_ref().map_or(".", Regex::as_str))
            .stderr(Stdio::inherit())
            .output()
            .map_err(|error| format!("--peers needs Cargo, which did not start ({error})"))?;
        if !output.status.success() {
            return Err("lampshade's rows did not run; the cause is above".into());
        }
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}
