//! The buffers of one dispatch, behind a cache that starts empty.

use crate::fault::Result;
use crate::{Counts, Fault};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub const LINE_BYTES: u64 = 128;
const SECTOR_BYTES: u64 = 32;
const CACHED_SECTORS: u64 = (1 << 20) / SECTOR_BYTES;

pub type Words = Vec<u32>;
pub type Buffer = Arc<Mutex<Words>>;

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A part of a buffer, in bytes.
#[derive(Clone)]
pub struct Range {
    pub buffer: Buffer,
    pub offset: u64,
    pub size: u64,
}

impl std::fmt::Debug for Range {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} bytes from {}", self.size, self.offset)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Load,
    Store,
    Atomic,
}

struct Held<'a> {
    words: MutexGuard<'a, Words>,
    /// For each sector: twice the time at which it entered the cache, and 1 more if it has been written since.
    sectors: Vec<u64>,
}

/// A binding, in words of a held buffer.
struct Bound {
    held: usize,
    first: usize,
    len: u32,
}

pub struct Buffers<'a> {
    held: Vec<Held<'a>>,
    bindings: Vec<Bound>,
    /// Counts the sectors that have entered the cache. The cache is first in, first out, so this tells which are left.
    time: u64,
}

impl<'a> Buffers<'a> {
    pub fn new(ranges: &'a [Range]) -> Result<Self> {
        let mut buffers = Self { held: Vec::new(), bindings: Vec::new(), time: CACHED_SECTORS };
        for (index, range) in ranges.iter().enumerate() {
            let twin = ranges[..index].iter().position(|earlier| Arc::ptr_eq(&earlier.buffer, &range.buffer));
            let held = twin.map_or(buffers.held.len(), |twin| buffers.bindings[twin].held);
            if twin.is_none() {
                let words = lock(&range.buffer);
                buffers.held.push(Held { sectors: vec![0; words.len().div_ceil(SECTOR_BYTES as usize / 4)], words });
            }
            if range.offset + range.size > 4 * buffers.held[held].words.len() as u64 {
                return Err(Fault::OutOfBounds(format!("a binding of {range:?} ends past its buffer")));
            }
            buffers.bindings.push(Bound { held, first: range.offset as usize / 4, len: (range.size / 4) as u32 });
        }
        Ok(buffers)
    }

    /// The words of a binding.
    pub fn len(&self, binding: usize) -> u32 {
        self.bindings[binding].len
    }

    pub fn word(&mut self, binding: usize, word: u32) -> Result<&mut u32> {
        let Bound { held, first, len } = self.bindings[binding];
        if word >= len {
            return Err(Fault::OutOfBounds(format!("word {word} of a binding of {len}")));
        }
        Ok(&mut self.held[held].words[first + word as usize])
    }

    /// Counts one access of a subgroup. A vector is aligned, so its first word tells its sector.
    pub fn count(&mut self, binding: usize, words: impl Iterator<Item = u32>, access: Access, counts: &mut Counts) {
        let Bound { held, first, .. } = self.bindings[binding];
        let (mut lines, mut distinct) = ([0; 64], 0);
        for word in words {
            let byte = 4 * (first as u64 + u64::from(word));
            if !lines[..distinct].iter().rev().any(|&line| line == byte / LINE_BYTES) {
                lines[distinct] = byte / LINE_BYTES;
                distinct += 1;
            }
            let sector = &mut self.held[held].sectors[(byte / SECTOR_BYTES) as usize];
            if self.time - *sector / 2 >= CACHED_SECTORS {
                self.time += 1;
                *sector = 2 * self.time;
                counts.bytes += if access == Access::Store { 0 } else { SECTOR_BYTES };
            }
            // A written sector goes back to memory once, however often it is written while it is cached.
            if access != Access::Load && *sector & 1 == 0 {
                *sector |= 1;
                counts.bytes += SECTOR_BYTES;
            }
        }
        counts.requests += distinct as u64;
    }
}
