//! Sets each task up, runs it once and checks it.

use crate::failure::{Failure, Fault};
use crate::inputs::Inputs;
use crate::task::{Pattern, Task};
use crate::timer::Timer;
use crate::work::Checked;
use crate::{ceiling, data};
use std::time::Duration;
use wgpu_reduce::op::{Compensated, Exact, Mean, Product, Stats, Sum, ToF16};
use wgpu_reduce::{Tolerance, reference};

/// A task whose result has been checked, ready to be timed.
pub struct Workload {
    pub(crate) task: Task,
    pub(crate) checked: Checked,
    pub(crate) timer: Timer,
}

impl Workload {
    /// The bytes that one run cannot avoid reading and writing.
    pub fn bytes(&self) -> u64 {
        self.checked.bytes
    }

    /// The input's length.
    pub fn elements(&self) -> u64 {
        self.checked.elements
    }

    /// Runs it once, and returns the wall-clock time from recording it to its end.
    pub fn run(&self) -> Result<Duration, Failure> {
        Ok(self.timer.time(&self.checked.work, 1).map_err(|error| Fault::from(error).of(self.task))?.wall)
    }
}

/// A short trial can be wrong about the winner, so this many go on to be timed in full.
const FINALISTS: usize = 3;
const TRIALS: usize = 4;
/// A kernel this many times slower than the leader drops out.
const HOPELESS: u32 = 3;

/// The fastest few of `all`, in order.
fn finalists(all: Vec<Workload>) -> Result<Vec<Workload>, Failure> {
    let mut field: Vec<(Duration, Workload)> = all.into_iter().map(|workload| (Duration::MAX, workload)).collect();
    for _ in 0..TRIALS {
        for (best, workload) in &mut field {
            *best = workload.run()?.min(*best);
        }
        field.sort_by_key(|(best, _)| *best);
        let leader = field[0].0;
        field.retain(|(best, _)| *best <= HOPELESS * leader);
    }
    Ok(field.into_iter().take(FINALISTS).map(|(_, workload)| workload).collect())
}

impl Inputs {
    /// Sets `task` up, and checks it at every output. For a ceiling it takes the kernel that wins a short trial.
    pub fn prepare(&self, task: Task) -> Result<Workload, Failure> {
        Ok(self.contenders(task)?.swap_remove(0))
    }

    /// The fastest ways to do `task`, in order.
    pub(crate) fn contenders(&self, task: Task) -> Result<Vec<Workload>, Failure> {
        let all = self.prepare_all(task)?;
        if all.len() == 1 { Ok(all) } else { finalists(all) }
    }

    /// Every way to do `task`, each checked at every output. Only a ceiling has more than one.
    pub fn prepare_all(&self, task: Task) -> Result<Vec<Workload>, Failure> {
        let timer = Timer::new(&self.gpu).map_err(|error| Fault::from(error).of(task))?;
        let all = self.check_all(task, &timer).map_err(|fault| fault.of(task))?;
        Ok(all.into_iter().map(|checked| Workload { task, checked, timer: timer.clone() }).collect())
    }

    fn check_all(&self, task: Task, timer: &Timer) -> Result<Vec<Checked>, Fault> {
        let (len, side) = (self.elements, 1 << (self.elements.ilog2() / 2));
        Ok(vec![match task {
            Task::Ceiling(kind) => return ceiling::all(self, kind, timer),
            Task::CpuSequential => self.cpu(|values| values.iter().sum()),
            Task::CpuThreads => self.cpu(|values| reference::reduce_threaded(Sum, values)),
            Task::CpuExact => self.cpu(|values| reference::reduce_threaded(Exact(Sum), values)),
            Task::Ladder(kernel, grid) => self.rung(kernel, grid),
            Task::SumF32 => self.reduce(Sum, self.normal()?, Tolerance::Bits),
            Task::SumU32 => self.reduce(Sum, self.words()?, Tolerance::Bits),
            Task::Compensated => self.reduce(Compensated(Sum), self.normal()?, Tolerance::Promised),
            Task::Exact => self.reduce(Exact(Sum), self.normal()?, Tolerance::Bits),
            Task::ExactWorst => self.reduce(Exact(Sum), &self.resident(data::random_exponents)?, Tolerance::Bits),
            Task::Mean => self.reduce(Mean, self.normal()?, Tolerance::Bits),
            Task::Product => self.reduce(Product, &self.resident(data::factors)?, Tolerance::Bits),
            Task::Stats => self.reduce(Stats::new(0), self.normal()?, Tolerance::Promised),
            Task::ScanU32 => self.scan(Sum, self.words()?),
            Task::ScanF32 => self.scan(Sum, self.normal()?),
            Task::ScanToF16 => self.scan(ToF16(Sum), self.normal()?),
            Task::Select => self.select(),
            Task::SquareRows => self.along_axes(&[len / side, side], &[1]),
            Task::ShortRows => self.along_axes(&[len / 16, 16], &[1]),
            Task::SquareColumns => self.along_axes(&[len / side, side], &[0]),
            Task::Nchw => {
                let edge = 1 << (len.ilog2() / 4);
                self.along_axes(&[len / (edge * edge * edge), edge, edge, edge], &[0, 2, 3])
            }
            Task::Transposed => self.transposed(len / side, side),
            Task::RowSegments => self.row_segments(len.min(64) as u32),
            Task::TinySegments => self.segments(&data::tiny_segments(len as u32)),
            Task::SkewedSegments => self.segments(&data::skewed_segments(len as u32)),
            Task::Histogram => self.histogram(),
            Task::BinsU32(keys) => self.bins(Sum, self.words()?, keys),
            Task::BinsExact => self.bins(Exact(Sum), self.normal()?, Pattern::Random),
            Task::BinsF32(keys) => self.bins(Sum, self.normal()?, keys),
            Task::ManyGroups => self.many_groups(),
            Task::Sort(keys) => self.sort(keys),
            Task::SortPairs => self.sort_pairs(),
            Task::Median(values) => self.median(values),
            Task::Top(values) => self.top(values, 100),
            Task::TopOfRows => self.top_of_rows(32_768, 50),
        }?])
    }
}
