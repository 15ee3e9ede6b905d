//! The bytes of an input, and the way back to those that were read already.

use crate::failure::{Failure, Result};
use crate::temp;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use tempfile::SpooledTempFile;

pub enum Source {
    /// A pipe, say.
    Once(Box<dyn Read>),
    Rereadable(Box<dyn Reread>),
}

pub trait Reread: Read {
    fn step_back(&mut self, bytes: u64) -> io::Result<()>;
}

impl Source {
    /// From here on, what could be read only once is copied as it passes.
    pub fn rereadable(&mut self) -> &mut dyn Reread {
        if let Self::Once(reader) = self {
            let reader = std::mem::replace(reader, Box::new(io::empty()));
            *self = Self::Rereadable(Box::new(Copying { reader, copy: temp::spooled_file() }));
        }
        let Self::Rereadable(reader) = self else { unreachable!("it has just been made so") };
        &mut **reader
    }

    /// Reads a temporary file to its end, `size` bytes at a time.
    pub fn for_each_chunk(mut self, size: usize, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut bytes = Vec::new();
        while self.by_ref().take(size as u64).read_to_end(&mut bytes).map_err(Failure::spooling)? > 0 {
            visit(&bytes)?;
            bytes.clear();
        }
        Ok(())
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Once(reader) => reader.read(buffer),
            Self::Rereadable(reader) => reader.read(buffer),
        }
    }
}

impl Reread for File {
    fn step_back(&mut self, bytes: u64) -> io::Result<()> {
        self.seek_relative(-(bytes as i64))
    }
}

impl Reread for SpooledTempFile {
    fn step_back(&mut self, bytes: u64) -> io::Result<()> {
        self.seek_relative(-(bytes as i64))
    }
}

struct Copying {
    reader: Box<dyn Read>,
    copy: SpooledTempFile,
}

impl Read for Copying {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let copied = self.copy.read(buffer)?;
        if copied > 0 {
            return Ok(copied);
        }
        let count = self.reader.read(buffer)?;
        self.copy.write_all(&buffer[..count]).map_err(|error| {
            io::Error::other(format!("its copy cannot be kept: {error}; point TMPDIR at a directory with room"))
        })?;
        Ok(count)
    }
}

impl Reread for Copying {
    fn step_back(&mut self, bytes: u64) -> io::Result<()> {
        self.copy.step_back(bytes)
    }
}
