//! Stretches of one open file, each read as if it were a file of its own.

use super::source::Reread;
use crate::failure::{Failure, Result};
use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

pub trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

pub type Shared = Rc<RefCell<dyn Seekable>>;

pub fn open(path: &Path) -> Result<Shared> {
    Ok(Rc::new(RefCell::new(File::open(path).map_err(Failure::reading)?)))
}

pub struct Window {
    file: Shared,
    /// What has yet to be read.
    left: Range<u64>,
}

impl Window {
    pub fn new(file: &Shared, bytes: Range<u64>) -> Self {
        Self { file: file.clone(), left: bytes }
    }
}

impl Read for Window {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.borrow_mut();
        file.seek(SeekFrom::Start(self.left.start))?;
        let most = (self.left.end - self.left.start).min(buffer.len() as u64) as usize;
        let count = file.read(&mut buffer[..most])?;
        self.left.start += count as u64;
        Ok(count)
    }
}

impl Reread for Window {
    fn step_back(&mut self, bytes: u64) -> io::Result<()> {
        self.left.start -= bytes;
        Ok(())
    }
}
