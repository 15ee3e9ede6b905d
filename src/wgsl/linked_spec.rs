//! What all the shaders of one operation have in common.

use super::LinkedOp;
use crate::config::platform::Platform;
use crate::types::Layout;
use crate::{Error, Result};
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
pub(crate) struct LinkedSpec {
    pub platform: Platform,
    pub op: Arc<LinkedOp>,
    pub inputs: Vec<Layout>,
    pub output: Layout,
    pub source: SourceKind,
}

impl LinkedSpec {
    /// Refuses work that could go wrong where no one hears its alarms. A result holds at most `longest` elements.
    pub fn check_unwatched(&self, longest: u64) -> Result<()> {
        let name = &self.op.name;
        if self.platform.cuts_loops && self.op.has_unbounded_loops {
            return Err(Error::Unsupported(format!(
                "`{name}` has a loop of unknown length, or longer than it declares, and this driver silently cuts long \
                 loops short; declare the most iterations of one call with `Wgsl::loop_steps`"
            )));
        }
        match self.op.longest_safe.filter(|&safe| longest > safe) {
            None => Ok(()),
            Some(safe) => Err(Error::Refused(format!(
                "`{name}` of over {safe} narrow integers may not fit 32 bits, and a result here can hold {longest}; put \
                 `Wide` around the operator, or `Wrapping` if the totals are known to fit, or read flags as `bool`"
            ))),
        }
    }

    /// Whether so many results can be stored as whole vectors.
    pub fn fills_vectors(&self, results: u32) -> bool {
        !self.output.is_narrow() && (results * self.op.out_words).is_multiple_of(4)
    }

    /// The fewest elements that fill whole vectors in every input, if the source has vectors.
    pub fn packet(&self) -> Option<u32> {
        let packets = self.inputs.iter().map(|layout| 16 >> layout.size.trailing_zeros().min(4));
        // The loop budget allows for no loop over a packet's vectors.
        let longest = self.platform.tuning().longest_unrolled;
        let is_unrolled = |&packet: &u32| self.inputs.iter().all(|layout| packet * layout.size / 16 <= longest);
        let suits = |packet: &u32| self.source == SourceKind::Buffers && *packet <= self.platform.longest_leaf();
        // Vectors add a second copy of the operator's code, and a wide one is slow to compile.
        let is_wide = self.op.in_words.max(self.op.acc_words) > longest;
        packets.max().filter(|_| !is_wide).filter(suits).filter(is_unrolled)
    }
}
