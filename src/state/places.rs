//! Which indices an order-free stream holds, so that none is counted twice.

use std::ops::Range;

/// A set of indices, as ascending ranges that are not empty and do not touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Places(Vec<Range<u64>>);

impl Places {
    /// `None` unless the ranges are in that form.
    pub fn new(ranges: Vec<Range<u64>>) -> Option<Self> {
        let are_apart = ranges.windows(2).all(|pair| pair[0].end < pair[1].start);
        (are_apart && !ranges.iter().any(Range::is_empty)).then_some(Self(ranges))
    }

    pub fn ranges(&self) -> &[Range<u64>] {
        &self.0
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|range| range.end - range.start).sum()
    }

    /// The first indices of `range` that it holds, if any.
    pub fn overlap(&self, range: &Range<u64>) -> Option<Range<u64>> {
        let held = self.0.get(self.0.partition_point(|held| held.end <= range.start))?;
        Some(held.start.max(range.start)..held.end.min(range.end)).filter(|both| !both.is_empty())
    }

    pub fn add(&mut self, range: Range<u64>) {
        if range.is_empty() {
            return;
        }
        let first = self.0.partition_point(|held| held.end < range.start);
        let last = self.0.partition_point(|held| held.start <= range.end);
        let joined = self.0.drain(first..last).fold(range, |a, b| a.start.min(b.start)..a.end.max(b.end));
        self.0.insert(first, joined);
    }
}
