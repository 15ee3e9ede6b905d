//! The host's data as an operation's input.

use crate::{Element, Error, Item, Result};
use std::borrow::Cow;
use std::ops::Range;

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
pub trait HostInput<T: Item>: sealed::HostInput<T> {
    /// How many elements it has. It fails for a pair of two lengths.
    fn element_count(&self) -> Result<u64> {
        self.erased()?.len()
    }
}

impl<T: Element, S: AsRef<[T]> + ?Sized> HostInput<T> for &S {}
impl<A: Element, B: Element, S: AsRef<[A]> + ?Sized, Z: AsRef<[B]> + ?Sized> HostInput<(A, B)> for (&S, &Z) {}

pub(crate) mod sealed {
    use super::*;
    use crate::types::element::{Layout, sealed::Item as _};
    use bytemuck::cast_slice;

    /// A host input with its types erased.
    #[derive(Debug)]
    pub struct Bytes<'a> {
        /// One for each slice.
        pub(crate) ranges: Vec<&'a [u8]>,
        pub(crate) layouts: Vec<Layout>,
    }

    impl Bytes<'_> {
        pub(crate) fn len_of(&self, range: usize) -> u64 {
            self.ranges[range].len() as u64 / u64::from(self.layouts[range].size)
        }

        /// The elements of each slice, if they agree.
        pub(crate) fn len(&self) -> Result<u64> {
            let (a, b) = (self.len_of(0), self.len_of(self.ranges.len() - 1));
            if a == b {
                return Ok(a);
            }
            Err(Error::Range(format!("the zipped slices have {a} and {b} elements; give them one length")))
        }
    }

    pub trait HostInput<T: Clone> {
        #[doc(hidden)]
        fn erased(&self) -> Result<Bytes<'_>>;

        /// The same, if it suits an operator that reads so many ranges. For typed input the compiler has seen to that.
        #[doc(hidden)]
        fn erased_as(&self, _ranges: usize) -> Result<Bytes<'_>> {
            self.erased()
        }

        /// Some of them, as the CPU reference takes them.
        #[doc(hidden)]
        fn items(&self, range: Range<usize>) -> Cow<'_, [T]>;
    }

    impl<T: Element, S: AsRef<[T]> + ?Sized> HostInput<T> for &S {
        fn erased(&self) -> Result<Bytes<'_>> {
            Ok(Bytes { ranges: vec![cast_slice(S::as_ref(self))], layouts: T::layouts()? })
        }

        fn items(&self, range: Range<usize>) -> Cow<'_, [T]> {
            S::as_ref(self)[range].into()
        }
    }

    impl<A: Element, B: Element, S: AsRef<[A]> + ?Sized, Z: AsRef<[B]> + ?Sized> HostInput<(A, B)> for (&S, &Z) {
        fn erased(&self) -> Result<Bytes<'_>> {
            let ranges = vec![cast_slice(self.0.as_ref()), cast_slice(self.1.as_ref())];
            Ok(Bytes { ranges, layouts: <(A, B)>::layouts()? })
        }

        fn items(&self, range: Range<usize>) -> Cow<'_, [(A, B)]> {
            self.0.as_ref()[range.clone()].iter().copied().zip(self.1.as_ref()[range].iter().copied()).collect()
        }
    }
}
