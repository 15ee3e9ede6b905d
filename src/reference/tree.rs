//! The carry tree over any monoid.

/// Reduces `values` by the carry tree: neighbours pair up from the left, level by level, and an unpaired
/// last value moves up untouched. Empty input gives `None`.
///
/// ```
/// use wgpu_reduce::reference::carry_tree;
///
/// let letters = ["a", "b", "c", "d", "e"].map(String::from);
/// let grouped = carry_tree(letters, |left, right| format!("({left}{right})"));
/// assert_eq!(grouped.unwrap(), "(((ab)(cd))e)");
/// ```
pub fn carry_tree<A>(values: impl IntoIterator<Item = A>, mut combine: impl FnMut(A, A) -> A) -> Option<A> {
    let mut blocks = Blocks::new();
    for value in values {
        blocks.push(value, 0, &mut combine);
    }
    blocks.total(combine)
}

/// The totals of the aligned power-of-two blocks that cover the values so far, largest first: one for
/// each set bit of the count.
#[derive(Clone, Debug)]
pub(super) struct Blocks<A> {
    totals: Vec<A>,
    count: u64,
}

impl<A> Blocks<A> {
    pub fn new() -> Self {
        Self { totals: Vec::new(), count: 0 }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn totals(&self) -> &[A] {
        &self.totals
    }

    pub fn clear(&mut self) {
        self.totals.clear();
        self.count = 0;
    }

    /// Appends the total of `2^level` values. The count so far must be a multiple of that.
    pub fn push(&mut self, total: A, level: u32, mut combine: impl FnMut(A, A) -> A) {
        debug_assert!(self.count.trailing_zeros() >= level);
        let siblings = self.totals.len() - (self.count >> level).trailing_ones() as usize;
        let total = self.totals.drain(siblings..).rfold(total, |right, left| combine(left, right));
        self.totals.push(total);
        self.count += 1 << level;
    }

    /// Joins the blocks from the right, as the carry tree does with unpaired last values.
    pub fn total(self, mut combine: impl FnMut(A, A) -> A) -> Option<A> {
        self.totals.into_iter().rev().reduce(|right, left| combine(left, right))
    }
}
