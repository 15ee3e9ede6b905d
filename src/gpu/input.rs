//! Whatever an operation can read its elements from.

use super::slice::RawSlice;
use super::{Slice, Texture};
use std::marker::PhantomData;

/// The elements that an operation reads: a [`Slice`], two [zipped](Slice::zip) ones, or a [`Texture`].
/// Those convert into it, so it seldom needs naming.
#[derive(Clone, Debug)]
pub struct Input<T> {
    pub(super) raw: RawInput,
    item: PhantomData<fn() -> T>,
}

#[derive(Clone, Debug)]
pub(super) enum RawInput {
    Slices(Vec<RawSlice>),
    Texture(Texture),
}

impl<T> Input<T> {
    pub(super) fn of_slices(slices: Vec<RawSlice>) -> Self {
        Self { raw: RawInput::Slices(slices), item: PhantomData }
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
