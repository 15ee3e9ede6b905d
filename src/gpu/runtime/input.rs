//! Whatever an operation can read its elements from.

use super::slice::RawSlice;
use super::{Slice, Texture, wgpu};
use crate::plan::BufferId;
use crate::{Error, Item, Result};
use std::marker::PhantomData;

/// The elements that an operation reads: a [`Slice`] or a whole `&Buffer`, two [zipped](Slice::zip) slices, or a
/// [`Texture`]. Those convert into it, so it seldom needs naming.
#[derive(Clone, Debug)]
pub struct Input<T> {
    pub(crate) raw: RawInput,
    item: PhantomData<fn() -> T>,
}

#[derive(Clone, Debug)]
pub(crate) enum RawInput {
    Slices(Vec<RawSlice>),
    Texture(Texture),
}

impl<T> Input<T> {
    pub(crate) fn of_slices(slices: Vec<RawSlice>) -> Self {
        Self { raw: RawInput::Slices(slices), item: PhantomData }
    }

    #[cfg(feature = "dynamic")]
    pub(crate) fn cast<U>(self) -> Input<U> {
        Input { raw: self.raw, item: PhantomData }
    }
}

impl<T: Item> Input<T> {
    /// How many elements a slice has, or the first of two; with [`len_from`](Slice::len_from), the most. It fails for
    /// a texture, and where `bind` would find the slice misaligned or past its buffer's end.
    pub fn element_count(&self) -> Result<u64> {
        let RawInput::Slices(slices) = &self.raw else {
            return Err(Error::Invalid("only the elements of a buffer are counted; pass a slice".into()));
        };
        Ok(slices[0].view("input", BufferId::Given(0), T::layouts()?[0])?.len)
    }
}

impl<T> From<Slice<T>> for Input<T> {
    fn from(slice: Slice<T>) -> Self {
        Self::of_slices(vec![slice.raw])
    }
}

impl<T> From<&Slice<T>> for Input<T> {
    fn from(slice: &Slice<T>) -> Self {
        slice.clone().into()
    }
}

impl<T> From<&wgpu::Buffer> for Input<T> {
    fn from(buffer: &wgpu::Buffer) -> Self {
        Slice::new(buffer).into()
    }
}

impl<T> From<&Input<T>> for Input<T> {
    fn from(input: &Input<T>) -> Self {
        Self { raw: input.raw.clone(), item: PhantomData }
    }
}

impl<T> From<&Texture> for Input<T> {
    fn from(texture: &Texture) -> Self {
        texture.clone().into()
    }
}

impl<T> From<Texture> for Input<T> {
    fn from(texture: Texture) -> Self {
        Self { raw: RawInput::Texture(texture), item: PhantomData }
    }
}
