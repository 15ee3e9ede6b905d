//! Sets each task up, runs it once and checks it.

use super::check::{passed, same_bits};
use super::inputs::Resident;
use super::job::Job;
use super::timer::{Timer, Work};
use super::{Failure, Fault, Inputs, Pattern, Task, ceiling, data};
use crate::op::{Compensated, Exact, Mean, Product, Stats, Sum, ToF16, Twin, Wgsl};
use crate::reference::{self, Grouping};
use crate::{Element, Grid, Kernel, Plan, Tolerance};
use std::fmt::Debug;
use std::hint::black_box;
use std::time::Duration;

/// A task whose result has been checked, ready to be timed.
pub struct Workload {
    pub(super) task: Task,
    pub(super) job: Job,
    pub(super) timer: Timer,
}

impl Workload {
    /// The bytes that one run cannot avoid reading and writing.
    pub fn bytes(&self) -> u64 {
        self.job.bytes
    }

    /// The input's length.
    pub fn elements(&self) -> u64 {
        self.job.elements
    }

    /// Runs it once, and returns the wall-clock time from recording it to its end.
    pub fn run(&self) -> Result<Duration, Failure> {
        Ok(self.timer.time(&self.job.work, 1).map_err(|error| Fault::from(error).of(self.task))?.wall)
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
    pub(super) fn contenders(&self, task: Task) -> Result<Vec<Workload>, Failure> {
        let all = self.prepare_all(task)?;
        if all.len() == 1 { Ok(all) } else { finalists(all) }
    }

    /// Every way to do `task`, each checked at every output. Only a ceiling has more than one.
    pub fn prepare_all(&self, task: Task) -> Result<Vec<Workload>, Failure> {
        let timer = Timer::new(&self.gpu).map_err(|error| Fault::from(error).of(task))?;
        let jobs = self.jobs(task, &timer).map_err(|fault| fault.of(task))?;
        Ok(jobs.into_iter().map(|job| Workload { task, job, timer: timer.clone() }).collect())
    }

    fn jobs(&self, task: Task, timer: &Timer) -> Result<Vec<Job>, Fault> {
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

    fn cpu(&self, sum: fn(&[f32]) -> f32) -> Result<Job, Fault> {
        self.check_any_grouping(|values| Ok(sum(&values.host)))?;
        let values = self.normal()?.host.clone();
        Ok(Job::new(Work::Cpu(Box::new(move || _ = black_box(sum(black_box(&values))))), self.elements, 0))
    }

    /// An error bound is wide enough to hide a lost element, so a sum whose grouping is free must also be
    /// exactly right on whole numbers.
    fn check_any_grouping(&self, sum: impl Fn(&Resident<f32>) -> crate::Result<f32>) -> Result<(), Fault> {
        let values = self.whole_numbers()?;
        same_bits(&[sum(values)? + 0.0], &[values.host.iter().map(|&value| value as i64).sum::<i64>() as f32])
    }

    fn rung(&self, kernel: Kernel, grid: Grid) -> Result<Job, Fault> {
        let (gpu, values) = (&self.gpu, self.normal()?);
        let reduce = gpu.context().reduce::<f32, _>(Sum).kernel(kernel).grid(grid).compile_lazily()?;
        let run = |values: &Resident<f32>| -> crate::Result<(Plan, f32)> {
            let output = gpu.allocate(1)?;
            let plan = reduce.bind(&values.device, &output)?;
            gpu.run(&plan)?;
            Ok((plan, gpu.read(&output)?[0]))
        };
        let (plan, got) = run(values)?;
        if kernel.keeps_tree() && grid != Grid::Atomic {
            same_bits(&[got], &[reference::reduce_threaded(Sum, &values.host)])?;
        } else {
            let grouping = if grid == Grid::Atomic { Grouping::Any } else { Grouping::Tree };
            passed(reference::check(Sum, &values.host, &got, Tolerance::Promised, grouping)?)?;
            self.check_any_grouping(|values| Ok(run(values)?.1))?;
        }
        Ok(Job::of_plan(plan, self.elements, 0))
    }

    pub(super) fn reduce<T: Element, O: Twin<T>>(
        &self,
        op: O,
        values: &Resident<T>,
        tolerance: Tolerance,
    ) -> Result<Job, Fault> {
        let (gpu, output) = (&self.gpu, self.gpu.allocate(1)?);
        let plan = gpu.context().reduce::<T, _>(&op).compile_lazily()?.bind(&values.device, &output)?;
        gpu.run(&plan)?;
        passed(reference::check(&op, &values.host, &gpu.read(&output)?[0], tolerance, Grouping::Tree)?)?;
        Ok(Job::of_plan(plan, self.elements, 0))
    }

    fn scan<T: Element, O: Twin<T, Output: Debug>>(&self, op: O, values: &Resident<T>) -> Result<Job, Fault> {
        let (gpu, output) = (&self.gpu, self.gpu.allocate(self.elements)?);
        let plan = gpu.context().scan::<T, _>(&op).compile_lazily()?.bind(&values.device, &output)?;
        gpu.run(&plan)?;
        same_bits(&gpu.read(&output)?, &reference::scan(op, &values.host))?;
        Ok(Job::of_plan(plan, self.elements, self.elements * size_of::<O::Output>() as u64 / 4))
    }

    fn select(&self) -> Result<Job, Fault> {
        let (gpu, values) = (&self.gpu, self.words()?);
        let (output, count) = (gpu.allocate(self.elements)?, gpu.allocate(1)?);
        let keep = Wgsl::new("upper half", "fn keep(x: u32) -> bool { return x >= 0x80000000u; }");
        let plan = gpu.context().select::<u32>(keep).compile_lazily()?.bind(&values.device, &output, &count)?;
        gpu.run(&plan)?;
        let expected: Vec<u32> = values.host.iter().copied().filter(|&value| value >= 1 << 31).collect();
        let kept = u64::from(gpu.read(&count)?[0]).min(self.elements);
        same_bits(&gpu.read(output.len(kept))?, &expected)?;
        Ok(Job::of_plan(plan, self.elements, kept))
    }
}
