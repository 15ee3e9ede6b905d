//! Runs one operation over lines of values, on the GPU or the CPU, and checks the results if asked to.

mod aggregate;
mod backend;
mod bins;
mod check;
mod cpu;
mod driver;
mod gpu;
pub mod order;
mod results;
pub mod shape;
mod solver;
mod task;
mod top;

pub use aggregate::{Accuracy, Aggregate, Op, Schedule};
pub use driver::{Engine, Processor};
pub use task::{Lines, Task};
