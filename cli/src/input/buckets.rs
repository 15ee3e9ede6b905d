//! Numbered buckets of bytes that are filled in any order and then read back one by one. They share one temporary
//! file, so neither memory nor the number of open files grows with them.

use super::source::Source;
use super::window::{Shared, Window};
use crate::failure::{Failure, Result};
use crate::temp;
use std::cell::RefCell;
use std::io::{self, Cursor, Read, Write};
use std::ops::Range;
use std::rc::Rc;
use tempfile::SpooledTempFile;

/// The bytes that all buckets together may buffer in memory.
const HELD: usize = 16 << 20;

pub struct TempBuckets {
    file: SpooledTempFile,
    len: u64,
    block_size: usize,
    buckets: Vec<Bucket>,
}

#[derive(Clone, Default)]
struct Bucket {
    blocks: Vec<Range<u64>>,
    held: Vec<u8>,
}

impl TempBuckets {
    pub fn new(buckets: usize) -> Self {
        let block_size = (HELD / buckets.max(1)).clamp(256, 1 << 16);
        Self { file: temp::spooled_file(), len: 0, block_size, buckets: vec![Bucket::default(); buckets] }
    }

    #[inline]
    pub fn write(&mut self, bucket: usize, bytes: &[u8]) -> Result<()> {
        if self.buckets[bucket].held.len() + bytes.len() > self.block_size {
            self.flush(bucket)?;
        }
        self.buckets[bucket].held.extend_from_slice(bytes);
        Ok(())
    }

    #[cold]
    fn flush(&mut self, bucket: usize) -> Result<()> {
        let Bucket { blocks, held } = &mut self.buckets[bucket];
        self.file.write_all(held).map_err(Failure::spooling)?;
        blocks.push(self.len..self.len + held.len() as u64);
        self.len += held.len() as u64;
        held.clear();
        Ok(())
    }

    /// The bytes of each bucket.
    pub fn into_sources(self) -> impl Iterator<Item = Source> {
        let file: Shared = Rc::new(RefCell::new(self.file));
        self.buckets.into_iter().map(move |Bucket { blocks, held }| {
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
