//! Checked tasks, ready to be timed, and the choice among the kernels of a ceiling.

use crate::failure::{Failure, Fault};
use crate::inputs::Inputs;
use crate::task::Task;
use crate::timer::Timer;
use crate::work::Checked;
use std::time::Duration;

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
        let all = task.check(self, &timer).map_err(|fault| fault.of(task))?;
        Ok(all.into_iter().map(|checked| Workload { task, checked, timer: timer.clone() }).collect())
    }
}
