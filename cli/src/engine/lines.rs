//! Where the lines of a batch lie.

#[derive(Clone, Copy, Debug)]
pub enum Lines<'a> {
    /// Along the middle axis of a row-major array.
    Axis { outer: usize, len: usize, inner: usize },
    /// Between neighbouring offsets, which run from 0 to the count.
    Segments(&'a [u32]),
}

/// Positions in a batch, in values.
#[derive(Clone, Copy)]
pub struct Line {
    first: usize,
    step: usize,
    pub len: usize,
}

impl Lines<'_> {
    pub fn count(self) -> usize {
        match self {
            Self::Axis { outer, inner, .. } => outer * inner,
            Self::Segments(offsets) => offsets.len() - 1,
        }
    }

    pub fn line(self, index: usize) -> Line {
        match self {
            Self::Axis { len, inner, .. } => {
                Line { first: index / inner * len * inner + index % inner, step: inner, len }
            }
            Self::Segments(offsets) => {
                Line { first: offsets[index] as usize, step: 1, len: (offsets[index + 1] - offsets[index]) as usize }
            }
        }
    }
}

impl Line {
    /// This line's items, of `size` bytes each. They are copied to `spare` only if they lie apart.
    pub fn gather<'a>(self, batch: &'a [u8], size: usize, spare: &'a mut Vec<u8>) -> &'a [u8] {
        if self.step == 1 {
            return &batch[self.first * size..][..self.len * size];
        }
        spare.clear();
        self.offsets(size).for_each(|offset| spare.extend(&batch[offset..][..size]));
        spare
    }

    /// Puts this line's items in their places.
    pub fn scatter(self, items: &[u8], size: usize, batch: &mut [u8]) {
        for (item, offset) in items.chunks_exact(size).zip(self.offsets(size)) {
            batch[offset..][..size].copy_from_slice(item);
        }
    }

    fn offsets(self, size: usize) -> impl Iterator<Item = usize> {
        (0..self.len).map(move |index| (self.first + index * self.step) * size)
    }
}
