//! The host's data as an operation's input.

use crate::{Element, Error, Item, Result};
use std::borrow::Cow;

/// Elements in the host's memory: a reference to a slice, array or `Vec`, or a pair of such references of one
/// length, which are read side by side.
///
/// ```
/// use wgpu_reduce::{blocking::Gpu, op::{Dot, Sum}};
///
/// let (gpu, a, b) = (Gpu::open()?, vec![1.0f32, 2.0], [3.0f32, 4.0]);
/// assert_eq!(gpu.reduce(Sum, &a)?, 3.0);
/// assert_eq!(gpu.reduce(Dot, (&a, &b))?, 11.0);
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
pub trait HostInput<T: Item>: sealed::HostInput<T> {}

impl<T: Element, S: AsRef<[T]> + ?Sized> HostInput<T> for &S {}
impl<A: Element, B: Element, S: AsRef<[A]> + ?Sized, Z: AsRef<[B]> + ?Sized> HostInput<(A, B)> for (&S, &Z) {}

pub(crate) mod sealed {
    use super::*;
    use bytemuck::cast_slice;

    /// A host input with its types erased.
    #[derive(Debug)]
    pub struct Bytes<'a> {
        /// One for each slice.
        pub(crate) ranges: Vec<&'a [u8]>,
        /// In elements.
        pub(crate) len: u64,
    }

    pub trait HostInput<T: Clone> {
        #[doc(hidden)]
        fn erased(&self) -> Result<Bytes<'_>>;

        /// As the CPU reference takes them.
        #[doc(hidden)]
        fn items(&self) -> Cow<'_, [T]>;
    }

    impl<T: Element, S: AsRef<[T]> + ?Sized> HostInput<T> for &S {
        fn erased(&self) -> Result<Bytes<'_>> {
            let values = S::as_ref(self);
            Ok(Bytes { ranges: vec![cast_slice(values)], len: values.len() as u64 })
        }

        fn items(&self) -> Cow<'_, [T]> {
            S::as_ref(self).into()
        }
    }

    impl<A: Element, B: Element, S: AsRef<[A]> + ?Sized, Z: AsRef<[B]> + ?Sized> HostInput<(A, B)> for (&S, &Z) {
        fn erased(&self) -> Result<Bytes<'_>> {
            let (a, b) = (self.0.as_ref(), self.1.as_ref());
            if a.len() != b.len() {
                let (a, b) = (a.len(), b.len());
                return Err(Error::Range(format!("the zipped slices have {a} and {b} elements; give them one length")));
            }
            Ok(Bytes { ranges: vec![cast_slice(a), cast_slice(b)], len: a.len() as u64 })
        }

        fn items(&self) -> Cow<'_, [(A, B)]> {
            self.0.as_ref().iter().copied().zip(self.1.as_ref().iter().copied()).collect()
        }
    }
}
