//! The shape of an input, and the axes to work along.

use crate::plan::core::{Count, Source, View};
use crate::types::{Counts, Layout};
use crate::wgsl::NONE;
use crate::{Error, Result};

#[derive(Clone, Debug, Default)]
pub(crate) struct Array {
    pub shape: Vec<u64>,
    pub axes: Vec<usize>,
    /// Bytes from one row of the last dimension to the next.
    pub row_pitch: Option<u64>,
    /// In elements, for each of two zipped ranges. With none an array is in row-major order.
    pub strides: [Option<Vec<u64>>; 2],
}

/// An input as an array.
#[derive(Debug)]
pub(crate) struct Shaped {
    pub source: Source,
    pub array: Array,
    /// The number of rows and their length, where a matrix has those on the GPU.
    pub live: [Option<Count>; 2],
}

impl Shaped {
    /// All of `source` as one line.
    pub fn whole(source: Source) -> Self {
        let array = Array { shape: vec![source.len.capacity], axes: vec![0], ..Array::default() };
        Self { live: [None, Some(source.len)], source, array }
    }
}

impl Array {
    pub fn counts(&self) -> Result<Counts> {
        if let Some(strides) = self.strides.iter().flatten().find(|strides| strides.len() != self.shape.len()) {
            return Err(Error::Invalid(format!(
                "the shape {:?} cannot have the strides {strides:?}; give one for each axis",
                self.shape
            )));
        }
        if self.is_strided() && self.row_pitch.is_some() {
            return Err(Error::Invalid("an array cannot have both strides and a row pitch; keep the strides".into()));
        }
        Counts::of(&self.shape, &self.axes)
    }

    pub fn is_strided(&self) -> bool {
        self.strides.iter().any(Option::is_some)
    }

    /// Whether it is in row-major order with no gaps.
    pub fn is_dense(&self) -> bool {
        !self.is_strided() && self.row_pitch.is_none()
    }

    /// Its axis, if it has only one and is in row-major order.
    pub fn plain_axis(&self) -> Option<usize> {
        if let [axis] = self.axes[..] { Some(axis).filter(|_| !self.is_strided()) } else { None }
    }

    pub fn width(&self) -> u64 {
        self.shape.last().copied().unwrap_or(1)
    }

    pub fn strides_of(&self, range: usize) -> Option<&[u64]> {
        self.strides[range].as_deref().or(self.strides[0].as_deref())
    }

    /// The elements of a range from its first to the last that it reads, if it has no pitch.
    pub fn reach(&self, range: usize) -> Result<u64> {
        let elements = self.counts()?.elements;
        let Some(strides) = self.strides_of(range).filter(|_| elements > 0) else { return Ok(elements) };
        let spans = self.shape.iter().zip(strides).map(|(size, &stride)| (size - 1).saturating_mul(stride));
        Ok(spans.fold(1, u64::saturating_add))
    }

    /// What it reads of a range, once that is known to lie within `view`. With a pitch, each row is an element.
    pub fn read_in(&self, range: usize, view: View) -> Result<View> {
        let elements = self.reach(range)?;
        if self.strides_of(range).is_some() {
            return view.take("input", elements, "as far as its strides reach");
        }
        let Some(pitch) = self.row_pitch.filter(|_| elements > 0) else {
            return view.take("input", elements, "as many as its shape has");
        };
        view.take("input", self.width(), "as many as a row has")?;
        let (rows, alignment) = (elements / self.width(), view.layout.alignment());
        let row = (self.width() - 1).saturating_mul(view.stride).saturating_add(view.size());
        if pitch < row || !pitch.is_multiple_of(alignment.into()) {
            return Err(Error::Range(format!(
                "the row pitch is {pitch} bytes; make it a multiple of {alignment} and at least a row's {row}"
            )));
        }
        let room = (rows - 1).saturating_mul(pitch).saturating_add(row);
        if room > view.room {
            return Err(Error::Range(format!(
                "{rows} rows at this pitch take {room} bytes but the input has {}; enlarge it",
                view.room
            )));
        }
        let layout = Layout { size: u32::try_from(row).unwrap_or(NONE), ..view.layout };
        Ok(View { stride: if rows > 1 { pitch } else { row }, len: rows, room, layout, ..view })
    }
}
