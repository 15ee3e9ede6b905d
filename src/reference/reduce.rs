//! An operator's carry tree, whole or chunk by chunk, on one thread or many.

use super::tree::Blocks;
use crate::op::{Position, Twin};

/// Reduces `values` by the carry tree. For an operator over two inputs, pass a slice of pairs.
///
/// ```
/// use wgpu_reduce::{op::Dot, reference};
///
/// assert_eq!(reference::reduce(Dot, &[(1u32, 3), (2, 4)]), 11);
/// ```
pub fn reduce<T: Copy, O: Twin<T>>(op: O, values: &[T]) -> O::Output {
    reduce_at(op, values, Position::default())
}

/// As [`reduce`], with the first value standing at `base`. The grouping is that of `values` alone.
pub(crate) fn reduce_at<T: Copy, O: Twin<T>>(op: O, values: &[T], base: Position) -> O::Output {
    let mut reducer = Reducer::new(op);
    reducer.restart(base);
    reducer.feed(values);
    reducer.result()
}

/// As [`reduce`], on rayon's threads. The bits are the same for any number of them.
#[cfg(feature = "rayon")]
pub fn reduce_threaded<T: Copy + Sync, O: Twin<T> + Sync>(op: O, values: &[T]) -> O::Output {
    let mut reducer = Reducer::new(op);
    reducer.feed_threaded(values);
    reducer.result()
}

/// A carry tree that is fed chunks of any size, in O(log n) memory. The bits do not depend on the cuts.
///
/// ```
/// use wgpu_reduce::{op::Sum, reference::Reducer};
///
/// let mut sum = Reducer::new(Sum);
/// sum.feed(&[3u32, 1, 7]);
/// sum.feed(&[0, 4]);
/// assert_eq!(sum.result(), 15);
/// ```
pub struct Reducer<T, O: Twin<T>> {
    op: O,
    base: Position,
    blocks: Blocks<O::Acc>,
}

impl<T: Copy, O: Twin<T>> Reducer<T, O> {
    /// A reducer that holds nothing yet. `op` may be a reference.
    pub fn new(op: O) -> Self {
        Self { op, base: Position::default(), blocks: Blocks::new() }
    }

    /// Forgets every value. The next one stands at `base`.
    pub fn restart(&mut self, base: Position) {
        self.base = base;
        self.blocks.clear();
    }

    /// How many values it holds.
    pub fn count(&self) -> u64 {
        self.blocks.count()
    }

    /// Appends `values`.
    pub fn feed(&mut self, values: &[T]) {
        self.push_blocks(values, block_total);
    }

    /// Appends one value at a position of the caller's making, such as a texel's.
    pub fn feed_at(&mut self, value: T, at: Position) {
        self.blocks.push(self.op.lift(value, at), 0, |left, right| self.op.combine(left, right));
    }

    /// As [`feed`](Self::feed), on rayon's threads.
    #[cfg(feature = "rayon")]
    pub fn feed_threaded(&mut self, values: &[T])
    where
        T: Sync,
        O: Sync,
    {
        self.push_blocks(values, block_total_threaded);
    }

    /// The result of the values so far.
    pub fn result(&self) -> O::Output {
        let total = self.blocks.clone().total(|left, right| self.op.combine(left, right));
        self.op.finish(total.unwrap_or_else(|| self.op.identity()), self.base.finishing(self.count()))
    }

    pub(super) fn next_position(&self) -> Position {
        self.base.advanced(self.count())
    }

    /// Cuts `values` into the largest blocks that are subtrees.
    fn push_blocks(&mut self, mut values: &[T], total: impl Fn(&O, &[T], Position) -> O::Acc) {
        while !values.is_empty() {
            let level = values.len().ilog2().min(self.count().trailing_zeros());
            let (block, rest) = values.split_at(1 << level);
            let total = total(&self.op, block, self.next_position());
            self.blocks.push(total, level, |left, right| self.op.combine(left, right));
            values = rest;
        }
    }
}

/// The total of a block whose length is a power of two.
pub(super) fn block_total<T: Copy, O: Twin<T>>(op: &O, block: &[T], first: Position) -> O::Acc {
    const WORTH_A_SHORT_CUT: usize = 256;
    let at_once = if block.len() < WORTH_A_SHORT_CUT { None } else { op.accumulate_at_once(block) };
    at_once.unwrap_or_else(|| tree_total(op, block, first))
}

fn tree_total<T: Copy, O: Twin<T>>(op: &O, block: &[T], first: Position) -> O::Acc {
    let one = |i: usize| op.lift(block[i], first.advanced(i as u64));
    let two = |i| op.combine(one(i), one(i + 1));
    let four = |i| op.combine(two(i), two(i + 2));
    match block.len() {
        1 => one(0),
        // Written out, so that a cheap operator does not pay a call for each value.
        16 => op.combine(op.combine(four(0), four(4)), op.combine(four(8), four(12))),
        len => {
            let (left, right) = block.split_at(len / 2);
            op.combine(tree_total(op, left, first), tree_total(op, right, first.advanced(left.len() as u64)))
        }
    }
}

#[cfg(feature = "rayon")]
fn block_total_threaded<T: Copy + Sync, O: Twin<T> + Sync>(op: &O, block: &[T], first: Position) -> O::Acc {
    const THREAD_BLOCK: usize = 1 << 14;
    if block.len() <= THREAD_BLOCK {
        return block_total(op, block, first);
    }
    let (left, right) = block.split_at(block.len() / 2);
    let (mut left_total, mut right_total) = (op.identity(), op.identity());
    join(&mut || left_total = block_total_threaded(op, left, first), &mut || {
        right_total = block_total_threaded(op, right, first.advanced(left.len() as u64));
    });
    op.combine(left_total, right_total)
}

/// Takes trait objects, so that rayon's code is compiled once and not for every operator.
#[cfg(feature = "rayon")]
fn join(left: &mut (dyn FnMut() + Send), right: &mut (dyn FnMut() + Send)) {
    rayon::join(left, right);
}
