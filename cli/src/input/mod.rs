//! Reads any supported file as a stream of little-endian values in row-major order.

mod fortran;
pub mod npy;
mod random;
mod raw;
mod side;
mod source;
pub mod text;

pub use side::{IndexArgs, Side};
pub use source::Source;

use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use crate::output::{self, Place};
use std::fs::File;
use std::io::{self, Cursor, IsTerminal, Read};
use std::path::{Path, PathBuf};
use text::{Blanks, Guess, TextArgs, Visit};

/// Where the values come from, and how to read them.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// A .npy, raw or text file; standard input when absent or `-`
    #[arg(value_name = "INPUT")]
    pub path: Option<PathBuf>,
    /// N seeded random f32 values in [0, 1), in place of INPUT
    #[arg(long, value_name = "N", conflicts_with_all = ["path", "raw", "column", "decimal"])]
    pub random: Option<u64>,
    /// The type of raw or text input
    #[arg(long, value_name = "T")]
    pub dtype: Option<Dtype>,
    /// Read raw little-endian values, as for a .bin or .raw file
    #[arg(long)]
    pub raw: bool,
    #[command(flatten)]
    pub text: TextArgs,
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

    /// Opens the values, and says what had to be guessed about them.
    pub fn open(&self, blanks: Blanks) -> Result<Input> {
        self.open_keyed(blanks, &mut |_, _| Ok(()))
    }

    /// As [`open`](Self::open), and visits the keys in the column that [`TextArgs::by`] names.
    pub fn open_keyed(&self, blanks: Blanks, visit_key: Visit) -> Result<Input> {
        let mut guesses = Vec::new();
        let input = self.open_quietly(blanks, &mut guesses, visit_key);
        // A wrong guess may be why it failed.
        self.report(&guesses);
        input
    }

    fn open_quietly(&self, blanks: Blanks, guesses: &mut Vec<Guess>, visit_key: Visit) -> Result<Input> {
        let name = self.name();
        let input = match self.format()? {
            Format::Binary(input) => input,
            Format::Text(reader) => {
                text::read(reader, self, blanks, guesses, visit_key).map_err(|failure| failure.in_file(&name))?
            }
        };
        Ok(Input { name, ..input })
    }

    pub fn report(&self, guesses: &[Guess]) {
        for Guess { decision, remedy } in guesses {
            output::note(&format!("note: {}: {decision}; {remedy}", self.name()));
        }
    }

    pub fn format(&self) -> Result<Format> {
        let format = match self.random {
            Some(count) => Format::Binary(random::open(count)),
            None => self.detect().map_err(|failure| failure.in_file(&self.name()))?,
        };
        if let Format::Binary(input) = &format {
            if self.text.by.is_some() {
                refuse!(
                    "{} is not a text table, so --by has no column to read; give the keys to --by-file",
                    self.name()
                );
            }
            if let Some(option) = self.text.first_given() {
                refuse!("{} is not text, so {option} does not apply; for an array, see --axis", self.name());
            }
            if let Some(asked) = self.dtype.filter(|&asked| asked != input.dtype) {
                refuse!(
                    "{} holds {}, not {asked}; leave out --dtype, which converts nothing",
                    self.name(),
                    input.dtype
                );
            }
        }
        Ok(format)
    }

    fn detect(&self) -> Result<Format> {
        let (mut reader, size) = open_bytes(self.file())?;
        let mut magic = Vec::new();
        reader.by_ref().take(npy::MAGIC.len() as u64).read_to_end(&mut magic).map_err(Failure::reading)?;
        let extension = self.file().and_then(Path::extension).map(|extension| extension.to_ascii_lowercase());
        let named = |name: &str| extension.as_ref().is_some_and(|extension| extension == name);
        match &mut reader {
            Source::Rereadable(file) => file.step_back(magic.len() as u64).map_err(Failure::reading)?,
            Source::Once(_) => reader = Source::Once(Box::new(Cursor::new(magic.clone()).chain(reader))),
        }
        if magic == npy::MAGIC {
            if self.raw {
                refuse!("this is a .npy file, whose header would count as values; leave out --raw");
            }
            npy::open(reader, size, self.dtype).map(Format::Binary)
        } else if self.raw || named("bin") || named("raw") {
            raw::open(reader, size, self.dtype).map(Format::Binary)
        } else if magic.starts_with(b"PK\x03\x04") || magic.starts_with(b"\x1f\x8b") {
            refuse!("this is an archive (.npz, .xlsx, .zip or .gz); unpack or export it as .npy or text first")
        } else if named("npy") {
            refuse!("this does not begin as a .npy file does; save it again with numpy.save, or rename it")
        } else {
            Ok(Format::Text(reader))
        }
    }
}

/// A file or standard input, with its size if it has one.
fn open_bytes(path: Option<&Path>) -> Result<(Source, Option<u64>)> {
    let Some(path) = path else {
        if io::stdin().is_terminal() {
            output::note("reading standard input; type the values, then end the input (Ctrl-D)");
        }
        return Ok((Source::Once(Box::new(io::stdin().lock())), None));
    };
    if path.is_dir() {
        refuse!("this is a directory; name a file in it");
    }
    let file = File::open(path).map_err(Failure::reading)?;
    // Pipes, devices and /proc report a size of 0 whatever they hold.
    let size = file.metadata().ok().filter(|about| about.is_file() && about.len() > 0).map(|about| about.len());
    Ok((if size.is_some() { Source::Rereadable(Box::new(file)) } else { Source::Once(Box::new(file)) }, size))
}

/// Values that are read from first to last.
pub struct Input {
    pub name: String,
    pub dtype: Dtype,
    /// Unknown for raw values on a pipe.
    pub shape: Option<Vec<u64>>,
    /// How many values have been read.
    pub position: u64,
    reader: Source,
    big_endian: bool,
}

impl Input {
    /// `reader` must hold exactly the values of `shape`, whose product fits in a `u64`.
    pub fn new(reader: Source, dtype: Dtype, shape: Option<Vec<u64>>) -> Self {
        Self { name: "input".into(), dtype, shape, position: 0, reader, big_endian: false }
    }

    /// How many values there are in all, if that is known ahead.
    pub fn count(&self) -> Option<u64> {
        self.shape.as_ref().map(|shape| shape.iter().product())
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
        if self.count().is_some_and(|count| count - self.position > most as u64) {
            return Ok(false);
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
        if len > 8 * self.words.len() {
            self.words.resize(len.div_ceil(8), 0);
        }
        self.len = len;
        &mut bytemuck::cast_slice_mut(&mut self.words)[..len]
    }
}

#[cfg(test)]
mod tests;
