//! Workgroup memory, and its banks.

use super::buffers::Access;
use crate::fault::Result;
use crate::{Counts, Fault};

const BANKS: usize = 32;

pub struct WorkgroupMemory {
    words: Vec<Option<u32>>,
    /// For each word: the number of the last access that touched it.
    last_access: Vec<u64>,
    accesses: u64,
}

impl WorkgroupMemory {
    pub fn new(words: u32) -> Self {
        Self { words: vec![None; words as usize], last_access: vec![0; words as usize], accesses: 0 }
    }

    pub fn reset(&mut self, to_zero: bool) {
        self.words.fill(to_zero.then_some(0));
    }

    pub fn read(&self, word: u32) -> Result<u32> {
        self.words[word as usize].ok_or_else(|| Fault::Unwritten(format!("word {word}")))
    }

    pub fn write(&mut self, word: u32, value: u32) {
        self.words[word as usize] = Some(value);
    }

    /// Counts one access of a subgroup. A bank serves one word in a cycle, to any number of lanes unless they are atomics.
    pub fn count(&mut self, words: impl Iterator<Item = u32>, access: Access, counts: &mut Counts) {
        self.accesses += 1;
        let mut turns = [0u64; BANKS];
        for word in words {
            let is_new = std::mem::replace(&mut self.last_access[word as usize], self.accesses) != self.accesses;
            turns[word as usize % BANKS] += u64::from(is_new || access == Access::Atomic);
        }
        let cycles = turns.into_iter().max().unwrap_or(0);
        counts.shared += cycles;
        counts.conflicts += cycles - turns.iter().sum::<u64>().div_ceil(BANKS as u64);
    }
}
