//! A typed range of a buffer.

use super::{Input, wgpu};
use crate::{Error, Result};
use std::marker::PhantomData;
use wgpu::BufferUsages as Usage;

/// That of the host layer's buffers.
pub(crate) const HOST_USAGE: Usage = Usage::STORAGE.union(Usage::UNIFORM).union(Usage::COPY_SRC).union(Usage::COPY_DST);
/// Marks one of them that ends in padding, since a buffer holds at least one whole word. Its usage is all else that a
/// buffer can tell of itself.
const PADDED_USAGE: Usage = HOST_USAGE.union(Usage::QUERY_RESOLVE);

/// The usage of a buffer of the host layer that is to hold so many bytes.
pub(crate) fn usage_for(bytes: u64) -> Usage {
    if bytes > 0 && bytes.is_multiple_of(4) { HOST_USAGE } else { PADDED_USAGE }
}

/// Evenly spaced elements in a buffer: an input, an output, a count or a length.
///
/// Offsets and strides are in bytes, and need only be multiples of 4, or of a narrower scalar's size. The
/// buffer needs the `STORAGE` usage. Nothing is checked until `bind`. A `&Buffer` converts into the whole of it.
#[derive(Debug)]
pub struct Slice<T> {
    pub(crate) raw: RawSlice,
    element: PhantomData<fn() -> T>,
}

#[derive(Clone, Debug)]
pub(crate) struct RawSlice {
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub stride: Option<u64>,
    pub len: Option<u64>,
    pub live_len: Option<Box<RawSlice>>,
    /// As offsets, it lacks the last segment's end.
    pub is_starts: bool,
}

impl RawSlice {
    /// Refuses to take padding for elements.
    pub fn check_unpadded(&self, what: &str) -> Result<()> {
        if self.len.is_some() || self.live_len.is_some() || self.buffer.usage() != PADDED_USAGE {
            return Ok(());
        }
        Err(Error::Refused(format!(
            "the {what} is a whole buffer that ends in padding; pass the `Slice` that `upload` or `allocate` gave, or \
             give yours a `len`"
        )))
    }
}

impl<T> Slice<T> {
    /// The whole buffer, densely packed.
    pub fn new(buffer: &wgpu::Buffer) -> Self {
        Self {
            raw: RawSlice {
                buffer: buffer.clone(),
                offset: 0,
                stride: None,
                len: None,
                live_len: None,
                is_starts: false,
            },
            element: PhantomData,
        }
    }

    /// Begins at this byte of the buffer.
    #[must_use]
    pub fn offset(mut self, bytes: u64) -> Self {
        self.raw.offset = bytes;
        self
    }

    /// Puts this many bytes from one element's start to the next one's.
    #[must_use]
    pub fn stride(mut self, bytes: u64) -> Self {
        self.raw.stride = Some(bytes);
        self
    }

    /// Has this many elements, rather than all that fit.
    #[must_use]
    pub fn len(mut self, elements: u64) -> Self {
        self.raw.len = Some(elements);
        self
    }

    /// Reads an input's length on the GPU each time the plan runs, from the first element of `len`. It is
    /// clamped to the length that the slice would otherwise have, and the work follows it. Of slices that go together,
    /// such as keys and values, either or both may have one, and the lesser counts.
    #[must_use]
    pub fn len_from(mut self, len: impl Into<Slice<u32>>) -> Self {
        self.raw.live_len = Some(Box::new(len.into().raw));
        self
    }

    /// An input of pairs, from two slices of one length.
    pub fn zip<U>(self, other: impl Into<Slice<U>>) -> Input<(T, U)> {
        Input::of_slices(vec![self.raw, other.into().raw])
    }

    /// The buffer that it lies in.
    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.raw.buffer
    }
}

impl Slice<u32> {
    /// As the offsets of segments, it has only their starts: one for each, and the last ends where the input does. So the
    /// count of a select or of runs can be its [`len_from`](Self::len_from).
    #[must_use]
    pub fn starts(mut self) -> Self {
        self.raw.is_starts = true;
        self
    }
}

impl<T> Clone for Slice<T> {
    fn clone(&self) -> Self {
        Self { raw: self.raw.clone(), element: PhantomData }
    }
}

impl<T> From<&Slice<T>> for Slice<T> {
    fn from(slice: &Slice<T>) -> Self {
        slice.clone()
    }
}

impl<T> From<&wgpu::Buffer> for Slice<T> {
    fn from(buffer: &wgpu::Buffer) -> Self {
        Self::new(buffer)
    }
}
