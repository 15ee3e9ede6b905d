//! Inputs that can tell their length. A rank needs it early, since it decides where the later ranks' parts begin.

use wgpu_reduce::{Element, Error, HostInput, Input, Item, Result, Slice};

/// Every [`HostInput`].
pub trait OnHost<T: Item>: HostInput<T> {
    fn length(&self) -> Result<u64>;

    /// Passes all elements to `feed`, in order.
    fn portions(&self, feed: impl FnMut(&[T]) -> Result<()>) -> Result<()>;
}

impl<T: Element, S: AsRef<[T]> + ?Sized> OnHost<T> for &S {
    fn length(&self) -> Result<u64> {
        Ok(S::as_ref(self).len() as u64)
    }

    fn portions(&self, mut feed: impl FnMut(&[T]) -> Result<()>) -> Result<()> {
        feed(S::as_ref(self))
    }
}

impl<A: Element, B: Element, S: AsRef<[A]> + ?Sized, Z: AsRef<[B]> + ?Sized> OnHost<(A, B)> for (&S, &Z) {
    fn length(&self) -> Result<u64> {
        common(self.0.as_ref().len() as u64, self.1.as_ref().len() as u64)
    }

    fn portions(&self, mut feed: impl FnMut(&[(A, B)]) -> Result<()>) -> Result<()> {
        // The CPU takes pairs side by side, and a copy of this many stays in its cache.
        const PAIRS: usize = 4096;
        let mut portions = self.0.as_ref().chunks(PAIRS).zip(self.1.as_ref().chunks(PAIRS));
        portions.try_for_each(|(a, b)| feed(&a.iter().copied().zip(b.iter().copied()).collect::<Vec<_>>()))
    }
}

/// A slice of a buffer, or two.
pub trait InBuffer<T> {
    fn with_length(self) -> Result<(Input<T>, u64)>;
}

impl<T: Element> InBuffer<T> for &Slice<T> {
    fn with_length(self) -> Result<(Input<T>, u64)> {
        Ok((self.into(), self.element_count()?))
    }
}

impl<A: Element, B: Element> InBuffer<(A, B)> for (&Slice<A>, &Slice<B>) {
    fn with_length(self) -> Result<(Input<(A, B)>, u64)> {
        Ok((self.0.clone().zip(self.1), common(self.0.element_count()?, self.1.element_count()?)?))
    }
}

fn common(a: u64, b: u64) -> Result<u64> {
    if a == b {
        return Ok(a);
    }
    Err(Error::Range(format!("the zipped slices have {a} and {b} elements; give them one length")))
}
