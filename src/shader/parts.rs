//! What all the shaders of one operation have in common.

use super::Target;
use super::link::Linked;
use crate::element::Layout;
use std::sync::Arc;

/// Where elements come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum SourceKind {
    #[default]
    Buffers,
    Texture {
        multisampled: bool,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Parts {
    pub target: Target,
    pub op: Arc<Linked>,
    pub inputs: Vec<Layout>,
    pub output: Layout,
    pub source: SourceKind,
}

impl Parts {
    /// Whether so many results can be stored as whole vectors.
    pub fn fills_vectors(&self, results: u32) -> bool {
        !self.output.is_narrow() && (results * self.op.out_words).is_multiple_of(4)
    }

    /// The fewest elements that fill whole vectors in every input, if the source has vectors.
    pub fn packet(&self) -> Option<u32> {
        let packets = self.inputs.iter().map(|layout| 16 >> layout.size.trailing_zeros().min(4));
        // The loop budget allows for no loop over a packet's vectors.
        let longest = self.target.tuning().longest_unrolled;
        let is_unrolled = |&packet: &u32| self.inputs.iter().all(|layout| packet * layout.size / 16 <= longest);
        let suits = |packet: &u32| self.source == SourceKind::Buffers && *packet <= self.target.longest_leaf();
        // Vectors add a second copy of the operator's code, and a wide one is slow to compile.
        let is_wide = self.op.in_words.max(self.op.acc_words) > longest;
        packets.max().filter(|_| !is_wide).filter(suits).filter(is_unrolled)
    }
}
