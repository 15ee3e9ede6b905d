//! The model behind wgpu's interfaces. It has buffers, compute passes and indirect dispatches, and no more.

/// Methods that wgpu demands of every backend, and that nothing which runs on the model calls.
macro_rules! absent {
    ($($(#[$unsafe:ident])? $name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {$(
        $($unsafe)? fn $name(&self, $(_: $argument),*) $(-> $result)? {
            panic!(concat!("the model has no `", stringify!($name), "`"))
        }
    )*};
}

mod buffer;
mod device;
mod encoder;
mod objects;
mod queue;

use super::wgpu;
use crate::Model;

/// A device and its queue.
pub fn open(model: &Model) -> (wgpu::Device, wgpu::Queue) {
    (wgpu::Device::from_custom(device::Device(model.clone())), wgpu::Queue::from_custom(queue::Queue(model.clone())))
}
