//! A reduce of each bin, fed chunks of any size.

use super::check::Checker;
use super::op::Op;
use super::resolved::Resolved;
use super::values::Values;
use crate::op::{Position, unless_wrapped};
use crate::reference::{Grouping, counting_sort, with_size};
use crate::{Result, Scalar, Tolerance, Verdict};
use std::sync::Arc;

/// How many values are sorted by bin at once. A reducer is far quicker on many values than on one.
const AT_ONCE: usize = 1 << 19;

/// Reduces the values of each bin in input order, and gives the results or judges others.
pub struct BinReducer {
    resolved: Arc<Resolved>,
    tolerance: Tolerance,
    /// Each takes hundreds of bytes, so it is made when its bin is first fed.
    bins: Vec<Option<Box<Checker>>>,
    /// Stands in for the bins that hold nothing.
    empty: Checker,
    sorted: [Vec<u8>; 2],
}

impl BinReducer {
    /// [`Tolerance::Bits`] costs nothing where only the results are wanted.
    pub fn new(element: Scalar, op: impl Into<Op>, bins: usize, tolerance: Tolerance) -> Result<Self> {
        let resolved = Arc::new(Resolved::of(element, op.into())?);
        let (empty, bins) = (Checker::of(&resolved, tolerance, Grouping::Tree)?, (0..bins).map(|_| None).collect());
        Ok(Self { resolved, tolerance, bins, empty, sorted: Default::default() })
    }

    /// Appends each value to the bin that its key names, if there is such a bin.
    pub fn feed(&mut self, values: Values, keys: &[u32]) -> Result<()> {
        self.resolved.admit(values)?;
        for (keys, first) in keys.chunks(AT_ONCE).zip((0..).step_by(AT_ONCE)) {
            let (count, mut ends) = (self.bins.len(), Vec::new());
            let sorted = values.part(first, keys.len()).map_into(&mut self.sorted, |bytes, size, sorted| {
                sorted.resize(bytes.len(), 0);
                ends = with_size!(size, N => {
                    let placed = keys.iter().map(|&key| key as usize).zip(bytes.as_chunks::<N>().0.iter().copied());
                    counting_sort(placed.filter(|&(bin, _)| bin < count), count, sorted.as_chunks_mut().0)
                });
                sorted
            });
            let mut start = 0;
            for (bin, end) in self.bins.iter_mut().zip(ends) {
                if end > start {
                    let new = || Checker::of(&self.resolved, self.tolerance, Grouping::Tree).map(Box::new);
                    let checker = bin.take().map_or_else(new, Ok)?;
                    bin.insert(checker).feed(sorted.part(start, end - start))?;
                    start = end;
                }
            }
        }
        Ok(())
    }

    /// Appends the results of the first `count` bins to `into`.
    pub fn results(&self, count: usize, into: &mut Vec<u8>) -> Result<()> {
        let of_nothing = self.empty.reducer.result();
        unless_wrapped(|| {
            for bin in &self.bins[..count] {
                match bin.as_ref().filter(|checker| !checker.is_empty()) {
                    Some(checker) => into.extend(checker.reducer.result()),
                    None => into.extend(&of_nothing),
                }
            }
        })
    }

    /// Compares `got` with the results of the first bins.
    pub fn verdict(&self, got: &[u8]) -> Result<Verdict> {
        self.bins.iter().zip(got.chunks(self.resolved.size())).try_fold(Verdict::default(), |verdict, (bin, got)| {
            Ok(verdict.merge(bin.as_deref().unwrap_or(&self.empty).verdict(got)?))
        })
    }

    /// Forgets every value.
    pub fn restart(&mut self) {
        let fed = self.bins.iter_mut().flatten().filter(|checker| !checker.is_empty());
        fed.for_each(|checker| checker.restart(Position::default()));
    }
}
