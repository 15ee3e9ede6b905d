//! Twins' accumulators as the words of their WGSL, which stored states hold.

use super::Twin;
use bytemuck::{NoUninit, Pod};

pub(super) fn to_words<P: NoUninit>(plain: P) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(&[plain])
}

pub(super) fn from_words<P: Pod>(words: &[u32]) -> Option<P> {
    bytemuck::try_pod_read_unaligned(bytemuck::cast_slice(words)).ok()
}

/// Several accumulators end to end, if each has words.
pub(super) fn end_to_end(parts: impl IntoIterator<Item = Option<Vec<u32>>>) -> Option<Vec<u32>> {
    parts.into_iter().collect::<Option<Vec<_>>>().map(|parts| parts.concat())
}

/// Reads one accumulator of `op` off the front of `words`.
pub(super) fn take<T, O: Twin<T>>(op: &O, words: &mut &[u32]) -> Option<O::Acc> {
    op.acc_from_words(words.split_off(..op.acc_to_words(&op.identity())?.len())?)
}
