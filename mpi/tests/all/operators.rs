//! An operator of a user's own, which computes the oracle's digest or fails where it is told to.

use crate::oracle::mix;
use wgpu_reduce::op::{Operator, Position, Twin, Wgsl};

pub const DIGEST: &str = "
    fn identity() -> u32 { return 1u; }
    fn combine(left: u32, right: u32) -> u32 {
        let scaled = left * 0x9e3779b1u;
        return ((scaled << 13u) | (scaled >> 19u)) + right * 0x85ebca6bu;
    }
    fn lift(x: u32, at: WrPosition) -> u32 { return combine(x, at.index.x); }
    fn finish(acc: u32, at: WrPosition) -> u32 { return combine(acc, at.count.x); }";

#[derive(Clone)]
pub struct Digest {
    pub wgsl: Wgsl,
    /// The name of a method.
    pub panics_in: Option<&'static str>,
}

impl Digest {
    pub fn new() -> Self {
        Self { wgsl: Wgsl::new("digest", DIGEST), panics_in: None }
    }

    fn enter(&self, method: &str) {
        assert!(self.panics_in != Some(method), "told to fail in {method}");
    }
}

impl Operator<u32> for Digest {
    type Output = u32;

    fn wgsl(&self) -> Wgsl {
        self.enter("wgsl");
        self.wgsl.clone()
    }
}

impl Twin<u32> for Digest {
    type Acc = u32;

    fn identity(&self) -> u32 {
        1
    }

    fn lift(&self, value: u32, at: Position) -> u32 {
        self.enter("lift");
        mix(value, at.index as u32)
    }

    fn combine(&self, left: u32, right: u32) -> u32 {
        self.enter("combine");
        mix(left, right)
    }

    fn finish(&self, acc: u32, at: Position) -> u32 {
        self.enter("finish");
        mix(acc, at.count as u32)
    }

    fn acc_to_words(&self, acc: &u32) -> Option<Vec<u32>> {
        // The identity is converted early, when the stream opens.
        if *acc != 1 {
            self.enter("acc_to_words");
        }
        Some(vec![*acc])
    }

    fn acc_from_words(&self, words: &[u32]) -> Option<u32> {
        Some(words[0])
    }
}
