//! The workloads that `wgpu-reduce bench` and the criterion benches share, and the way they are timed.
//!
//! A [`Workload`] comes only from [`Inputs::prepare`], which has run it and checked its every output.

mod ceiling;
mod check;
pub mod data;
mod failure;
mod inputs;
mod job;
mod keys;
mod measure;
mod order;
mod report;
mod shapes;
mod task;
#[cfg(test)]
mod tests;
mod timer;
mod workload;

pub use failure::Failure;
use failure::Fault;
pub use inputs::{Inputs, default_elements};
pub use measure::{Progress, measure};
pub use report::{Report, Row, Skipped};
pub use task::{Ceiling, Pattern, Task};
pub use timer::Clock;
pub use workload::Workload;
