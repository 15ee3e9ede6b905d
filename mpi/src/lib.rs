#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations)]

mod adapter;
mod collective;
mod error;
mod message;
mod part;
mod partial;
mod stream;
mod tree;

pub use adapter::open_gpu;
pub use collective::{all_reduce, reduce};
pub use error::{Error, Result};
pub use mpi;
pub use part::Part;
