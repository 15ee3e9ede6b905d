//! A reduce over chunks that arrive one at a time. The totals of the finished blocks wait in a stack at
//! the start of the scratch buffer.

use super::{Destination, Reducer, joined};
use crate::plan::core::{Planner, Source, View};
use crate::state::Ledger;
use crate::wgsl::NONE;
use crate::{Error, Result, StreamState};

/// A range of `u64` indices is covered by at most 126 aligned blocks. One more is being added.
const DEPTH: usize = 128;

#[derive(Clone, Debug)]
pub(crate) struct Blocks {
    pub ledger: Ledger,
    acc_words: u32,
    most_depth: usize,
}

impl Blocks {
    /// As [`Ledger::new`].
    pub fn new(reducer: &Reducer, place: Option<u64>) -> Self {
        let op = &reducer.linked.op;
        let most_depth = if op.is_order_free() { 2 } else { DEPTH };
        Self { ledger: Ledger::new(op, place), acc_words: op.acc_words, most_depth }
    }

    /// The first word of the place to which a merged state's accumulators are uploaded.
    pub fn incoming_word(&self) -> u32 {
        self.word(self.most_depth)
    }

    /// The scratch words that must last from one plan to the next.
    pub fn kept_words(&self) -> u64 {
        2 * u64::from(self.incoming_word())
    }

    pub fn stack_words(&self) -> u32 {
        self.word(self.ledger.depth())
    }

    fn word(&self, depth: usize) -> u32 {
        depth as u32 * self.acc_words
    }

    /// Reduces the next chunk, whose length is a `next_length` unless it is the last.
    pub fn push(&mut self, planner: &mut Planner, reducer: &Reducer, source: &Source) -> Result<()> {
        let (source, top) = (Source { index: self.ledger.next_index(), ..source.clone() }, self.ledger.depth());
        reducer.plan(planner, &source, Destination::Scratch(self.word(top)))?;
        let joins = self.ledger.add(source.len.capacity);
        self.join_down(planner, reducer, top, joins)
    }

    /// Reduces any number of next elements.
    pub fn push_all(&mut self, planner: &mut Planner, reducer: &Reducer, source: &Source) -> Result<()> {
        if source.len.is_live() {
            return Err(Error::Invalid("a stream must know how many elements it is fed; remove the `len_from`".into()));
        }
        self.ledger.check_room(source.len.capacity)?;
        let mut done = 0;
        while done < source.len.capacity {
            let length = self.ledger.next_length(source.len.capacity - done);
            self.push(planner, reducer, &source.part(done, length))?;
            done += length;
        }
        Ok(())
    }

    /// Joins the block at `top` to those below it, one after another.
    fn join_down(&self, planner: &mut Planner, reducer: &Reducer, top: usize, joins: usize) -> Result<()> {
        (top - joins..top).rev().try_for_each(|depth| {
            let pair = [self.word(depth), self.word(depth + 1)];
            planner.push(joined(planner, &reducer.join, pair, Destination::Scratch(pair[0])))
        })
    }

    /// Appends a state whose words lie at `incoming_word`.
    pub fn append(&mut self, planner: &mut Planner, reducer: &Reducer, state: &StreamState) -> Result<()> {
        let mut top = self.ledger.depth();
        for (index, joins) in self.ledger.append(state).into_iter().enumerate() {
            let uploaded = self.incoming_word() + self.word(index);
            planner.push(joined(planner, &reducer.join, [uploaded, NONE], Destination::Scratch(self.word(top))))?;
            self.join_down(planner, reducer, top, joins)?;
            top = top + 1 - joins;
        }
        Ok(())
    }

    /// Reduces the last chunk, and finishes everything into `output`.
    pub fn finish(mut self, planner: &mut Planner, reducer: &Reducer, last: &Source, output: View) -> Result<()> {
        self.ledger.check_whole()?;
        let destination = Destination::Output { view: output, held: (self.ledger.count() + last.len.capacity).into() };
        if self.ledger.count() == 0 {
            return reducer.plan(planner, &Source { index: self.ledger.next_index(), ..last.clone() }, destination);
        }
        if last.len.capacity > 0 {
            self.push(planner, reducer, last)?;
        }
        let top = self.ledger.depth() - 1;
        self.join_down(planner, reducer, top, top)?;
        planner.push(joined(planner, &reducer.join, [0, NONE], destination))
    }
}
