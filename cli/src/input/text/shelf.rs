//! One temporary file for all the columns of a table, so that neither memory nor open files grow with their number.

use super::spool::Store;
use crate::failure::{Failure, Result};
use crate::input::Source;
use crate::input::window::{Shared, Window};
use crate::waiting;
use std::cell::{Cell, RefCell};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::rc::Rc;
use tempfile::SpooledTempFile;

/// The bytes that all columns together may hold back.
const HELD: usize = 16 << 20;

#[derive(Clone)]
pub struct Shelf {
    file: Rc<RefCell<SpooledTempFile>>,
    block_size: usize,
    has_failed: Rc<Cell<bool>>,
}

impl Shelf {
    pub fn new(columns: usize) -> Self {
        let block_size = (HELD / columns.max(1)).clamp(64, 1 << 20);
        Self { file: Rc::new(RefCell::new(waiting::spooled_file())), block_size, has_failed: Rc::default() }
    }

    pub fn strip(&self) -> Strip {
        Strip { shelf: self.clone(), blocks: Vec::new(), held: Vec::new() }
    }

    /// Whether a failure was the file's, and no fault of the text.
    pub fn has_failed(&self) -> bool {
        self.has_failed.get()
    }

    fn append(&self, bytes: &[u8]) -> Result<Range<u64>> {
        let mut file = self.file.borrow_mut();
        let start = file.seek(SeekFrom::End(0)).and_then(|start| file.write_all(bytes).map(|()| start));
        let start = start.inspect_err(|_| self.has_failed.set(true)).map_err(Failure::spooling)?;
        Ok(start..start + bytes.len() as u64)
    }
}

/// One column's bytes, in blocks.
pub struct Strip {
    shelf: Shelf,
    blocks: Vec<Range<u64>>,
    held: Vec<u8>,
}

impl Store for Strip {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if self.held.len() + bytes.len() > self.shelf.block_size {
            self.blocks.push(self.shelf.append(&self.held)?);
            self.held.clear();
        }
        self.held.extend(bytes);
        Ok(())
    }

    fn into_source(mut self) -> Result<Source> {
        self.blocks.push(self.shelf.append(&self.held)?);
        let file: Shared = self.shelf.file;
        Ok(Source::Once(Box::new(Blocks { open: Window::new(&file, 0..0), file, rest: self.blocks.into_iter() })))
    }
}

struct Blocks {
    file: Shared,
    open: Window,
    rest: std::vec::IntoIter<Range<u64>>,
}

impl Read for Blocks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.open.read(buffer)?;
            let is_spent = count == 0 && !buffer.is_empty();
            let Some(next) = is_spent.then(|| self.rest.next()).flatten() else { return Ok(count) };
            self.open = Window::new(&self.file, next);
        }
    }
}
