//! Many streams of bytes in one temporary file, so that neither memory nor open files grow with their number.

use crate::failure::{Failure, Result};
use crate::input::Source;
use crate::input::window::{Shared, Window};
use crate::waiting;
use std::cell::RefCell;
use std::io::{self, Cursor, Read, Write};
use std::ops::Range;
use std::rc::Rc;
use tempfile::SpooledTempFile;

/// The bytes that all strips together may hold back.
const HELD: usize = 16 << 20;

pub struct Shelf {
    file: SpooledTempFile,
    len: u64,
    block_size: usize,
    strips: Vec<Strip>,
}

#[derive(Clone, Default)]
struct Strip {
    blocks: Vec<Range<u64>>,
    held: Vec<u8>,
}

impl Shelf {
    pub fn new(strips: usize) -> Self {
        let block_size = (HELD / strips.max(1)).clamp(256, 1 << 16);
        Self { file: waiting::spooled_file(), len: 0, block_size, strips: vec![Strip::default(); strips] }
    }

    #[inline]
    pub fn write(&mut self, strip: usize, bytes: &[u8]) -> Result<()> {
        if self.strips[strip].held.len() + bytes.len() > self.block_size {
            self.put_away(strip)?;
        }
        self.strips[strip].held.extend_from_slice(bytes);
        Ok(())
    }

    #[cold]
    fn put_away(&mut self, strip: usize) -> Result<()> {
        let Strip { blocks, held } = &mut self.strips[strip];
        self.file.write_all(held).map_err(Failure::spooling)?;
        blocks.push(self.len..self.len + held.len() as u64);
        self.len += held.len() as u64;
        held.clear();
        Ok(())
    }

    /// The bytes of each strip.
    pub fn into_sources(self) -> impl Iterator<Item = Source> {
        let file: Shared = Rc::new(RefCell::new(self.file));
        self.strips.into_iter().map(move |Strip { blocks, held }| {
            let blocks = Blocks { open: Window::new(&file, 0..0), file: file.clone(), rest: blocks.into_iter() };
            Source::Once(Box::new(blocks.chain(Cursor::new(held))))
        })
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
