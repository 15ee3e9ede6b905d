//! A model of a GPU. It runs compute shaders a subgroup at a time, and counts what they ask of memory.
//!
//! It is a wgpu backend, so whatever needs only buffers and compute passes runs on it unchanged. `compile` turns a
//! shader into a flat `program`, `run` executes that, and `backend` is the face that wgpu sees.

mod command;
mod compile;
mod counts;
mod fault;
mod model;
mod program;
mod row;
mod run;

pub use counts::{Counts, Step};
pub use fault::Fault;
pub use model::Model;
pub use row::{Row, Rows};
pub use run::{Lanes, Order};

/// The model as a device of wgpu 31.
#[path = "backend"]
pub mod wgpu_31 {
    use ::wgpu31 as wgpu;

    macro_rules! by_version {
        (30 => { $($old:tt)* } 31 => { $($new:tt)* }) => { $($new)* };
    }

    #[path = "mod.rs"]
    mod backend;
    pub use backend::open;
}

/// The model as a device of wgpu 30, which lampshade uses.
#[cfg(feature = "peers")]
#[path = "backend"]
pub mod wgpu_30 {
    use ::wgpu30 as wgpu;

    macro_rules! by_version {
        (30 => { $($old:tt)* } 31 => { $($new:tt)* }) => { $($old)* };
    }

    #[allow(clippy::duplicate_mod, reason = "one source serves each wgpu version")]
    #[path = "mod.rs"]
    mod backend;
    pub use backend::open;
}

/// The library's host layer on `model`.
pub fn gpu(model: &Model) -> wgpu_reduce::blocking::Gpu {
    let (device, queue) = wgpu_31::open(model);
    wgpu_reduce::blocking::Gpu::from_device(&device, &queue)
}
