//! The command line as a user runs it. Each GPU run compiles pipelines, so most cases ask for the CPU.

mod axes;
mod bench;
mod device;
mod files;
mod groups;
mod histogram;
mod ops;
mod order;
mod outputs;
mod shapes;
mod support;
mod trace;
mod tune;
mod verify;
