//! A stream's partial state.

use super::places::Places;
use super::types::Types;
use crate::op::{Revision, unless_wrapped};
use crate::wgsl::LinkedOp;
use crate::{Error, Result};
use std::ops::Range;

/// Of the stored format, and of the built-ins' accumulators in it.
pub(super) const VERSION: u32 = 3;

/// The partial result of a stream: its range of indices, and the accumulators of the aligned blocks that
/// cover it. Merged with the states of the other ranges, it gives the bits of a single run.
///
/// It is plain data, and belongs to no device. Every later release reads what [`to_bytes`](Self::to_bytes)
/// writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StreamState {
    pub(crate) version: u32,
    pub(crate) operator: String,
    /// `None` in a state of version 1.
    pub(crate) types: Option<Types>,
    pub(crate) is_order_free: bool,
    pub(crate) acc_words: u32,
    pub(crate) range: Range<u64>,
    pub(crate) places: Places,
    pub(crate) count: u64,
    pub(crate) words: Vec<u32>,
}

/// The largest aligned power-of-two block that begins at `first` and is at most `most` long.
pub(crate) fn aligned_block(first: u64, most: u64) -> u64 {
    1 << first.trailing_zeros().min(most.ilog2())
}

impl StreamState {
    /// The indices that it covers. After merging ranges with gaps between them, those that it spans.
    pub fn range(&self) -> Range<u64> {
        self.range.clone()
    }

    /// How many elements it holds.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The lengths of its blocks, in order. An order-free operator needs only one.
    pub(crate) fn blocks(&self) -> Vec<u64> {
        if self.is_order_free {
            return (self.count > 0).then_some(self.count).into_iter().collect();
        }
        let mut first = self.range.start;
        std::iter::from_fn(|| {
            let length = (first < self.range.end).then(|| aligned_block(first, self.range.end - first))?;
            first += length;
            Some(length)
        })
        .collect()
    }

    /// The same state with a stream's accumulators, if it is one of `op` over `types`.
    pub(crate) fn adopted(&self, op: &LinkedOp, types: &Types) -> Result<Self> {
        let (revisions, acc_words) = stored_form(op, self.version);
        if (&self.operator, self.acc_words, self.is_order_free) != (&op.name, acc_words, op.is_order_free()) {
            return Err(Error::Invalid(format!(
                "this state is of `{}` with {} words an accumulator, and the stream of `{}` with {acc_words}; merge it \
                 with the operator that made it",
                self.operator, self.acc_words, op.name
            )));
        }
        if let Some(own) = self.types.as_ref().filter(|own| !own.agree_with(types)) {
            return Err(Error::Invalid(format!(
                "this state is of `{}` {own}, and the stream's operator is {types}; merge it into a stream of the types \
                 that made it",
                self.operator
            )));
        }

        let words = self.converted(op, &revisions, Revision::old_words, Revision::migrate);
        // Earlier states could claim no place, though their elements had the indices of their range.
        let mut places = self.places.clone();
        if op.is_order_free() && op.reads_index && self.count >= self.range.end - self.range.start {
            places.add(self.range.clone());
        }
        Ok(Self {
            version: VERSION,
            types: Some(types.clone()),
            acc_words: op.acc_words,
            places,
            words,
            ..self.clone()
        })
    }

    /// A stream's own state as it is handed out.
    pub(crate) fn stored(self, op: &LinkedOp) -> Result<Self> {
        let (revisions, acc_words) = stored_form(op, VERSION);
        let in_stream = |revision: Revision| revision.old_words() + revision.added_words();
        let words = unless_wrapped(|| self.converted(op, &revisions, in_stream, Revision::stored))?;
        Ok(Self { acc_words, words, ..self })
    }

    /// Its words, with the `size` of each revised accumulator converted.
    fn converted(
        &self,
        op: &LinkedOp,
        revisions: &[(u32, Revision)],
        size: fn(Revision) -> u32,
        convert: fn(Revision, &[u32]) -> Vec<u32>,
    ) -> Vec<u32> {
        let mut rest = &self.words[..];
        let mut take = |count: u32| rest.split_off(..count as usize).unwrap_or_default();
        let mut words = Vec::new();
        for _ in self.blocks() {
            let mut done = 0;
            for &(first, revision) in revisions {
                words.extend(take(first - done));
                words.extend(convert(revision, take(size(revision))));
                done = first + revision.old_words() + revision.added_words();
            }
            words.extend(take(op.acc_words - done));
        }
        words
    }
}

/// How a state of `version` holds the accumulator of `op`: the parts that differ from a stream's, and its words.
fn stored_form(op: &LinkedOp, version: u32) -> (Vec<(u32, Revision)>, u32) {
    let revisions: Vec<_> = op.revisions.iter().copied().filter(|(_, revision)| revision.applies_to(version)).collect();
    let added: u32 = revisions.iter().map(|(_, revision)| revision.added_words()).sum();
    (revisions, op.acc_words - added)
}
