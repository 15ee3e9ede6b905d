//! The places of the missing values in a column of integers, which has no NaN to stand for them.
//!
//! Only the values are worked on. Offsets, keys and positions count *cells*: the values and the gaps.

use std::borrow::Cow;

/// Adjusts the results of a whole input for its gaps. Only commands that give positions keep gaps.
pub fn among_cells<'a>(gaps: Option<&Gaps>, results: &'a [u8]) -> Cow<'a, [u8]> {
    let mut results = Cow::Borrowed(results);
    gaps.inspect(|gaps| gaps.restore(results.to_mut(), 0));
    results
}

pub struct Gaps {
    /// The first cell and the first value of each stretch of values. The last has no end.
    stretches: Vec<Stretch>,
}

#[derive(Clone, Copy)]
struct Stretch {
    cell: u64,
    value: u64,
}

impl Gaps {
    pub fn new() -> Self {
        Self { stretches: vec![Stretch { cell: 0, value: 0 }] }
    }

    /// Adds a gap, which follows so many values.
    pub fn push(&mut self, values: u64) {
        let cell = values + self.count() + 1;
        self.stretches.pop_if(|last| last.value == values);
        self.stretches.push(Stretch { cell, value: values });
    }

    pub fn count(&self) -> u64 {
        self.stretches.last().map_or(0, |last| last.cell - last.value)
    }

    pub fn values_before(&self, cell: u64) -> u64 {
        let (before, after) = self.stretches.split_at(self.stretches.partition_point(|stretch| stretch.cell <= cell));
        let unbroken = before.last().map_or(0, |stretch| stretch.value + (cell - stretch.cell));
        after.first().map_or(unbroken, |next| unbroken.min(next.value))
    }

    pub fn holds(&self, cell: u64) -> bool {
        self.values_before(cell) == self.values_before(cell + 1)
    }

    /// Makes positions among the values of a line into positions among its cells, which begin at `first`.
    pub fn restore(&self, positions: &mut [u8], first: u64) {
        for position in positions.as_chunks_mut().0 {
            let value = self.values_before(first) + u64::from_le_bytes(*position);
            let stretch = self.stretches[self.stretches.partition_point(|stretch| stretch.value <= value) - 1];
            *position = (stretch.cell + (value - stretch.value) - first).to_le_bytes();
        }
    }

    /// `items` has one item for each cell from `first` on. Removes those of gaps, and returns how many bytes are left.
    pub fn close_up(&self, items: &mut [u8], size: usize, first: u64) -> usize {
        let mut kept = 0;
        for (at, _) in (0..items.len()).step_by(size).zip(first..).filter(|&(_, cell)| !self.holds(cell)) {
            items.copy_within(at..at + size, kept);
            kept += size;
        }
        kept
    }
}
