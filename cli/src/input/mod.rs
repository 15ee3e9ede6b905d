//! Reads any supported file as a stream of little-endian values in row-major order.

mod array;
mod checkpoint;
mod detect;
mod fortran;
pub mod npy;
mod parts;
mod random;
mod raw;
mod side;
mod source;
pub mod text;
pub mod window;

pub use checkpoint::shards::paths as shards_of;
pub use parts::{Part, Skipped, Values};
pub use side::{IndexArgs, Side, text_options};
pub use source::Source;

use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use crate::gaps::Gaps;
use crate::output::Place;
use array::Array;
use detect::Content;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use text::{Blanks, TextArgs, VisitKey};

/// Where the values come from, and how to read them.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// A .npy, .npz, .safetensors, .index.json, raw or text file; standard input when absent or `-`
    #[arg(value_name = "INPUT")]
    pub path: Option<PathBuf>,
    /// N seeded random f32 values in [0, 1), in place of INPUT
    #[arg(long, value_name = "N", conflicts_with_all = ["path", "raw", "tensor", "column", "decimal"])]
    pub random: Option<u64>,
    /// The array of a .safetensors or .npz file that holds several
    #[arg(long, value_name = "NAME", conflicts_with = "raw")]
    pub tensor: Option<String>,
    /// The type of raw or text input
    #[arg(long, value_name = "T")]
    pub dtype: Option<Dtype>,
    /// Read raw little-endian values, whatever the file is called or begins with
    #[arg(long)]
    pub raw: bool,
    #[command(flatten)]
    pub text: TextArgs,
    /// Whether an array of strings will do, as it does for keys.
    #[arg(skip)]
    pub takes_strings: bool,
}

/// An input whose format is known.
pub enum Format {
    Binary(Input),
    Text(Source),
}

impl InputArgs {
    pub fn file(&self) -> Option<&Path> {
        self.path.as_deref().filter(|path| path.as_os_str() != "-")
    }

    pub fn name(&self) -> String {
        match self.file() {
            Some(path) => path.display().to_string(),
            None => if self.random.is_some() { "--random" } else { "standard input" }.into(),
        }
    }

    /// Where the values are read from, unless they are made up.
    pub fn place(&self) -> Option<Place> {
        self.random.is_none().then(|| Place::input("the input", self.file().unwrap_or(Path::new("-"))))
    }

    pub fn open(&self, blanks: Blanks) -> Result<Input> {
        self.open_keyed(blanks, &mut |_| Ok(()))
    }

    /// As [`open`](Self::open), and visits the keys in the column that [`TextArgs::by`] names.
    pub fn open_keyed(&self, blanks: Blanks, visit_key: VisitKey) -> Result<Input> {
        let name = self.name();
        match self.format()? {
            Format::Binary(input) => Ok(input),
            Format::Text(reader) => {
                let input = text::read(reader, self, blanks, visit_key);
                Ok(Input { name: name.clone(), ..input.map_err(|failure| failure.in_file(&name))? })
            }
        }
    }

    pub fn format(&self) -> Result<Format> {
        let input = match self.content()? {
            Content::Text(source) => return Ok(Format::Text(source)),
            Content::Values(input) => input,
            Content::Array(array, source) => self.open_array(&array, source)?,
            Content::Checkpoint(checkpoint) => {
                checkpoint.open(checkpoint.choose(self.tensor.as_deref())?, self.takes_strings)?
            }
        };
        self.check_dtype(input.dtype, &input.name)?;
        Ok(Format::Binary(input))
    }

    /// What the input holds. The options that do not apply to it are refused.
    fn content(&self) -> Result<Content> {
        let name = self.name();
        let mut content = match self.random {
            Some(count) => Content::Values(random::open(count)),
            None => detect::detect(self).map_err(|failure| failure.in_file(&name))?,
        };
        if self.tensor.is_some() && !matches!(content, Content::Checkpoint(_)) {
            refuse!("{name} is not a .safetensors or .npz file, so --tensor does not apply; leave it out");
        }
        if !matches!(content, Content::Text(_)) {
            if self.text.by.is_some() {
                refuse!("{name} is not a text table, so --by has no column to read; give the keys to --by-file");
            }
            if self.text != TextArgs::default() {
                let other = if matches!(content, Content::Checkpoint(_)) { "--tensor" } else { "--axis" };
                refuse!(
                    "{name} is not text, so --column, --header and their like do not apply; for an array, see {other}"
                );
            }
        }
        if let Content::Values(input) = &mut content {
            input.name = name;
        }
        Ok(content)
    }

    fn open_array(&self, array: &Array, source: Source) -> Result<Input> {
        Ok(Input {
            name: self.name(),
            ..array.open(source, self.takes_strings).map_err(|failure| failure.in_file(&self.name()))?
        })
    }

    /// `name` holds values of type `held`.
    fn check_dtype(&self, held: Dtype, name: &str) -> Result<()> {
        match self.dtype.filter(|&asked| asked != held) {
            Some(asked) => refuse!("{name} holds {held}, not {asked}; leave out --dtype, which converts nothing"),
            None => Ok(()),
        }
    }
}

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
    /// Of an array of strings, whose values are their letters.
    pub string_len: Option<usize>,
    reader: Source,
    big_endian: bool,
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

    /// Reads the values that go with `items`, which are one for each cell from `first` on, and drops the items of gaps.
    /// Returns whether the input had as many.
    pub fn read_beside(&mut self, chunk: &mut Chunk, items: &mut Chunk, size: usize, first: u64) -> Result<bool> {
        if let Some(gaps) = &self.gaps {
            let kept = gaps.close_up(items.resize(items.len), size, first);
            items.resize(kept);
        }
        Ok(self.read(chunk, items.len / size)? == items.len / size)
    }

    /// Replaces the chunk with the next `most` values, or with fewer if the input ends first.
    pub fn read(&mut self, chunk: &mut Chunk, most: usize) -> Result<usize> {
        self.read_unnamed(chunk, most).map_err(|failure| failure.in_file(&self.name))
    }

    /// Lets [`step_back`](Self::step_back) return as far as here.
    pub fn keep_for_rereading(&mut self) {
        self.reader.rereadable();
    }

    /// Has the last `count` values come again.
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
            None if filled % size != 0 => return Err(raw::ragged_end(filled as u64, self.dtype)),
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

#[cfg(test)]
mod tests;
