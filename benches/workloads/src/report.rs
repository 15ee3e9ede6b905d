//! From samples to figures.

use crate::task::Task;
use crate::timer::{Clock, Sample};
use crate::work::Work;
use crate::workload::Workload;

/// The figures of one run.
#[derive(Clone, Debug)]
pub struct Report {
    /// What measured the GPU rows.
    pub clock: Clock,
    /// One for each task that ran, the ceilings first.
    pub rows: Vec<Row>,
    /// The other tasks.
    pub skipped: Vec<Skipped>,
}

/// A task that cannot run at this size on this device.
#[derive(Clone, Debug)]
pub struct Skipped {
    /// What was not timed.
    pub task: Task,
    /// The limit that it met.
    pub reason: String,
}

/// The figures of one task.
#[derive(Clone, Debug)]
pub struct Row {
    /// What was timed.
    pub task: Task,
    /// For a ceiling: the fastest kernel.
    pub kernel: Option<String>,
    /// The input's length.
    pub elements: u64,
    /// The dispatches of one run. Work on the CPU has none.
    pub dispatches: usize,
    /// How many times it was measured.
    pub samples: usize,
    /// The median time of the whole operation.
    pub median_ms: f64,
    /// The shortest time.
    pub min_ms: f64,
    /// Half the distance between the quartiles, as a fraction of the median.
    pub spread: f64,
    /// The bytes that it cannot avoid reading and writing, over the median time.
    pub gb_per_s: f64,
    /// That rate as a fraction of its ceiling's.
    pub ceiling_fraction: f64,
    /// For a plain f32 sum: how many times faster it is than [`Task::FIRST_RUNG`], if that was run.
    pub speed_up: Option<f64>,
}

/// A workload's samples, in milliseconds a run.
pub(crate) struct Series<'a> {
    workload: &'a Workload,
    wall: Vec<f64>,
    timestamps: Vec<f64>,
    repeats: u32,
}

impl<'a> Series<'a> {
    pub fn new(workload: &'a Workload) -> Self {
        Self { workload, wall: Vec::new(), timestamps: Vec::new(), repeats: 1 }
    }

    pub fn push(&mut self, sample: Sample, repeats: u32) {
        self.wall.push(sample.wall.as_secs_f64() * 1e3);
        self.timestamps.extend(sample.timestamps.map(|time| time.as_secs_f64() * 1e3));
        self.repeats = repeats;
    }

    fn is_on_cpu(&self) -> bool {
        matches!(self.workload.checked.work, Work::Cpu(_))
    }

    fn has_sound_timestamps(&self) -> bool {
        let submission = |times: &[f64]| quantile(times, 0.5) * f64::from(self.repeats);
        self.timestamps.len() == self.wall.len()
            && self.timestamps.iter().all(|&time| time > 0.0)
            && clocks_agree(submission(&self.timestamps), submission(&self.wall))
    }

    fn row(&self, clock: Clock) -> Row {
        let times = if clock == Clock::Wall || self.is_on_cpu() { &self.wall } else { &self.timestamps };
        let (checked, median_ms) = (&self.workload.checked, quantile(times, 0.5));
        Row {
            task: self.workload.task,
            kernel: checked.kernel.clone(),
            elements: checked.elements,
            dispatches: checked.dispatches,
            samples: times.len(),
            median_ms,
            min_ms: quantile(times, 0.0),
            spread: (quantile(times, 0.75) - quantile(times, 0.25)) / 2.0 / median_ms,
            gb_per_s: checked.bytes as f64 / median_ms / 1e6,
            ceiling_fraction: 1.0,
            speed_up: None,
        }
    }
}

/// Timestamps are plausible if the pass took no longer than its submission, and not much less.
pub(crate) fn clocks_agree(timestamps_ms: f64, wall_ms: f64) -> bool {
    const SUBMISSION_MS: f64 = 2.0;
    (0.7 * wall_ms - SUBMISSION_MS..=1.02 * wall_ms).contains(&timestamps_ms)
}

/// Interpolates between the two nearest of `times`, which is not empty.
pub(crate) fn quantile(times: &[f64], fraction: f64) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    let place = fraction * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

impl Report {
    pub(crate) fn of(all: &[Series<'_>], skipped: Vec<Skipped>) -> Self {
        // One clock for all, or the ratios between rows would mean nothing.
        let is_sound = all.iter().all(|series| series.is_on_cpu() || series.has_sound_timestamps());
        let clock = if is_sound { Clock::Timestamps } else { Clock::Wall };
        let best = |contenders: &[Series<'_>]| {
            contenders.iter().map(|series| series.row(clock)).min_by(|a, b| a.median_ms.total_cmp(&b.median_ms))
        };
        let alone: Vec<Row> = all.chunk_by(|a, b| a.workload.task == b.workload.task).filter_map(best).collect();
        let find = |task: Task| alone.iter().find(|row| row.task == task);
        let compared = |row: &Row| Row {
            ceiling_fraction: row.gb_per_s
                / find(Task::Ceiling(row.task.ceiling())).expect("ceilings always run").gb_per_s,
            speed_up: find(Task::FIRST_RUNG)
                .filter(|_| row.task.is_plain_f32_sum())
                .map(|first| first.median_ms / row.median_ms),
            ..row.clone()
        };
        Self { clock, rows: alone.iter().map(compared).collect(), skipped }
    }
}
