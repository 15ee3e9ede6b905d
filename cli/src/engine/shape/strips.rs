//! A matrix in a temporary file, as strips of whole columns that lie one after another.

use super::pump::Emit;
use crate::dtype::Dtype;
use crate::failure::{Failure, Result};
use crate::input::{Chunk, Input, Source};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;

pub struct ColumnStrips {
    file: File,
    grid: Grid,
}

#[derive(Clone, Copy)]
struct Grid {
    rows: u64,
    columns: u64,
    /// The columns of each strip but the last. A strip is row-major in itself.
    width: u64,
    /// The bytes of a value.
    size: u64,
    /// The most values of a tile.
    batch: u64,
}

/// Values that are contiguous in the row-major matrix: some whole rows, or a part of one.
struct Tile {
    rows: u64,
    first_row: u64,
    columns: Range<u64>,
}

/// The part of a tile that lies in one strip, where it is contiguous.
struct Stretch {
    file_offset: u64,
    /// Its bytes within each row of the tile.
    in_row: Range<usize>,
}

impl Grid {
    fn tiles(self) -> impl Iterator<Item = Tile> {
        let height = (self.batch / self.columns).max(1);
        // Where a tile holds a strip's width, it ends with a strip.
        let span = if (self.width..self.columns).contains(&self.batch) {
            self.batch / self.width * self.width
        } else {
            self.batch
        };
        (0..self.rows).step_by(height as usize).flat_map(move |first_row| {
            (0..self.columns).step_by(span as usize).map(move |first| Tile {
                rows: height.min(self.rows - first_row),
                first_row,
                columns: first..self.columns.min(first + span),
            })
        })
    }

    fn stretches(self, tile: &Tile) -> impl Iterator<Item = Stretch> {
        let Range { start, end } = tile.columns;
        (start / self.width * self.width..end).step_by(self.width as usize).map(move |first| {
            let width = self.width.min(self.columns - first);
            let (from, to) = (first.max(start), end.min(first + width));
            let file_offset = (first * self.rows + tile.first_row * width + (from - first)) * self.size;
            let in_row = |column: u64| ((column - start) * self.size) as usize;
            Stretch { file_offset, in_row: in_row(from)..in_row(to) }
        })
    }

    fn row_bytes(self, tile: &Tile) -> usize {
        ((tile.columns.end - tile.columns.start) * self.size) as usize
    }
}

impl ColumnStrips {
    pub fn new(rows: u64, columns: u64, width: u64, size: usize, batch: u64) -> Result<Self> {
        let file = tempfile::tempfile().map_err(Failure::spooling)?;
        Ok(Self { file, grid: Grid { rows, columns, width, size: size as u64, batch } })
    }

    /// Fills the strips from a row-major matrix.
    pub fn scatter(&mut self, input: &mut Input, chunk: &mut Chunk) -> Result<()> {
        let mut bytes = Vec::new();
        for tile in self.grid.tiles() {
            let row_bytes = self.grid.row_bytes(&tile);
            input.read(chunk, (tile.rows * (tile.columns.end - tile.columns.start)) as usize)?;
            for stretch in self.grid.stretches(&tile) {
                bytes.clear();
                chunk.bytes().chunks_exact(row_bytes).for_each(|row| bytes.extend(&row[stretch.in_row.clone()]));
                self.file.seek(SeekFrom::Start(stretch.file_offset)).map_err(Failure::spooling)?;
                self.append(&bytes)?;
            }
        }
        Ok(())
    }

    /// The values strip by strip.
    pub fn into_input(mut self, dtype: Dtype) -> Result<Input> {
        self.file.rewind().map_err(Failure::spooling)?;
        Ok(Input::new(Source::Rereadable(Box::new(self.file)), dtype, Some(vec![self.grid.rows * self.grid.columns])))
    }

    /// Fills the strips in their own order.
    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(Failure::spooling)
    }

    /// Emits the matrix in row-major order.
    pub fn gather(mut self, emit: Emit) -> Result<()> {
        let (mut rows, mut bytes) = (Vec::new(), Vec::new());
        for tile in self.grid.tiles() {
            let row_bytes = self.grid.row_bytes(&tile);
            rows.resize(row_bytes * tile.rows as usize, 0);
            for stretch in self.grid.stretches(&tile) {
                bytes.resize(stretch.in_row.len() * tile.rows as usize, 0);
                self.file.seek(SeekFrom::Start(stretch.file_offset)).map_err(Failure::spooling)?;
                self.file.read_exact(&mut bytes).map_err(Failure::spooling)?;
                for (row, part) in rows.chunks_exact_mut(row_bytes).zip(bytes.chunks_exact(stretch.in_row.len())) {
                    row[stretch.in_row.clone()].copy_from_slice(part);
                }
            }
            emit(&rows)?;
        }
        Ok(())
    }
}
