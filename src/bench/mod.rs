//! The workloads that `wgpu-reduce bench` and the criterion benches share, and the way they are timed.
//!
//! A [`Workload`] comes only from [`Inputs::prepare`], which has run it and checked its every output.

mod ceiling;
mod check;
mod data;
mod inputs;
mod measure;
mod report;
mod task;
#[cfg(test)]
mod tests;
mod timer;
mod workload;

pub use inputs::{Inputs, default_elements};
pub use measure::{Progress, measure};
pub use report::{Report, Row};
pub use task::{Ceiling, Task};
pub use timer::Clock;
pub use workload::Workload;

/// Why there is no figure.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The work ran, and its result was wrong.
    #[error("`{name}` gave a wrong result, so nothing was timed ({fault}); `wgpu-reduce verify` tests the adapter")]
    Wrong {
        /// The workload.
        name: String,
        /// Which output, and how.
        fault: String,
    },
    /// The work could not be set up or run.
    #[error("`{name}` did not run: {error}")]
    NotRun {
        /// The workload.
        name: String,
        /// The cause.
        error: crate::Error,
    },
}

/// A [`Failure`] that does not yet know its workload.
#[derive(Debug)]
enum Fault {
    Wrong(String),
    NotRun(crate::Error),
}

impl From<crate::Error> for Fault {
    fn from(error: crate::Error) -> Self {
        Self::NotRun(error)
    }
}

impl Fault {
    fn of(self, task: Task) -> Failure {
        let name = task.to_string();
        match self {
            Self::Wrong(fault) => Failure::Wrong { name, fault },
            Self::NotRun(error) => Failure::NotRun { name, error },
        }
    }
}
