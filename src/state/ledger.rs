//! Which elements a stream holds, and in which blocks. Their accumulators are in a stack that the stream keeps.

use super::places::Places;
use super::stream_state::{StreamState, VERSION, aligned_block};
use super::types::Types;
use crate::wgsl::LinkedOp;
use crate::{Error, Result};
use std::ops::Range;

#[derive(Clone, Debug)]
pub(crate) struct Ledger {
    range: Range<u64>,
    count: u64,
    lengths: Vec<u64>,
    is_order_free: bool,
    /// Whether the elements that it is fed go into `places`.
    claims_places: bool,
    /// What an order-free operator is known to hold. Any other holds its whole range.
    places: Places,
}

impl Ledger {
    /// With no `place`, it begins at index 0. It claims that its elements belong there only if `op` reads their indices.
    pub fn new(op: &LinkedOp, place: Option<u64>) -> Self {
        let start = place.unwrap_or(0);
        Self {
            range: start..start,
            count: 0,
            lengths: Vec::new(),
            is_order_free: op.is_order_free(),
            claims_places: op.is_order_free() && (place.is_some() || op.reads_index),
            places: Places::default(),
        }
    }

    pub fn next_index(&self) -> u64 {
        self.range.end
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// The blocks on the stack.
    pub fn depth(&self) -> usize {
        self.lengths.len()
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

    /// The indices that the next `more` elements claim.
    fn claim(&self, more: u64) -> Range<u64> {
        self.range.end..self.range.end + if self.claims_places { more } else { 0 }
    }

    /// Takes in the next `length` elements as a block on top of the stack. That is a `next_length` unless it is the
    /// last. Returns how many times the top two blocks must now be joined.
    pub fn add(&mut self, length: u64) -> usize {
        self.places.add(self.claim(length));
        self.range.end += length;
        self.settle(length)
    }

    fn settle(&mut self, mut length: u64) -> usize {
        let depth = self.depth();
        self.count += length;
        while let Some(left) = self
            .lengths
            .pop_if(|left| self.is_order_free || *left == length && self.range.end.trailing_zeros() > length.ilog2())
        {
            length += left;
        }
        self.lengths.push(length);
        depth + 1 - self.depth()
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
                     each state once, and open each part's stream at its place with `reduce_stream_at`"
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

    /// As [`add`](Self::add), for each block of `state`. An empty stream moves to where the state begins.
    pub fn append(&mut self, state: &StreamState) -> Vec<usize> {
        if self.count == 0 && state.count > 0 {
            self.range = state.range.start..state.range.start;
        }
        state.places.ranges().iter().for_each(|range| self.places.add(range.clone()));
        let append = |length: u64| {
            self.range = match self.is_order_free {
                true => self.range.start.min(state.range.start)..self.range.end.max(state.range.end),
                false => self.range.start..self.range.end + length,
            };
            self.settle(length)
        };
        state.blocks().into_iter().map(append).collect()
    }

    /// `words` are those of the stack.
    pub fn state(&self, op: &LinkedOp, types: &Types, words: Vec<u32>) -> StreamState {
        StreamState {
            version: VERSION,
            operator: op.name.clone(),
            types: Some(types.clone()),
            is_order_free: self.is_order_free,
            acc_words: op.acc_words,
            range: self.range.clone(),
            places: self.places.clone(),
            count: self.count,
            words,
        }
    }

    /// Checks that its blocks make a result.
    pub fn check_whole(&self) -> Result<()> {
        if self.range.start == 0 || self.is_order_free {
            return Ok(());
        }
        Err(Error::Refused(format!(
            "this stream begins at index {}, so it holds only part of a result; merge the states before it first",
            self.range.start
        )))
    }
}
