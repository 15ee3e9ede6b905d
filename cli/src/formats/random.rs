//! Seeded random values, the same on every machine and in every release.

use crate::dtype::Dtype;
use crate::input::{Input, Reread, Source};
use std::io::{self, Read};

pub fn open(count: u64) -> Input {
    Input::new(Source::Rereadable(Box::new(Random { next: 0, count })), Dtype::F32, Some(vec![count]))
}

/// Yields whole values only, which is all that [`Input`] asks for until it probes the end.
struct Random {
    next: u64,
    count: u64,
}

impl Read for Random {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let first = self.next;
        for (bytes, index) in buffer.chunks_exact_mut(4).zip(first..self.count) {
            bytes.copy_from_slice(&uniform(index).to_le_bytes());
            self.next = index + 1;
        }
        Ok(4 * (self.next - first) as usize)
    }
}

impl Reread for Random {
    fn step_back(&mut self, bytes: u64) -> io::Result<()> {
        self.next -= bytes / 4;
        Ok(())
    }
}

/// The top 24 bits of SplitMix64's output number `index`, as a fraction.
fn uniform(index: u64) -> f32 {
    let state = (index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let state = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ (state >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (state >> 40) as u32 as f32 / (1 << 24) as f32
}
