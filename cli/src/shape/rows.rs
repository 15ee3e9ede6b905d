//! A matrix that arrives some columns at a time, and leaves in row-major order.

use super::pump::Emit;
use crate::failure::{Failure, Result};
use crate::waiting;
use std::io::{Read, Seek, SeekFrom, Write};
use tempfile::SpooledTempFile;

/// A multiple of the size of any value.
const BYTES_AT_ONCE: u64 = 1 << 20;

pub struct Rows {
    file: SpooledTempFile,
    rows: usize,
    row_bytes: u64,
    /// The bytes of each row so far.
    filled: u64,
}

impl Rows {
    pub fn new(rows: usize, row_bytes: u64) -> Self {
        Self { file: waiting::spooled_file(), rows, row_bytes, filled: 0 }
    }

    /// `columns` are row-major in themselves.
    pub fn append(&mut self, columns: &[u8]) -> Result<()> {
        let part_bytes = columns.len() / self.rows;
        for (row, part) in (0u64..).zip(columns.chunks(part_bytes.max(1))) {
            let start = SeekFrom::Start(row.saturating_mul(self.row_bytes).saturating_add(self.filled));
            self.file.seek(start).and_then(|_| self.file.write_all(part)).map_err(Failure::spooling)?;
        }
        self.filled += part_bytes as u64;
        Ok(())
    }

    pub fn emit(mut self, emit: Emit) -> Result<()> {
        self.file.rewind().map_err(Failure::spooling)?;
        let mut bytes = Vec::new();
        while Read::take(&mut self.file, BYTES_AT_ONCE).read_to_end(&mut bytes).map_err(Failure::spooling)? > 0 {
            emit(&bytes)?;
            bytes.clear();
        }
        Ok(())
    }
}
