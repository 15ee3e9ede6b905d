//! A reduce stream with no device.

use super::reduce::block_total;
use crate::config::platform::F64;
use crate::op::{Position, Role, RustType, Twin, unless_wrapped};
use crate::state::{Ledger, Types, aligned_block};
use crate::wgsl::LinkedOp;
use crate::{Error, HostInput, Item, Result, StreamState};

/// Pairs are copied side by side, so many at a time.
const LONGEST_BLOCK: u64 = 1 << 18;

/// The twin of a GPU's [`ReduceStream`](crate::ReduceStream). It makes, merges and finishes the same states by the
/// same rules, and needs no adapter.
///
/// Every built-in serves, in any combination that has a twin. A twin of your own needs [`Twin::acc_to_words`] and
/// [`Twin::acc_from_words`].
///
/// ```
/// use wgpu_reduce::{op::Sum, reference::ReduceStream};
///
/// let mut later = ReduceStream::at(Sum, 3)?;
/// later.feed(&[8.0f32, 16.0])?;
///
/// let mut stream = ReduceStream::new(Sum)?;
/// stream.feed(&[1.0f32, 2.0, 4.0])?;
/// stream.merge(&later.state()?)?;
/// assert_eq!(stream.finish()?, 31.0);
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
pub struct ReduceStream<T, O: Twin<T>> {
    op: O,
    linked: LinkedOp,
    ledger: Ledger,
    stack: Vec<O::Acc>,
}

impl<T: Item, O: Twin<T>> ReduceStream<T, O> {
    /// As [`Gpu::reduce_stream`](crate::Gpu::reduce_stream). `op` may be a reference.
    pub fn new(op: O) -> Result<Self> {
        Self::open(op, None)
    }

    /// As [`Gpu::reduce_stream_at`](crate::Gpu::reduce_stream_at): its first element has the index `start`.
    pub fn at(op: O, start: u64) -> Result<Self> {
        Self::open(op, Some(start))
    }

    fn open(op: O, place: Option<u64>) -> Result<Self> {
        T::layouts()?;
        let role = Role::Operator { input: RustType::of::<T>(), output: RustType::of::<O::Output>() };
        let mut wgsl = op.wgsl();
        wgsl.watch_totals(u64::MAX);
        let linked = LinkedOp::new(&wgsl, &role, F64::Enabled)?;
        let stream = Self { op, ledger: Ledger::new(&linked, place), linked, stack: Vec::new() };
        stream.acc_of(&stream.words_of(&stream.op.identity())?)?;
        Ok(stream)
    }

    /// Adds the elements of `input`.
    pub fn feed(&mut self, input: impl HostInput<T>) -> Result<()> {
        let (mut done, len) = (0, input.element_count()?);
        self.ledger.check_room(len)?;
        while done < len {
            let index = self.ledger.next_index();
            let length = aligned_block(index, (len - done).min(LONGEST_BLOCK));
            let block = input.items(done as usize..(done + length) as usize);
            let joins = self.ledger.add(length);
            self.push(block_total(&self.op, &block, Position::new(index, 0)), joins);
            done += length;
        }
        Ok(())
    }

    /// All that it holds, as plain data. The stream can go on.
    pub fn state(&self) -> Result<StreamState> {
        let words = self.stack.iter().map(|acc| self.words_of(acc)).collect::<Result<Vec<_>>>()?;
        self.ledger.state(&self.linked, &Types::of::<T, O::Output>(), words.concat()).stored(&self.linked)
    }

    /// As [`ReduceStream::merge`](crate::ReduceStream::merge).
    pub fn merge(&mut self, state: &StreamState) -> Result<()> {
        let types = Types::of::<T, O::Output>();
        let state = state.adopted(&self.linked, &types)?;
        let accs = state.words.chunks(state.acc_words as usize).map(|words| self.acc_of(words));
        let mut pieces = vec![(accs.collect::<Result<Vec<_>>>()?, state)];
        if self.ledger.precedes(&pieces[0].1, 0)? {
            let own = std::mem::replace(&mut self.ledger, Ledger::new(&self.linked, None));
            pieces.push((std::mem::take(&mut self.stack), own.state(&self.linked, &types, Vec::new())));
        }
        for (accs, state) in pieces {
            accs.into_iter().zip(self.ledger.append(&state)).for_each(|(acc, joins)| self.push(acc, joins));
        }
        Ok(())
    }

    /// The result. An operator that keeps its order needs the stream's range to begin at 0.
    pub fn finish(self) -> Result<O::Output> {
        self.ledger.check_whole()?;
        let total = self.stack.into_iter().rev().reduce(|right, left| self.op.combine(left, right));
        let at = Position::default().finishing(self.ledger.count());
        unless_wrapped(|| self.op.finish(total.unwrap_or_else(|| self.op.identity()), at))
    }

    fn push(&mut self, acc: O::Acc, joins: usize) {
        let joined =
            self.stack.drain(self.stack.len() - joins..).rfold(acc, |right, left| self.op.combine(left, right));
        self.stack.push(joined);
    }

    fn words_of(&self, acc: &O::Acc) -> Result<Vec<u32>> {
        let words = self.op.acc_to_words(acc).ok_or_else(|| self.lacking("acc_to_words"))?;
        let (name, wgsl) = (&self.linked.name, 4 * u64::from(self.linked.acc_words));
        match 4 * words.len() as u64 {
            rust if rust == wgsl => Ok(words),
            rust => Err(Error::Layout { what: format!("the accumulator of `{name}`, without padding,"), rust, wgsl }),
        }
    }

    fn acc_of(&self, words: &[u32]) -> Result<O::Acc> {
        self.op.acc_from_words(words).ok_or_else(|| self.lacking("acc_from_words"))
    }

    fn lacking(&self, method: &str) -> Error {
        Error::Invalid(format!(
            "the twin of `{}` cannot convert its accumulator, as a state needs; implement `Twin::{method}`",
            self.linked.name
        ))
    }
}
