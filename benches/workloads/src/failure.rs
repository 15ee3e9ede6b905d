//! Errors, and the comparisons that turn a wrong output into one.

use bytemuck::{Pod, bytes_of};
use std::fmt::Debug;
use wgpu_reduce::Verdict;

/// Why a workload could not be timed.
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
        error: wgpu_reduce::Error,
    },
}

/// A [`Failure`] without the workload's name, which [`Fault::of`] adds.
#[derive(Debug)]
pub(crate) enum Fault {
    Wrong(String),
    NotRun(wgpu_reduce::Error),
}

impl From<wgpu_reduce::Error> for Fault {
    fn from(error: wgpu_reduce::Error) -> Self {
        Self::NotRun(error)
    }
}

impl Fault {
    pub fn of(self, task: impl ToString) -> Failure {
        let name = task.to_string();
        match self {
            Self::Wrong(fault) => Failure::Wrong { name, fault },
            Self::NotRun(error) => Failure::NotRun { name, error },
        }
    }
}

pub(super) fn same_bits<T: Pod + Debug>(got: &[T], expected: &[T]) -> Result<(), Fault> {
    if got.len() != expected.len() {
        return Err(Fault::Wrong(format!("there are {} outputs, not {}", got.len(), expected.len())));
    }
    match got.iter().zip(expected).position(|(got, expected)| bytes_of(got) != bytes_of(expected)) {
        Some(i) => Err(Fault::Wrong(format!("output {i} is {:?}, not {:?}", got[i], expected[i]))),
        None => Ok(()),
    }
}

pub(super) fn passed(verdict: Verdict) -> Result<(), Fault> {
    if verdict.passed() { Ok(()) } else { Err(Fault::Wrong(verdict.to_string())) }
}
