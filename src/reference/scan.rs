//! The fixed-order scan and the sequential one.

use super::tree::Blocks;
use crate::op::{Position, Twin};

/// Scans `values` in the fixed order: each output folds, left to right, the aligned power-of-two blocks
/// that make up its prefix, each reduced by the carry tree. A [`Sum`](crate::op::Sum) of floats folds them right to left, so
/// that each output has the bits of reducing its prefix.
///
/// ```
/// use wgpu_reduce::{op::Sum, reference};
///
/// assert_eq!(reference::scan(Sum, &[3u32, 1, 7]), [3, 4, 11]);
/// assert_eq!(reference::scan_exclusive(Sum, &[3u32, 1, 7]), [0, 3, 4]);
/// ```
pub fn scan<T: Copy, O: Twin<T>>(op: O, values: &[T]) -> Vec<O::Output> {
    Scanner::new(op).feed(values)
}

/// As [`scan`], but output `i` holds the values before `i`.
pub fn scan_exclusive<T: Copy, O: Twin<T>>(op: O, values: &[T]) -> Vec<O::Output> {
    Scanner::new(op).exclusive().feed(values)
}

/// How the blocks of a prefix are joined.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Folding {
    FromLeft,
    FromRight,
    /// Each element is a block, and they are folded from the left.
    Sequential,
}

/// A scan that is fed chunks of any size, in O(log n) memory. The bits do not depend on the cuts.
///
/// ```
/// use wgpu_reduce::{op::Sum, reference::Scanner};
///
/// let mut offsets = Scanner::new(Sum).exclusive().initial(100u32);
/// assert_eq!(offsets.feed(&[3, 1]), [100, 103]);
/// assert_eq!(offsets.feed(&[7]), [104]);
/// assert_eq!(offsets.total(), 111);
/// ```
pub struct Scanner<T, O: Twin<T>> {
    op: O,
    exclusive: bool,
    order: Folding,
    initial: Option<T>,
    base: Position,
    taken: u64,
    blocks: Blocks<O::Acc>,
    /// The initial value if there is one, then the fold from the left up to the end of each block.
    prefixes: Vec<O::Acc>,
}

impl<T: Copy, O: Twin<T>> Scanner<T, O> {
    /// An inclusive scan in the fixed order of [`scan`]. `op` may be a reference.
    pub fn new(op: O) -> Self {
        let is_running = op.wgsl().is_running;
        Self::in_order(op, is_running)
    }

    /// For a member of a tuple, which takes the tuple's order.
    pub(crate) fn in_order(op: O, is_running: bool) -> Self {
        let (base, blocks, prefixes) = (Position::default(), Blocks::new(), Vec::new());
        let order = if is_running { Folding::FromRight } else { Folding::FromLeft };
        Self { op, exclusive: false, order, initial: None, base, taken: 0, blocks, prefixes }
    }

    /// An inclusive scan by a running left fold, as a plain loop computes it.
    pub fn sequential(op: O) -> Self {
        Self { order: Folding::Sequential, ..Self::in_order(op, false) }
    }

    /// Makes output `i` hold the values before `i`, and not `i` itself.
    #[must_use]
    pub fn exclusive(self) -> Self {
        Self { exclusive: true, ..self }
    }

    /// Starts afresh with `value` leftmost. It is lifted at index `u64::MAX`, and counts as an element.
    #[must_use]
    pub fn initial(mut self, value: T) -> Self {
        self.initial = Some(value);
        self.restart(self.base);
        self
    }

    /// Forgets every value but the initial one. The next stands at `base`.
    pub fn restart(&mut self, base: Position) {
        (self.base, self.taken) = (base, 0);
        self.blocks.clear();
        self.prefixes.clear();
        self.prefixes.extend(self.leftmost().map(|(value, at)| self.op.lift(value, at)));
    }

    /// Appends `values`, and returns an output for each.
    pub fn feed(&mut self, values: &[T]) -> Vec<O::Output> {
        values.iter().map(|&value| self.step(value)).collect()
    }

    /// The last inclusive output. With no values, it is the result of the initial value or of the identity.
    pub fn total(&self) -> O::Output {
        let blocks = if self.order == Folding::FromRight { self.blocks.totals() } else { &[] };
        let from_right = blocks.iter().rev().chain(self.prefixes.last()).cloned();
        let prefix =
            from_right.reduce(|right, left| self.op.combine(left, right)).unwrap_or_else(|| self.op.identity());
        self.op.finish(prefix, self.base.finishing(self.taken + u64::from(self.initial.is_some())))
    }

    pub(super) fn is_exclusive(&self) -> bool {
        self.exclusive
    }

    pub(super) fn base(&self) -> Position {
        self.base
    }

    pub(super) fn leftmost(&self) -> Option<(T, Position)> {
        self.initial.map(|value| (value, Position { index: u64::MAX, ..self.base }))
    }

    pub(super) fn next_position(&self) -> Position {
        self.base.advanced(self.taken)
    }

    pub(super) fn step(&mut self, value: T) -> O::Output {
        let before = self.exclusive.then(|| self.total());
        let lifted = self.op.lift(value, self.next_position());
        self.taken += 1;
        if self.order == Folding::FromRight {
            self.blocks.push(lifted, 0, |left, right| self.op.combine(left, right));
            return before.unwrap_or_else(|| self.total());
        }
        let (prefix, block) = if self.order == Folding::Sequential {
            (self.prefixes.pop(), lifted)
        } else {
            self.blocks.push(lifted, 0, |left, right| self.op.combine(left, right));
            let newest = self.blocks.totals().len() - 1;
            self.prefixes.truncate(newest + usize::from(self.initial.is_some()));
            (self.prefixes.last().cloned(), self.blocks.totals()[newest].clone())
        };
        self.prefixes.push(match prefix {
            Some(prefix) => self.op.combine(prefix, block),
            None => block,
        });
        before.unwrap_or_else(|| self.total())
    }
}
