//! Where the lines of a batch lie.

use wgpu_reduce::Axis;

#[derive(Clone, Copy, Debug)]
pub enum Lines<'a> {
    /// Along axes 1, 3, 5… of a row-major array of this shape, which has 3, 5, 7… axes.
    Axes(&'a [u64]),
    /// The columns of the rows between neighbouring offsets, which run from 0 to the last row's end. A scan's rows
    /// have a width of 1.
    Segments { offsets: &'a [u32], width: u32 },
}

/// Positions in a batch, in values.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    first: usize,
    /// The line is made of runs, each of `len` items that lie `step` apart.
    len: usize,
    step: usize,
    /// The axes from the line's first to just before that of its runs.
    above: &'a [u64],
}

impl<'a> Lines<'a> {
    /// The library's name for [`Self::Axes`].
    pub fn axis(shape: &[u64]) -> Axis {
        Axis::over(shape, &(1..shape.len()).step_by(2).collect::<Vec<usize>>())
    }

    pub fn count(self) -> usize {
        match self {
            Self::Axes(shape) => shape.iter().step_by(2).product::<u64>() as usize,
            Self::Segments { offsets, width } => (offsets.len() - 1) * width as usize,
        }
    }

    pub fn iter(self) -> impl Iterator<Item = Line<'a>> {
        (0..self.count()).map(move |index| self.line(index))
    }

    pub fn line(self, mut index: usize) -> Line<'a> {
        match self {
            Self::Axes(shape) => {
                let (mut first, mut stride, run_axis) = (0, 1, shape.len() - 2);
                for pair in shape[1..].rchunks_exact(2) {
                    let (along, kept) = (pair[0] as usize, pair[1] as usize);
                    (first, index, stride) = (first + index % kept * stride, index / kept, stride * kept * along);
                }
                let (len, step) = (shape[run_axis] as usize, shape[run_axis + 1] as usize);
                Line { first: first + index * stride, len, step, above: &shape[1..run_axis] }
            }
            Self::Segments { offsets, width } => {
                let step = width as usize;
                let [start, end] = [0, 1].map(|next| offsets[index / step + next] as usize);
                Line { first: start * step + index % step, len: end - start, step, above: &[] }
            }
        }
    }
}

impl Line<'_> {
    pub fn is_empty(self) -> bool {
        self.len == 0 || self.above.contains(&0)
    }

    /// This line's items, of `size` bytes each. They are copied to `spare` only if they lie apart.
    pub fn gather<'a>(self, batch: &'a [u8], size: usize, spare: &'a mut Vec<u8>) -> &'a [u8] {
        if self.step == 1 && self.above.is_empty() {
            return &batch[self.first * size..][..self.len * size];
        }
        spare.clear();
        self.for_each_piece(&mut |first, len| spare.extend(&batch[first * size..][..len * size]));
        spare
    }

    /// Puts this line's items in their places.
    pub fn scatter(self, mut items: &[u8], size: usize, batch: &mut [u8]) {
        self.for_each_piece(&mut |first, len| {
            let piece;
            (piece, items) = items.split_at(len * size);
            batch[first * size..][..piece.len()].copy_from_slice(piece);
        });
    }

    /// Visits the start and the length of each contiguous piece, in order.
    fn for_each_piece(self, visit: &mut impl FnMut(usize, usize)) {
        let Self { first, len, step, above } = self;
        match above {
            [] if step == 1 => visit(first, len),
            [] => (0..len).for_each(|index| visit(first + index * step, 1)),
            _ => {
                let stride = above[1..].iter().product::<u64>() as usize * len * step;
                for index in 0..above[0] as usize {
                    Self { first: first + index * stride, above: &above[2..], ..self }.for_each_piece(visit);
                }
            }
        }
    }
}
