//! The state of one modelled GPU.

use crate::command::Command;
use crate::fault::Result;
use crate::run::{Lanes, Order, lock};
use crate::{Fault, Step};
use std::sync::{Arc, Mutex};

/// A GPU that runs each submission at once, on the caller's thread. Clones are the same GPU.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) lanes: Lanes,
    pub(crate) order: Order,
    state: Arc<Mutex<State>>,
}

#[derive(Debug, Default)]
struct State {
    /// Present while something is being counted.
    steps: Option<Vec<Step>>,
    /// The first fault that has not been reported yet.
    fault: Option<Fault>,
}

impl Model {
    pub fn new(lanes: Lanes, order: Order) -> Self {
        Self { lanes, order, state: Arc::default() }
    }

    /// Runs `work`, and returns its result and the counts of every command that it submitted. A fault that no error
    /// scope of `work` caught is an error.
    pub fn count<R>(&self, work: impl FnOnce() -> R) -> Result<(R, Vec<Step>)> {
        lock(&self.state).steps = Some(Vec::new());
        let result = work();
        let steps = lock(&self.state).steps.take().unwrap_or_default();
        self.take_fault().map_or(Ok((result, steps)), Err)
    }

    /// Runs `commands` up to the first that fails.
    pub(crate) fn submit(&self, commands: &[Command]) {
        for command in commands {
            let Some(step) = self.noting_faults(command.run(self.lanes, self.order)) else { return };
            lock(&self.state).steps.iter_mut().for_each(|steps| steps.push(step.clone()));
        }
    }

    pub(crate) fn noting_faults<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|fault| _ = lock(&self.state).fault.get_or_insert(fault)).ok()
    }

    pub(crate) fn take_fault(&self) -> Option<Fault> {
        lock(&self.state).fault.take()
    }
}
