//! A reduce over chunks that arrive one at a time. The totals of the finished blocks wait in a stack at
//! the start of the scratch buffer.

use super::reduce::{Destination, Reducer, joined};
use super::state::{Places, StreamState, Types, aligned_block};
use super::{Planner, Source, View};
use crate::shader::NONE;
use crate::{Error, Result};
use std::ops::Range;

/// A range of `u64` indices is covered by at most 126 aligned blocks. One more is being added.
const DEPTH: u32 = 128;

#[derive(Clone, Debug)]
pub(crate) struct Blocks {
    range: Range<u64>,
    count: u64,
    lengths: Vec<u64>,
    acc_words: u32,
    is_order_free: bool,
    /// Whether the elements that it is fed go into `places`.
    claims_places: bool,
    /// What an order-free operator is known to hold. Any other holds its whole range.
    places: Places,
}

impl Blocks {
    /// With no `place`, it begins at index 0 but does not claim that its elements belong there.
    pub fn new(reducer: &Reducer, place: Option<u64>) -> Self {
        let (op, start) = (&reducer.parts.op, place.unwrap_or(0));
        Self {
            range: start..start,
            count: 0,
            lengths: Vec::new(),
            acc_words: op.acc_words,
            is_order_free: op.is_order_free(),
            claims_places: op.is_order_free() && place.is_some(),
            places: Places::default(),
        }
    }

    pub fn range(&self) -> Range<u64> {
        self.range.clone()
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The first word of the place to which a merged state's accumulators are uploaded.
    pub fn incoming_word(&self) -> u32 {
        self.word(if self.is_order_free { 2 } else { DEPTH as usize })
    }

    /// The scratch words that must last from one plan to the next.
    pub fn kept_words(&self) -> u64 {
        2 * u64::from(self.incoming_word())
    }

    pub fn stack_words(&self) -> u32 {
        self.word(self.lengths.len())
    }

    fn word(&self, depth: usize) -> u32 {
        depth as u32 * self.acc_words
    }

    /// The longest next chunk of at most `most` elements.
    pub fn next_length(&self, most: u64) -> u64 {
        if self.is_order_free { most } else { aligned_block(self.range.end, most) }
    }

    /// Checks that `more` elements still have indices.
    pub fn check_room(&self, more: u64) -> Result<()> {
        match self.range.end.checked_add(more).zip(self.count.checked_add(more)) {
            Some(_) => Ok(()),
            None => Err(Error::Invalid("the stream would pass index 2⁶⁴ - 1; open it at a lower start".into())),
        }
    }

    /// Reduces the next chunk, whose length is a `next_length` unless it is the last.
    pub fn push(&mut self, planner: &mut Planner, reducer: &Reducer, source: &Source) -> Result<()> {
        let source = Source { index: self.range.end, ..source.clone() };
        reducer.plan(planner, &source, Destination::Scratch(self.stack_words()))?;
        self.places.add(self.claim(source.len.capacity));
        self.range.end += source.len.capacity;
        self.settle(planner, reducer, source.len.capacity)
    }

    /// The indices that the next `more` elements claim.
    fn claim(&self, more: u64) -> Range<u64> {
        self.range.end..self.range.end + if self.claims_places { more } else { 0 }
    }

    /// Takes in the block just written to the top of the stack, and joins it with its siblings.
    fn settle(&mut self, planner: &mut Planner, reducer: &Reducer, length: u64) -> Result<()> {
        self.lengths.push(length);
        self.count += length;
        while let [.., left, right] = self.lengths[..] {
            if !(self.is_order_free || left == right && self.range.end.trailing_zeros() > right.ilog2()) {
                break;
            }
            self.join_top(planner, reducer)?;
        }
        Ok(())
    }

    fn join_top(&mut self, planner: &mut Planner, reducer: &Reducer) -> Result<()> {
        let right = self.lengths.pop().unwrap_or(0);
        let depth = self.lengths.len() - 1;
        self.lengths[depth] += right;
        planner.push(joined(
            planner,
            &reducer.join,
            [self.word(depth), self.word(depth + 1)],
            Destination::Scratch(self.word(depth)),
        ))
    }

    /// Checks that `state` has a place beside this stream's elements, `pending` more among them, and says whether
    /// that is before them rather than after.
    pub fn precedes(&self, state: &StreamState, pending: u64) -> Result<bool> {
        let name = &state.operator;
        if self.is_order_free {
            let held = state.places.ranges().iter().find_map(|range| self.places.overlap(range));
            if let Some(twice) = held.or_else(|| state.places.overlap(&self.claim(pending))) {
                return Err(Error::Refused(format!(
                    "the ranges overlap: this state and the stream of `{name}` both hold the indices {twice:?}; merge \
                     each state once, and open each part's stream where that part begins, or with `reduce_stream` if \
                     it has no place"
                )));
            }
            return self.check_room(state.count.saturating_add(pending)).map(|()| false);
        }
        let own = self.range.start..self.range.end + pending;
        if own.is_empty() || state.count == 0 || state.range.start == own.end {
            return Ok(false);
        }
        if state.range.end == own.start {
            return Ok(true);
        }
        Err(Error::Refused(format!(
            "`{name}` keeps its order, and the ranges {own:?} and {:?} are not adjacent; merge neighbours first",
            state.range
        )))
    }

    /// Appends a state whose words lie at `incoming_word`. An empty stream moves to where the state begins.
    pub fn append(&mut self, planner: &mut Planner, reducer: &Reducer, state: &StreamState) -> Result<()> {
        if self.is_empty() && state.count > 0 {
            self.range = state.range.start..state.range.start;
        }
        state.places.ranges().iter().for_each(|range| self.places.add(range.clone()));
        for (index, length) in state.blocks().into_iter().enumerate() {
            let uploaded = self.incoming_word() + self.word(index);
            planner.push(joined(planner, &reducer.join, [uploaded, NONE], Destination::Scratch(self.stack_words())))?;
            self.range = match self.is_order_free {
                true => self.range.start.min(state.range.start)..self.range.end.max(state.range.end),
                false => self.range.start..self.range.end + length,
            };
            self.settle(planner, reducer, length)?;
        }
        Ok(())
    }

    /// `words` are the first `stack_words` of the scratch buffer.
    pub fn state(&self, reducer: &Reducer, types: &Types, words: Vec<u32>) -> StreamState {
        let (is_order_free, acc_words, count) = (self.is_order_free, self.acc_words, self.count);
        StreamState {
            operator: reducer.parts.op.name.clone(),
            types: Some(types.clone()),
            is_order_free,
            acc_words,
            range: self.range(),
            places: self.places.clone(),
            count,
            words,
        }
    }

    /// Reduces the last chunk, and finishes everything into `output`.
    pub fn finish(mut self, planner: &mut Planner, reducer: &Reducer, last: &Source, output: View) -> Result<()> {
        if self.range.start != 0 && !self.is_order_free {
            return Err(Error::Refused(format!(
                "this stream begins at index {}, so it holds only part of a result; merge the states before it first",
                self.range.start
            )));
        }
        let destination = Destination::Output { view: output, held: (self.count + last.len.capacity).into() };
        if self.is_empty() {
            return reducer.plan(planner, &Source { index: self.range.end, ..last.clone() }, destination);
        }
        if last.len.capacity > 0 {
            self.push(planner, reducer, last)?;
        }
        while self.lengths.len() > 1 {
            self.join_top(planner, reducer)?;
        }
        planner.push(joined(planner, &reducer.join, [0, NONE], destination))
    }
}
