//! Everything in the library that names wgpu. It is compiled once for each supported version.

mod ops;
mod runtime;
mod verify;

pub use crate::Groups as Runs;
pub use ops::*;
#[cfg(feature = "dynamic")]
pub use runtime::dynamic;
pub use runtime::{Axis, Builder, Context, Gpu, Input, Operation, Plan, Readback, Slice, Snapshot, Texture};

/// The host layer without futures. It does not exist on the web, where nothing may block.
#[cfg(not(target_family = "wasm"))]
pub mod blocking {
    pub use super::ops::bin_stream::blocking::BinStream;
    pub use super::ops::quantile_stream::blocking::QuantileStream;
    pub use super::ops::reduce_stream::blocking::ReduceStream;
    pub use super::ops::scan_stream::blocking::ScanStream;
    pub use super::runtime::blocking::Gpu;
}

use super::{MAJOR, wgpu};
