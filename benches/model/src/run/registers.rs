//! The registers of one subgroup.

use crate::program::{Alu, Chunk, Reg};

/// A bit for each lane.
pub type Mask = u64;

/// The lanes of `mask`, from the lowest.
pub fn lanes_of(mut mask: Mask) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// Each lane's bit of a chunk's mask. A table vectorises where shifts would not.
const BITS: Chunk = {
    let (mut bits, mut lane) = ([0; 32], 0);
    while lane < 32 {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

pub struct Registers {
    chunks: Vec<Chunk>,
    chunks_each: usize,
    fixed: Reg,
}

impl Registers {
    pub fn new(lanes: u32, fixed: &[u32], others: usize) -> Self {
        let chunks_each = lanes as usize / 32;
        let chunks = vec![[0; 32]; (fixed.len() + others) * chunks_each];
        let mut registers = Self { chunks, chunks_each, fixed: fixed.len() as Reg };
        (1..).zip(fixed).for_each(|(number, &word)| registers.of_mut(-number).fill(word));
        registers
    }

    fn first_chunk(&self, reg: Reg) -> usize {
        (reg + self.fixed) as usize * self.chunks_each
    }

    pub fn of(&self, reg: Reg) -> &[u32] {
        self.chunks[self.first_chunk(reg)..][..self.chunks_each].as_flattened()
    }

    pub fn of_mut(&mut self, reg: Reg) -> &mut [u32] {
        let first = self.first_chunk(reg);
        self.chunks[first..][..self.chunks_each].as_flattened_mut()
    }

    /// Gives each lane a vector of three, from register `first` on.
    pub fn set_vectors(&mut self, first: Reg, vector: impl Fn(u32) -> [u32; 3]) {
        for lane in 0..32 * self.chunks_each {
            (first..).zip(vector(lane as u32)).for_each(|(reg, word)| self.of_mut(reg)[lane] = word);
        }
    }

    pub fn copy(&mut self, to: Reg, from: Reg) {
        let (to, from) = (self.first_chunk(to), self.first_chunk(from));
        (0..self.chunks_each).for_each(|chunk| self.chunks[to + chunk] = self.chunks[from + chunk]);
    }

    pub fn assign(&mut self, to: Reg, from: Reg, mask: Mask) {
        let (to, from) = (self.first_chunk(to), self.first_chunk(from));
        for chunk in 0..self.chunks_each {
            let (old, new, mask) =
                (&self.chunks[to + chunk], &self.chunks[from + chunk], (mask >> (32 * chunk)) as u32);
            let taken = |lane: usize| if mask & BITS[lane] == 0 { 0 } else { u32::MAX };
            self.chunks[to + chunk] = std::array::from_fn(|lane| new[lane] & taken(lane) | old[lane] & !taken(lane));
        }
    }

    pub fn compute(&mut self, alu: Alu, to: Reg, from: [Reg; 3]) {
        let (to, from) = (self.first_chunk(to), from.map(|reg| self.first_chunk(reg)));
        for chunk in 0..self.chunks_each {
            (alu.all_lanes)(&mut self.chunks, to + chunk, from.map(|first| first + chunk));
        }
    }

    /// The lanes in which `reg` is not 0.
    pub fn truth(&self, reg: Reg) -> Mask {
        let of_chunk =
            |chunk: &Chunk| (0..32).fold(0, |mask, lane| mask | if chunk[lane] == 0 { 0 } else { BITS[lane] });
        let chunks = &self.chunks[self.first_chunk(reg)..][..self.chunks_each];
        chunks.iter().rev().fold(0, |mask: Mask, chunk| mask << 32 | Mask::from(of_chunk(chunk)))
    }
}
