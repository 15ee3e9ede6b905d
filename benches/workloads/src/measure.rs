//! Times workloads in turns, so that a noisy machine disturbs them all alike and their ratios hold.

use crate::failure::{Failure, Fault};
use crate::inputs::Inputs;
use crate::report::{Report, Series, Skipped};
use crate::task::Task;
use crate::workload::Workload;
use std::time::Duration;
use wgpu_reduce::Error;

/// Shorter work is repeated within a sample, so that the submission's cost does not hide it.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(5);
const MOST_REPEATS: u32 = 64;
/// Work that takes longer than this skips some rounds, so that it averages about this much time a round.
const SHARE_OF_A_ROUND: Duration = Duration::from_millis(100);
const FEWEST_SAMPLES: u32 = 2;

/// What [`measure`] is about to do.
#[derive(Clone, Copy, Debug)]
pub enum Progress {
    /// Sets up and checks the next task.
    Checking(Task),
    /// Takes the next round of samples.
    Timing,
}

/// Checks both ceilings and `tasks`, warms them up, and times them for `rounds` rounds. A task that is beyond the
/// device's limits or memory is reported as skipped.
pub fn measure(
    inputs: Inputs,
    tasks: &[Task],
    rounds: u32,
    mut progress: impl FnMut(Progress),
) -> Result<Report, Failure> {
    let (mut workloads, mut skipped) = (Vec::new(), Vec::new());
    for task in Task::all().into_iter().filter(|task| matches!(task, Task::Ceiling(_)) || tasks.contains(task)) {
        progress(Progress::Checking(task));
        match inputs.contenders(task) {
            // Every row is measured against a ceiling, so those cannot be left out.
            Err(Failure::NotRun { error: error @ (Error::Unsupported(_) | Error::OutOfMemory(_)), .. })
                if !matches!(task, Task::Ceiling(_)) =>
            {
                skipped.push(Skipped { task, reason: error.to_string() });
            }
            contenders => workloads.extend(contenders?),
        }
    }
    // This frees the inputs that only the checks needed.
    drop(inputs);

    let rounds = rounds.max(1);
    let mut all: Vec<(Series<'_>, Duration)> =
        workloads.iter().map(|workload| (Series::new(workload), Duration::ZERO)).collect();
    for round in 0..rounds {
        progress(Progress::Timing);
        for ((series, warm), workload) in all.iter_mut().zip(&workloads) {
            take_turn(series, workload, warm, round, rounds).map_err(|error| Fault::from(error).of(workload.task))?;
        }
    }
    let last = &workloads[workloads.len() - 1];
    last.timer.confirm_alive().map_err(|error| Fault::from(error).of(last.task))?;
    Ok(Report::of(&all.into_iter().map(|(series, _)| series).collect::<Vec<Series<'_>>>(), skipped))
}

/// The first round also warms the workload up, and sets `warm` to the time that took.
fn take_turn(
    series: &mut Series<'_>,
    workload: &Workload,
    warm: &mut Duration,
    round: u32,
    rounds: u32,
) -> wgpu_reduce::Result<()> {
    let time = |repeats: u32| workload.timer.time(&workload.checked.work, repeats);
    if round == 0 {
        let sample = time(1)?;
        *warm = sample.wall;
        // For work this slow, the run that was checked is warm-up enough.
        if sample.wall > SHARE_OF_A_ROUND {
            series.push(sample, 1);
            return Ok(());
        }
    }
    if takes_part(*warm, round, rounds) {
        let repeats = (SHORTEST_SAMPLE.div_duration_f64(*warm) as u32).clamp(1, MOST_REPEATS);
        series.push(time(repeats)?, repeats);
    }
    Ok(())
}

/// Spreads a workload's samples evenly over the rounds.
pub(crate) fn takes_part(warm: Duration, round: u32, rounds: u32) -> bool {
    let affordable = (SHARE_OF_A_ROUND.div_duration_f64(warm) * f64::from(rounds)) as u32;
    let samples = u64::from(affordable.max(FEWEST_SAMPLES).min(rounds));
    u64::from(round) * samples % u64::from(rounds) < samples
}
