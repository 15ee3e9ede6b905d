//! Holds a member of an archive to the size and the checksum that the archive gives it.

use crate::input::source::Reread;
use flate2::Crc;
use std::io::{self, Read};

pub struct Verified<R> {
    reader: R,
    size: u64,
    checksum: u32,
    position: u64,
    /// Of the first `summed` bytes. Those that are read again count once.
    crc: Crc,
    summed: u64,
}

impl<R> Verified<R> {
    pub fn new(reader: R, size: u64, checksum: u32) -> Self {
        Self { reader, size, checksum, position: 0, crc: Crc::new(), summed: 0 }
    }
}

impl<R: Read> Read for Verified<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged = |cause: &str| io::Error::other(format!("{cause}; copy or save it again"));
        let count = self.reader.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => damaged("its compressed data is damaged"),
        })?;
        let seen = (self.summed - self.position).min(count as u64) as usize;
        self.crc.update(&buffer[seen..count]);
        self.position += count as u64;
        self.summed = self.summed.max(self.position);
        if self.summed > self.size {
            return Err(damaged("it unpacks to more bytes than it declares"));
        }
        if self.summed == self.size && self.crc.sum() != self.checksum {
            return Err(damaged("its checksum does not match its bytes"));
        }
        Ok(count)
    }
}

impl<R: Reread> Reread for Verified<R> {
    fn step_back(&mut self, bytes: u64) -> io::Result<()> {
        self.position -= bytes;
        self.reader.step_back(bytes)
    }
}
