//! A reduce over host data that arrives in portions.

use super::reduce::Reduce;
use super::runtime::{Compiled, Feeder, Gpu, Input, RawInput, Region, Slice, host_calls, stream};
#[cfg(feature = "dynamic")]
use crate::dynamic::Untyped;
use crate::plan::{Blocks, Reducer};
use crate::types::{Bytes, Layout};
use crate::{HostInput, Item, Result, StreamState};
use bytemuck::Pod;
use std::marker::PhantomData;

stream! {
    /// A reduce that is fed host data in portions of any size, in constant memory. Its result has the same bits
    /// however the input was cut.
    ///
    /// After a call that the device failed or whose future was dropped, it refuses all others, since it may have
    /// lost elements.
    ///
    /// ```
    /// use wgpu_reduce::{StreamState, blocking::Gpu, op::Sum};
    ///
    /// let gpu = Gpu::open()?;
    /// let sum = gpu.context().reduce::<f32, _>(Sum).compile_lazily()?;
    /// // Another process, or another GPU, takes the elements from index 3 on.
    /// let mut later = gpu.reduce_stream_at(&sum, 3)?;
    /// later.feed(&[8.0, 16.0])?;
    /// let message = later.state()?.to_bytes();
    ///
    /// let mut stream = gpu.reduce_stream(&sum)?;
    /// stream.feed(&[1.0, 2.0, 4.0])?;
    /// stream.merge(&StreamState::from_bytes(&message)?)?;
    /// assert_eq!(stream.finish()?, 31.0);
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    ReduceStream<T, O>: RawStream
}

host_calls! { Gpu;
    /// Opens a [`ReduceStream`] of `reduce`, whose indices begin at 0. If the operator is both commutative and exact, and
    /// does not read an index, it claims no place in a larger input, and any number of such streams' states merge.
    pub fn reduce_stream[T, O](&self, reduce: &Reduce<T, O>) -> Result<ReduceStream<T, O>> {
        Ok(ReduceStream { raw: RawStream::new(self, &reduce.compiled, None)?, types: PhantomData })
    }

    /// Opens a [`ReduceStream`] whose first element has the index `start`, for one part of an input. Its
    /// states record their indices, and merge with no other that holds any of the same.
    pub fn reduce_stream_at[T, O](&self, reduce: &Reduce<T, O>, start: u64) -> Result<ReduceStream<T, O>> {
        Ok(ReduceStream { raw: RawStream::new(self, &reduce.compiled, Some(start))?, types: PhantomData })
    }
}

host_calls! { impl[T: Item, O] ReduceStream<T, O>;
    /// Adds the elements of `input`. It returns while the device is still at work on them.
    pub async fn feed[](&mut self, input: impl HostInput<T>) -> Result<()> {
        self.raw.feed(&mut self.raw.feeder.ranges(input.erased()?)?).await
    }

    /// Adds elements that already lie on this device, as submitted work leaves them. Their length cannot come from the
    /// GPU. A refused slice leaves the stream as it was.
    pub async fn feed_buffer[](&mut self, input: impl Into<Input<T>>) -> Result<()> {
        self.raw.feed_buffer(&input.into().raw).await
    }

    /// All that it has been fed, as plain data. The stream can go on.
    pub async fn state[](&mut self) -> Result<StreamState> {
        self.raw.state().await?.stored(&self.raw.feeder.compiled.program.linked.op)
    }

    /// Takes in another stream's state. That must end where this stream begins or begin where it ends,
    /// unless this one is empty or the operator is both commutative and exact. Feeding goes on from the
    /// merged range's end.
    ///
    /// A state of another operator or other types is refused, and so is one with indices that this stream
    /// already holds. A refused state leaves the stream as it was.
    pub async fn merge[](&mut self, state: &StreamState) -> Result<()> {
        self.raw.merge(state).await
    }
}

host_calls! { impl[T: Item, O: Pod] ReduceStream<T, O>;
    /// The result. An operator that keeps its order needs the stream's range to begin at 0.
    pub async fn finish[](self) -> Result<O> {
        Ok(self.raw.finish(&mut []).await?[0])
    }
}

#[cfg(feature = "dynamic")]
host_calls! { impl[] ReduceStream<Untyped, Untyped>;
    /// As [`finish`](Self::finish), for a result whose type is known only at run time.
    pub async fn finish_bytes[](self) -> Result<Vec<u8>> {
        self.raw.finish(&mut []).await
    }
}

impl<T: Item, O> ReduceStream<T, O> {
    /// As feeding `last` and then finishing, without the copy. `R` is the result's type, or bytes.
    pub(super) async fn finish_with<R: Pod>(self, last: Bytes<'_>) -> Result<Vec<R>> {
        let mut last = self.raw.feeder.ranges(last)?;
        self.raw.finish(&mut last).await
    }
}

struct RawStream {
    feeder: Feeder<Reducer>,
    blocks: Blocks,
}

impl RawStream {
    fn new(gpu: &Gpu, compiled: &Compiled<Reducer>, place: Option<u64>) -> Result<Self> {
        let compiled = &compiled.for_stream()?;
        let blocks = Blocks::new(&compiled.program, place);
        Ok(Self { feeder: Feeder::new(gpu, compiled, blocks.kept_words(), 0)?, blocks })
    }

    /// Reduces the next `length` elements, if there are that many.
    async fn push(&mut self, fresh: &mut [&[u8]], length: u64) -> Result<bool> {
        let Some(input) = self.feeder.take(fresh, length)? else { return Ok(false) };
        let plan = self.feeder.plan(Some(&input), |binder, reducer, source| {
            source.iter().try_for_each(|source| self.blocks.push(&mut binder.planner, reducer, source))
        })?;
        self.feeder.submitter.enqueue(&plan).await.map(|()| true)
    }

    async fn feed(&mut self, fresh: &mut [&[u8]]) -> Result<()> {
        self.blocks.ledger.check_room(self.feeder.pending() + self.feeder.elements_in(fresh))?;
        self.feeder.begin()?;
        while self.push(fresh, self.blocks.ledger.next_length(self.feeder.chunk)).await? {}
        self.feeder.end();
        Ok(())
    }

    async fn feed_buffer(&mut self, input: &RawInput) -> Result<()> {
        self.feeder.begin()?;
        self.flush().await?;
        let mut blocks = self.blocks.clone();
        let plan = self.feeder.plan(Some(input), |binder, reducer, source| {
            source.iter().try_for_each(|source| blocks.push_all(&mut binder.planner, reducer, source))
        });
        if let Ok(plan) = &plan {
            self.feeder.submitter.enqueue(plan).await?;
            self.blocks = blocks;
        }
        self.feeder.end();
        plan.map(drop)
    }

    async fn flush(&mut self) -> Result<()> {
        while self.feeder.pending() > 0 {
            self.push(&mut [], self.blocks.ledger.next_length(self.feeder.pending())).await?;
        }
        Ok(())
    }

    async fn state(&mut self) -> Result<StreamState> {
        self.feeder.begin()?;
        self.flush().await?;
        let stack = Slice::<u32>::new(&self.feeder.scratch).len(self.blocks.stack_words().into());
        let words = self.feeder.submitter.collect(None, Some(&Region::new(&stack.raw, Layout::WORD)?)).await?;
        self.feeder.end();
        Ok(self.blocks.ledger.state(&self.feeder.compiled.program.linked.op, &self.feeder.compiled.spec.types, words))
    }

    async fn merge(&mut self, state: &StreamState) -> Result<()> {
        let reducer = self.feeder.compiled.program.clone();
        let state = &state.adopted(&reducer.linked.op, &self.feeder.compiled.spec.types)?;
        let precedes = self.blocks.ledger.precedes(state, self.feeder.pending())?;
        let own = if precedes { Some(self.state().await?) } else { None };
        self.feeder.begin()?;
        self.flush().await?;
        if precedes {
            self.blocks = Blocks::new(&reducer, None);
        }
        for state in [state].into_iter().chain(&own) {
            let incoming = u64::from(self.blocks.incoming_word()) * 4;
            self.feeder.write(&self.feeder.scratch, incoming, bytemuck::cast_slice(&state.words))?;
            let plan =
                self.feeder.plan(None, |binder, reducer, _| self.blocks.append(&mut binder.planner, reducer, state))?;
            self.feeder.submitter.enqueue(&plan).await?;
        }
        self.feeder.end();
        Ok(())
    }

    async fn finish<R: Pod>(mut self, last: &mut [&[u8]]) -> Result<Vec<R>> {
        self.feeder.begin()?;
        while !last.is_empty() && self.feeder.elements_in(last) > self.feeder.chunk {
            self.push(last, self.blocks.ledger.next_length(self.feeder.chunk)).await?;
        }
        let input = self.feeder.take_rest(last)?;
        let output = self.feeder.submitter.gpu.output::<R>(self.feeder.compiled.output, 1)?;
        let plan = self.feeder.plan(Some(&input), |binder, reducer, source| {
            let view = binder.single("output", &output.slice.raw, output.layout)?;
            source.map_or(Ok(()), |source| self.blocks.finish(&mut binder.planner, reducer, &source, view))
        })?;
        self.feeder.submitter.collect(Some(&plan), Some(&output.region()?)).await
    }
}
