//! What [`dynamic`](crate::dynamic) has that names this version of wgpu.

#[cfg(not(target_family = "wasm"))]
pub mod blocking;
mod context;
mod host;

pub use context::Context;
pub use host::Gpu;
