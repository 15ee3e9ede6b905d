//! Reads values in batches, as little-endian bytes in row-major order.

use super::gaps::Gaps;
use super::source::Source;
use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use std::io::{self, Read};
use std::rc::Rc;

/// Values that are read from first to last.
pub struct Input {
    pub name: String,
    pub dtype: Dtype,
    /// Unknown for raw values on a pipe.
    pub shape: Option<Vec<u64>>,
    /// How many values have been read.
    pub position: u64,
    /// The missing values of a column of integers, where their places count. They are not among the values.
    pub gaps: Option<Rc<Gaps>>,
    /// For an array of strings, the letters in each. Every letter is then one value.
    pub string_len: Option<usize>,
    pub reader: Source,
    pub big_endian: bool,
}

impl Input {
    /// `reader` must hold exactly the values of `shape`, whose product fits in a `u64`.
    pub fn new(reader: Source, dtype: Dtype, shape: Option<Vec<u64>>) -> Self {
        Self {
            name: "input".into(),
            dtype,
            shape,
            position: 0,
            gaps: None,
            string_len: None,
            reader,
            big_endian: false,
        }
    }

    /// How many values there are in all, if that is known ahead.
    pub fn count(&self) -> Option<u64> {
        self.shape.as_ref().map(|shape| shape.iter().product())
    }

    /// How many values and gaps there are in all, if that is known ahead.
    pub fn cells(&self) -> Option<u64> {
        self.count().map(|count| count + self.gaps.as_ref().map_or(0, |gaps| gaps.count()))
    }

    /// Replaces the chunk with the next `most` values, or with fewer if the input ends first.
    pub fn read(&mut self, chunk: &mut Chunk, most: usize) -> Result<usize> {
        self.read_unnamed(chunk, most).map_err(|failure| failure.in_file(&self.name))
    }

    /// Lets [`step_back`](Self::step_back) return as far as here.
    pub fn keep_for_rereading(&mut self) {
        self.reader.rereadable();
    }

    /// Goes back by `count` values, so that they are read again.
    pub fn step_back(&mut self, count: u64) -> Result<()> {
        self.position -= count;
        let bytes = count * self.dtype.size() as u64;
        self.reader.rereadable().step_back(bytes).map_err(|error| Failure::reading(error).in_file(&self.name))
    }

    /// Replaces the chunk with all the values that are left. It returns false if they are more than `most`.
    pub fn read_all(&mut self, chunk: &mut Chunk, most: usize) -> Result<bool> {
        const STEP: usize = 1 << 20;
        match self.count().map(|count| count - self.position) {
            Some(left) if left > most as u64 => return Ok(false),
            Some(left) => return self.read(chunk, left as usize).map(|_| true),
            None => {}
        }
        let mut part = Chunk::default();
        chunk.resize(0);
        while self.read(&mut part, STEP)? > 0 {
            chunk.append(part.bytes());
            if chunk.len > most * self.dtype.size() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn read_unnamed(&mut self, chunk: &mut Chunk, most: usize) -> Result<usize> {
        let (size, total) = (self.dtype.size(), self.count());
        let wanted = total.map_or(most, |total| (total - self.position).min(most as u64) as usize);
        let filled = fill(&mut self.reader, chunk.resize(wanted * size)).map_err(Failure::reading)?;
        let bytes = chunk.resize(filled);
        self.position += (filled / size) as u64;
        match total {
            Some(total) if filled < wanted * size => {
                refuse!("it ends after {} of its {total} values; copy or save it again", self.position)
            }
            Some(total)
                if total == self.position && fill(&mut self.reader, &mut [0]).map_err(Failure::reading)? > 0 =>
            {
                refuse!("more bytes follow its {total} values; save one array to a file")
            }
            None if filled % size != 0 => return Err(ragged_end(filled as u64, self.dtype)),
            _ => {}
        }
        if self.big_endian {
            bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
        }
        if self.dtype == Dtype::Bool {
            // As in NumPy, any byte but 0 is true.
            bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
        }
        Ok(filled / size)
    }
}

/// The error for bytes that end in the middle of a value.
pub fn ragged_end(bytes: u64, dtype: Dtype) -> Failure {
    let (width, extra) = (dtype.size(), bytes % dtype.size() as u64);
    Failure::Usage(format!(
        "its last {dtype} has only {extra} of {width} bytes; check --dtype, and that the data is complete"
    ))
}

/// Reads until `buffer` is full or the reader ends.
fn fill(reader: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match reader.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

/// A reusable run of bytes, aligned for any element type.
#[derive(Default)]
pub struct Chunk {
    words: Vec<u64>,
    len: usize,
}

impl Chunk {
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len]
    }

    pub fn append(&mut self, bytes: &[u8]) {
        let held = self.len;
        self.resize(held + bytes.len())[held..].copy_from_slice(bytes);
    }

    /// Sets the length, keeping the bytes that were there.
    pub fn resize(&mut self, len: usize) -> &mut [u8] {
        if self.words.is_empty() {
            // Zeros that the system gives cost nothing until they are used.
            self.words = vec![0; len.div_ceil(8)];
        } else if len > 8 * self.words.len() {
            self.words.resize(len.div_ceil(8), 0);
        }
        self.len = len;
        &mut bytemuck::cast_slice_mut(&mut self.words)[..len]
    }
}
