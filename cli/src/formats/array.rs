//! What a header says of the values that follow it.

use super::fortran::RowMajor;
use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use crate::input::{Input, Source};
use crate::output;
use std::io::Read;

/// NumPy's own limit.
pub const MAX_AXES: usize = 64;

pub struct Array {
    /// For an unsupported type, the cause and the remedy.
    pub dtype: Result<Dtype, String>,
    /// For NumPy's strings, which only keys can be: the type of a letter, and how many each has.
    pub strings: Option<(Dtype, usize)>,
    pub shape: Vec<u64>,
    pub big_endian: bool,
    pub fortran_order: bool,
}

impl Array {
    /// Refuses a shape that is too large, or that `held` bytes do not fit. An unsupported type passes.
    pub fn check_size(&self, held: Option<u64>) -> Result<()> {
        let Some((dtype, len)) = self.dtype.as_ref().ok().map(|&dtype| (dtype, 1)).or(self.strings) else {
            return Ok(());
        };
        let (needed, shape) = (self.bytes(dtype.size() * len)?, &self.shape);
        match held {
            Some(held) if held < needed => {
                refuse!("its shape {shape:?} needs {needed} bytes of data, but it holds {held}; copy or save it again")
            }
            Some(held) if held > needed => {
                refuse!("more bytes follow the values of its shape {shape:?}; save one array to a file")
            }
            _ => Ok(()),
        }
    }

    /// `size` is that of one element.
    fn bytes(&self, size: usize) -> Result<u64> {
        let shape = &self.shape;
        // An empty array's other axes still make the shape of a result.
        let span = shape.iter().try_fold(size as u64, |span, &len| span.checked_mul(len.max(1)));
        let Some(span) = span else { refuse!("its shape {shape:?} is too large for any file; save the array again") };
        Ok(if shape.contains(&0) { 0 } else { span })
    }

    /// Whether all of it must be held, to be read in row-major order.
    pub fn is_reordered(&self) -> bool {
        self.fortran_order && !self.shape.contains(&0) && self.shape.iter().filter(|&&len| len > 1).count() > 1
    }

    /// `reader` is at the first value.
    pub fn open(&self, mut reader: Source, takes_strings: bool) -> Result<Input> {
        let strings = self.strings.filter(|_| takes_strings);
        let (dtype, len) =
            strings.map_or_else(|| self.dtype.clone().map(|dtype| (dtype, 1)), Ok).map_err(Failure::Usage)?;
        if self.is_reordered() {
            let needed = self.bytes(dtype.size() * len)?;
            let Some(mut bytes) = output::try_with_capacity(needed.saturating_add(1)) else {
                refuse!("a Fortran-order array must fit in memory, and its {needed} bytes do not; save it in C order")
            };
            reader.take(needed + 1).read_to_end(&mut bytes).map_err(Failure::reading)?;
            self.check_size(Some(bytes.len() as u64))?;
            reader = Source::Once(Box::new(RowMajor::new(bytes, dtype.size() * len, &self.shape)));
        }
        let string_len = strings.map(|(_, len)| len);
        let shape = self.shape.iter().copied().chain(string_len.map(|len| len as u64)).collect();
        Ok(Input { big_endian: self.big_endian, string_len, ..Input::new(reader, dtype, Some(shape)) })
    }
}
