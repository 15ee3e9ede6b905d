//! What all operations share on a device: the context, slices, binding, submitting and reading back.

mod axis;
mod binder;
pub(super) mod builder;
mod context;
#[cfg(feature = "dynamic")]
pub mod dynamic;
mod errors;
mod host;
mod input;
mod pipeline;
mod plan;
mod platform;
mod readback;
mod region;
mod slice;
mod texture;

pub use axis::Axis;
pub use builder::{Builder, Operation};
pub use context::Context;
pub use host::Gpu;
pub use input::Input;
pub use plan::Plan;
pub use readback::{Readback, Snapshot};
pub use slice::Slice;
pub use texture::Texture;

pub(super) use binder::Binder;
pub(super) use builder::{Compiled, RawBuilder, operation};
pub(super) use errors::guarded;
#[cfg(not(target_family = "wasm"))]
pub(super) use host::blocking;
pub(super) use host::calls::{host_calls, stream};
pub(super) use host::feeder::Feeder;
pub(super) use input::RawInput;
pub(super) use platform::adapter_name;
pub(super) use region::Region;
pub(super) use slice::RawSlice;

use super::{MAJOR, wgpu};

/// A cache stays sound if a thread panics while holding it, since entries go in whole.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
