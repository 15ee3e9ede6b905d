//! Test switches and benchmark workloads. Nothing here is promised to stay.

mod shipped;

pub use crate::config::options::Switches;
pub use shipped::{ShippedShader, shipped_shaders};

/// The benchmark's workloads, and the way they are timed.
#[cfg(all(feature = "wgpu-31", not(target_family = "wasm")))]
pub mod bench {
    pub use crate::bench::*;
}
