//! Ordered, reproducible parallel reduction and scan on any GPU, through wgpu and WGSL.

#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![cfg_attr(
    not(any(feature = "wgpu-30", feature = "wgpu-31")),
    allow(unused, reason = "only the CPU reference is left")
)]

mod algorithm;
#[cfg(all(feature = "unstable", feature = "wgpu-31", not(target_family = "wasm")))]
mod bench;
mod element;
mod error;
mod numeric;
pub mod op;
pub mod reference;
mod schedule;
mod shader;
mod shipped;
pub mod verify;

/// Everything that names a wgpu type, for wgpu 31. The crate root re-exports it.
#[cfg(feature = "wgpu-31")]
#[path = "gpu"]
pub mod wgpu_31 {
    pub use ::wgpu31 as wgpu;
    const MAJOR: u32 = 31;

    macro_rules! texture_descriptor {
        ($($fields:tt)*) => { wgpu::TextureDescriptor { texture_binding_view_dimension: None, $($fields)* } };
    }

    #[path = "mod.rs"]
    mod api;
    pub use api::*;
}

/// Everything that names a wgpu type, for wgpu 30.
#[cfg(feature = "wgpu-30")]
#[path = "gpu"]
pub mod wgpu_30 {
    pub use ::wgpu30 as wgpu;
    const MAJOR: u32 = 30;

    macro_rules! texture_descriptor {
        ($($fields:tt)*) => { wgpu::TextureDescriptor { $($fields)* } };
    }

    #[allow(clippy::duplicate_mod, reason = "one source serves each wgpu version")]
    #[path = "mod.rs"]
    mod api;
    pub use api::*;
}

/// Test switches and benchmark workloads. Nothing here is promised to stay.
#[cfg(feature = "unstable")]
#[doc(hidden)]
pub mod unstable {
    pub use crate::schedule::Switches;

    /// The benchmark's workloads, and the way they are timed.
    #[cfg(all(feature = "wgpu-31", not(target_family = "wasm")))]
    pub mod bench {
        pub use crate::bench::*;
    }
}

pub use algorithm::state::State;
pub use element::{Element, Item, Scalar};
pub use error::{Error, Result};
pub use half::{bf16, f16};
pub use reference::{Tolerance, Verdict};
pub use schedule::{Algorithm, Grid, Kernel, Options, Profile};
pub use shipped::{ShippedShader, shipped_shaders};
#[cfg(feature = "wgpu-31")]
pub use wgpu_31::*;
