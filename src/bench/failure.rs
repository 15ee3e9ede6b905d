//! Why there is no figure.

use super::Task;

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
pub(super) enum Fault {
    Wrong(String),
    NotRun(crate::Error),
}

impl From<crate::Error> for Fault {
    fn from(error: crate::Error) -> Self {
        Self::NotRun(error)
    }
}

impl Fault {
    pub fn of(self, task: Task) -> Failure {
        let name = task.to_string();
        match self {
            Self::Wrong(fault) => Failure::Wrong { name, fault },
            Self::NotRun(error) => Failure::NotRun { name, error },
        }
    }
}
