//! The command line as a user runs it. Each GPU run compiles pipelines, so most cases ask for the CPU.

mod axes;
mod bench;
mod checkpoints;
mod describe;
mod device;
mod files;
mod gaps;
mod groups;
mod histogram;
mod limits;
mod numbers;
mod ops;
mod order;
mod outputs;
mod shapes;
mod support;
mod tensor_files;
mod trace;
mod tune;
mod verify;
