//! The workloads that `wgpu-reduce bench`, the criterion benches and the model of a GPU share, and how they are timed.
//! The interface may change in any release.
//!
//! A [`Workload`] comes only from [`Inputs::prepare`], which has run it and checked its every output.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod bins;
mod ceiling;
pub mod data;
mod failure;
mod inputs;
mod lines;
mod map;
mod measure;
mod order;
mod reduce;
mod report;
mod scan;
mod task;
#[cfg(test)]
mod tests;
mod timer;
mod work;
mod workload;

pub use ceiling::Ceiling;
pub use failure::Failure;
pub use inputs::{Inputs, Pattern, default_elements};
pub use measure::{Progress, measure};
pub use report::{Report, Row, Skipped};
pub use task::Task;
pub use timer::Clock;
pub use workload::Workload;
