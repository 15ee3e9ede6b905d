//! One .npy file inside a zip archive.

use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use crate::formats::array::Array;
use crate::formats::npy;
use crate::input::window::{Shared, Window};
use crate::input::{Reread, Source};
use flate2::Crc;
use flate2::read::DeflateDecoder;
use std::io::{self, Read};
use std::ops::Range;
use zip::CompressionMethod;
use zip::read::ZipFile;

/// Deflate cannot pack more bytes than this into one.
const MAX_RATIO: u64 = 1032;
/// A member that has to be held whole is taken for a zip bomb if it is over this size and packed over this ratio.
const BOMB: (u64, u64) = (256 << 20, 100);

pub(super) struct Member {
    packed: Range<u64>,
    is_deflated: bool,
    size: u64,
    checksum: u32,
    pub header_size: u64,
}

impl Member {
    pub fn of(entry: &ZipFile<impl Read>, directory_start: u64) -> Result<Self> {
        let is_deflated = entry.compression() == CompressionMethod::DEFLATE;
        if entry.encrypted() || !is_deflated && entry.compression() != CompressionMethod::STORE {
            refuse!("it is encrypted, or neither stored nor deflated; save it with numpy.savez or savez_compressed");
        }
        let (size, packed_size) = (entry.size(), entry.compressed_size());
        let packed = entry.data_start().and_then(|start| Some(start..start.checked_add(packed_size)?));
        let most = packed_size.saturating_mul(if is_deflated { MAX_RATIO } else { 1 });
        match packed.filter(|packed| packed.end <= directory_start && size <= most) {
            Some(packed) => Ok(Self { packed, is_deflated, size, checksum: entry.crc32(), header_size: 0 }),
            None => refuse!("it declares {size} bytes, more than the archive holds for it; copy or save it again"),
        }
    }

    pub fn read_header(&mut self, file: &Shared, asked: Option<Dtype>) -> Result<Array> {
        let array;
        (array, self.header_size) = npy::read_header(&mut self.bytes(file), Some(self.size), asked)?;
        let (size, packed_size) = (self.size, self.packed.end - self.packed.start);
        if array.is_reordered() && size > BOMB.0 && size / BOMB.1 > packed_size {
            refuse!(
                "its {packed_size} bytes unpack to {size}, as a zip bomb's do, and in Fortran order all must be held; \
                 save it in C order"
            );
        }
        Ok(array)
    }

    fn bytes(&self, file: &Shared) -> Source {
        let window = Window::new(file, self.packed.clone());
        if self.is_deflated {
            Source::Once(Box::new(Verified::new(DeflateDecoder::new(window), self.size, self.checksum)))
        } else {
            Source::Rereadable(Box::new(Verified::new(window, self.size, self.checksum)))
        }
    }

    /// The bytes from the first value on. The checksum covers the header too, so that is read and not skipped.
    pub fn values(&self, file: &Shared) -> Result<Source> {
        let mut bytes = self.bytes(file);
        io::copy(&mut bytes.by_ref().take(self.header_size), &mut io::sink()).map_err(Failure::reading)?;
        Ok(bytes)
    }
}

/// Fails if the bytes do not have the size and the checksum that the archive gives.
struct Verified<R> {
    reader: R,
    size: u64,
    checksum: u32,
    position: u64,
    /// The checksum of the first `summed` bytes. Bytes that are read again are not added again.
    crc: Crc,
    summed: u64,
}

impl<R> Verified<R> {
    fn new(reader: R, size: u64, checksum: u32) -> Self {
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
