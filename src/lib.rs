//! Ordered, reproducible parallel reduction and scan on any GPU, through wgpu and WGSL.
//!
//! ```
//! use wgpu_reduce::{blocking::Gpu, op::{Exact, Max, Sum}};
//!
//! let gpu = Gpu::open()?;
//! let values = [1e8f32, 1.0, -1e8, 1.0];
//! assert_eq!(gpu.reduce(Exact(Sum), &values)?, 2.0);
//! assert_eq!(gpu.scan(Max, &[3, 1, 7])?, [3, 3, 7]);
//! # Ok::<(), wgpu_reduce::Error>(())
//! ```
//!
//! | To | Begin with |
//! |---|---|
//! | Work on data of the host | [`blocking::Gpu`], or [`Gpu`] for futures |
//! | Work on an application's own device, buffers and passes | [`Context`] |
//! | Pick an operator, or write one | [`op`] |
//! | Group by key, count, sort, or take quantiles or the top k | The same two. [`Edges`] and [`quantile`] have their choices |
//! | Map, expand, or search sorted keys | The same two |
//! | Reduce over several axes, or a strided view | [`Axis`] |
//! | Compute or check a result on the CPU | [`reference`](mod@reference) |
//! | Test a device, or tune for it | [`verify`], [`Tuning`] |
//!
//! A reduce evaluates one fixed tree, whatever the device: neighbours are joined from the left, an unpaired
//! last value is carried up, and that repeats. So operators need not commute, and floats give the same bits
//! for every tile size and chunking.
//!
//! | Feature | Gives |
//! |---|---|
//! | `wgpu-31` (default) | The module `wgpu_31`, which this page re-exports |
//! | `wgpu-30` | The same for wgpu 30, as the module `wgpu_30`. The crate `wgpu-reduce-30` has that at its root |
//! | `cpu-only` | Needed if neither is on |
//! | `backends` (default) | wgpu's default backends |
//! | `static-dxc` | On Windows, the shader compiler DXC, in place of the old and slow FXC |
//! | `dynamic` | The module `dynamic`, for types that are known only at run time |
//! | `rayon` | The threaded CPU reference |
//!
//! # Stability
//!
//! A program that follows these pages and the manual keeps working, unless users gain by a break. `CHANGELOG.md` then
//! gives the step that upgrades it. A stored [`StreamState`] or [`Tuning`] opens in every later release.
//! This page stays on wgpu 31: a later wgpu gets a feature and a module of its own. Elements are those of
//! bytemuck 1 and half 2. Hidden items, those of sealed traits among them, and the feature `unstable` carry
//! no promise.

#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations)]
#![cfg_attr(
    not(any(feature = "wgpu-30", feature = "wgpu-31")),
    allow(unused, reason = "only the CPU reference is left")
)]

// Operators are checked by the naga that wgpu brings, so that a program builds only one.
#[cfg(all(feature = "wgpu-30", not(any(feature = "wgpu-31", feature = "cpu-only"))))]
extern crate naga30 as naga;
#[cfg(not(any(feature = "wgpu-30", feature = "wgpu-31", feature = "cpu-only")))]
compile_error!("turn on the feature `wgpu-31` or `wgpu-30`, or `cpu-only` for the CPU reference alone");

mod config;
#[cfg(feature = "dynamic")]
pub mod dynamic;
mod numeric;
pub mod op;
mod plan;
pub mod quantile;
pub mod reference;
mod state;
mod suites;
mod types;
#[cfg(feature = "unstable")]
#[doc(hidden)]
pub mod unstable;
pub mod verify;
mod wgsl;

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

pub use config::options::Options;
pub use config::schedule::{Grid, Kernel, Profile, ScanAlgorithm};
pub use config::tuning::Tuning;
pub use half::{bf16, f16};
pub use reference::{Tolerance, Verdict};
pub use state::StreamState;
pub use types::edges::Edges;
pub use types::element::{Element, Item, Scalar};
pub use types::error::{Error, Result};
pub use types::host_input::HostInput;
pub use types::order::{Extreme, Order};
pub use types::results::{Binned, Groups, Ranked};
#[cfg(feature = "wgpu-31")]
pub use wgpu_31::*;

/// Has the tests compile the Rust in the README and the manual.
#[cfg(all(doctest, feature = "wgpu-31", feature = "dynamic"))]
mod manual {
    macro_rules! pages {
        ($($page:ident),*) => {$(
            #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
            mod $page {}
        )*};
    }
    pages! { accuracy, architecture, cli, dynamic, embedding, kernels }
    pages! { frames, keys, operators, performance, portability, scans, shapes }

    #[doc = include_str!("../README.md")]
    mod readme {}
}
