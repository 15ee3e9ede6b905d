//! An operator that is WGSL alone.

use super::{Operator, Wgsl};
use crate::Element;
use std::marker::PhantomData;

/// An operator that is WGSL alone, with the result `O`. To check results on the CPU too, give a type of your
/// own [`Operator`] and [`Twin`](super::Twin).
///
/// ```
/// use wgpu_reduce::{blocking::Gpu, op::{Custom, Wgsl}};
///
/// let latest = Custom::<u32>::new(Wgsl::new("latest-non-zero", "
///     fn identity() -> u32 { return 0u; }
///     fn combine(left: u32, right: u32) -> u32 { return select(left, right, right != 0u); }"));
/// assert_eq!(Gpu::open()?.reduce(latest, &[4u32, 0, 7, 0])?, 7);
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Custom<O> {
    wgsl: Wgsl,
    result: PhantomData<fn() -> O>,
}

impl<O> Custom<O> {
    /// `wgsl` defines the functions that [`Wgsl`] lists.
    pub fn new(wgsl: Wgsl) -> Self {
        Self { wgsl, result: PhantomData }
    }
}

impl<T, O: Element + bytemuck::Pod> Operator<T> for Custom<O> {
    type Output = O;

    fn wgsl(&self) -> Wgsl {
        self.wgsl.clone()
    }
}
