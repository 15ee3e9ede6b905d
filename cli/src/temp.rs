//! Bytes that are written now and read back later. They stay in memory up to a limit, and then go to a temporary file.

use crate::failure::{Failure, Result};
use std::io::{BufWriter, Seek, Write};
use tempfile::SpooledTempFile;

const IN_MEMORY: usize = 16 << 20;

pub fn spooled_file() -> SpooledTempFile {
    SpooledTempFile::new(IN_MEMORY)
}

pub struct TempBuffer(BufWriter<SpooledTempFile>);

impl TempBuffer {
    pub fn new() -> Self {
        Self(BufWriter::new(spooled_file()))
    }

    #[inline]
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.write_all(bytes).map_err(Failure::spooling)
    }

    pub fn rewind(&mut self) -> Result<()> {
        self.0.rewind().map_err(Failure::spooling)
    }

    pub fn into_reader(mut self) -> Result<SpooledTempFile> {
        self.rewind()?;
        self.0.into_inner().map_err(|error| Failure::spooling(error.into_error()))
    }
}
