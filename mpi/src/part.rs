//! One rank's share of the sequence, and where it is reduced.

use crate::stream::Stream;
use std::fmt::{self, Display};
use wgpu_reduce::blocking::{Gpu, ReduceStream};
use wgpu_reduce::op::{Operator, Twin};
use wgpu_reduce::{HostInput, Input, Item, Result, reference};

/// One rank's elements of type `T`, for the operator `O`. It may be empty, and each rank chooses its own kind.
///
/// Making one reduces nothing and cannot fail. Whatever is wrong with it comes back from the call, on every rank.
#[must_use = "a part does nothing until it is passed to `reduce` or `all_reduce`"]
pub struct Part<'a, T, O: Operator<T>> {
    /// 0 if it has failed.
    pub(crate) len: u64,
    /// Or why it has failed.
    pub(crate) feed: Result<Feed<'a, O, O::Output>, String>,
}

/// Given the operator and the part's first index, opens a stream and feeds it the part.
type Feed<'a, O, R> = Box<dyn FnOnce(O, u64) -> Result<Box<dyn Stream<R> + 'a>> + 'a>;

impl<'a, T: Item, O: Operator<T> + 'a> Part<'a, T, O> {
    /// Data of the host, as for [`host`](Self::host), reduced on the CPU. It needs no adapter.
    ///
    /// Every built-in operator serves. One of your own needs [`Twin::acc_to_words`] and [`Twin::acc_from_words`].
    pub fn cpu(input: impl HostInput<T> + 'a) -> Self
    where
        O: Twin<T>,
    {
        Self::new(input.element_count(), move |op, start| {
            let mut stream = reference::ReduceStream::at(op, start)?;
            stream.feed(input)?;
            Ok(stream)
        })
    }

    /// Data of the host, however long, reduced on `gpu`. `input` is a reference to a slice, array or `Vec`, or a pair
    /// of such references of one length, which are read side by side.
    pub fn host(gpu: &'a Gpu, input: impl HostInput<T> + 'a) -> Self {
        Self::on_gpu(gpu, input.element_count(), move |stream| stream.feed(input))
    }

    /// Data that already lies on `gpu`, and stays there. `input` is a [`Slice`](wgpu_reduce::Slice), or two zipped
    /// ones. Submit the work that writes it before the call.
    ///
    /// The host must know the length, so [`len_from`](wgpu_reduce::Slice::len_from) is refused.
    pub fn buffer(gpu: &'a Gpu, input: impl Into<Input<T>>) -> Self {
        let input = input.into();
        Self::on_gpu(gpu, input.element_count(), move |stream| stream.feed_buffer(input))
    }

    /// The part of a rank that has none to give, say since it could not read its share. Every rank's call then fails
    /// with `cause`. Leaving the call out instead would leave the others waiting.
    pub fn failed(cause: impl Display) -> Self {
        Self { len: 0, feed: Err(cause.to_string()) }
    }

    fn on_gpu(
        gpu: &'a Gpu,
        len: Result<u64>,
        feed: impl FnOnce(&mut ReduceStream<T, O::Output>) -> Result<()> + 'a,
    ) -> Self {
        Self::new(len, move |op, start| {
            let mut stream = gpu.reduce_stream_at(&gpu.context().reduce(op).compile_lazily()?, start)?;
            feed(&mut stream)?;
            Ok(stream)
        })
    }

    fn new<S: Stream<O::Output> + 'a>(len: Result<u64>, feed: impl FnOnce(O, u64) -> Result<S> + 'a) -> Self {
        match len {
            Ok(len) => Self { len, feed: Ok(Box::new(|op, start| Ok(Box::new(feed(op, start)?)))) },
            Err(error) => Self::failed(error),
        }
    }
}

impl<T, O: Operator<T>> fmt::Debug for Part<'_, T, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Part").field("len", &self.len).field("failure", &self.feed.as_ref().err()).finish()
    }
}
