//! Where the lines of a row-major array, or its segments, lie.

use crate::Result;
use crate::types::{Counts, check_covering, check_offsets, check_row_offsets};

/// The length of an axis, and the distance between its neighbouring elements.
type Dimension = (usize, usize);

/// The positions of the elements of each line.
#[derive(Debug)]
pub struct LineLayout<'a>(Cut<'a>);

#[derive(Debug)]
enum Cut<'a> {
    Axes { kept: Vec<Dimension>, along: Vec<Dimension> },
    Segments { offsets: &'a [u32], width: usize },
}

/// The positions of one line: `inner` is the last axis that it runs along, and `outer` are the others.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    first: usize,
    outer: &'a [Dimension],
    inner: Dimension,
}

impl<'a> LineLayout<'a> {
    /// The lines along `axes` of an array of `len` elements, in the row-major order of the other axes.
    pub fn axes(shape: &[u64], axes: &[usize], len: usize) -> Result<Self> {
        let lines = Counts::filled_by(shape, axes, len as u64)?.lines as usize;
        if len == 0 {
            return Ok(Self(Cut::Axes { kept: vec![(lines, 0)], along: vec![(0, 1)] }));
        }
        let dimension = |axis: usize| (shape[axis] as usize, shape[axis + 1..].iter().product::<u64>() as usize);
        let chosen =
            |is_along| (0..shape.len()).filter(|axis| axes.contains(axis) == is_along).map(dimension).collect();
        Ok(Self(Cut::Axes { kept: chosen(false), along: chosen(true) }))
    }

    /// Each column of each segment of rows of `width` elements.
    pub fn segments(offsets: &'a [u32], width: u32, len: usize) -> Result<Self> {
        if width == 1 { check_offsets(offsets, len as u64) } else { check_row_offsets(offsets, width, len as u64) }?;
        Ok(Self(Cut::Segments { offsets, width: width as usize }))
    }

    /// Segments that hold every element, as a scan needs.
    pub(crate) fn covering(offsets: &'a [u32], len: usize) -> Result<Self> {
        let layout = Self::segments(offsets, 1, len)?;
        check_covering(offsets, len as u64).map(|()| layout)
    }

    pub(crate) fn count(&self) -> usize {
        match &self.0 {
            Cut::Axes { kept, .. } => kept.iter().map(|(len, _)| len).product(),
            Cut::Segments { offsets, width } => (offsets.len() - 1) * width,
        }
    }

    /// The lines, in the order of their results.
    pub fn iter(&self) -> impl Iterator<Item = Line<'_>> {
        (0..self.count()).map(|index| match &self.0 {
            Cut::Axes { kept, along } => {
                let place = |(first, rest), (len, stride): &Dimension| (first + rest % len * stride, rest / len);
                let (&inner, outer) = along.split_last().unwrap_or((&(1, 1), &[]));
                Line { first: kept.iter().rfold((0, index), place).0, outer, inner }
            }
            &Cut::Segments { offsets, width } => {
                let [start, end] = [0, 1].map(|next| offsets[index / width + next] as usize);
                Line { first: start * width + index % width, outer: &[], inner: (end - start, width) }
            }
        })
    }
}

impl Line<'_> {
    /// This line's elements of `array`, in which each takes `size` items. They are copied to `spare` only if they are
    /// not contiguous.
    pub fn gather<'a, T: Copy>(self, array: &'a [T], size: usize, spare: &'a mut Vec<T>) -> &'a [T] {
        if let ([], (len, 1)) = (self.outer, self.inner) {
            return &array[self.first * size..][..len * size];
        }
        spare.clear();
        self.for_each_stretch(&mut |first, len| spare.extend_from_slice(&array[first * size..][..len * size]));
        spare
    }

    /// The reverse of [`gather`](Self::gather).
    pub(crate) fn scatter<T: Copy>(self, mut line: &[T], size: usize, array: &mut [T]) {
        self.for_each_stretch(&mut |first, len| {
            let stretch;
            (stretch, line) = line.split_at(len * size);
            array[first * size..][..stretch.len()].copy_from_slice(stretch);
        });
    }

    /// Visits the start and the length of each contiguous stretch, in order.
    fn for_each_stretch(self, visit: &mut impl FnMut(usize, usize)) {
        match (self.outer, self.inner) {
            ([], (len, 1)) => visit(self.first, len),
            ([], (len, stride)) => (0..len).for_each(|i| visit(self.first + i * stride, 1)),
            ([(len, stride), outer @ ..], _) => {
                (0..*len).for_each(|i| Self { first: self.first + i * stride, outer, ..self }.for_each_stretch(visit));
            }
        }
    }
}

/// The offsets of the runs among `len` keys. `continues(i)` says whether key `i` equals the one before it.
pub(crate) fn offsets_of_runs(len: usize, continues: impl Fn(usize) -> bool) -> Vec<u32> {
    (0..=len).filter(|&i| i == 0 || i == len || !continues(i)).map(|i| i as u32).collect()
}
