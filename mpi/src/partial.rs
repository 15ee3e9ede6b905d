//! What one rank has merged so far, and who is at fault when more does not fit.

use crate::message::damaged;
use crate::stream::Stream;
use crate::{Error, Part, Result};
use bytemuck::Pod;
use mpi::Rank;
use std::hash::{DefaultHasher, Hash, Hasher};
use wgpu_reduce::StreamState;
use wgpu_reduce::op::Operator;

/// Stands for the root of an `all_reduce`. No valid root is negative.
const EVERY_RANK: Rank = -1;

pub(crate) struct Partial<'a, R> {
    rank: Rank,
    root: Rank,
    /// A hash of the operator's WGSL. A state holds only its name, which two operators may share.
    source: u64,
    stream: Box<dyn Stream<R> + 'a>,
}

impl<'a, R: Pod> Partial<'a, R> {
    /// Reduces this rank's own part, whose first index is `start`.
    pub fn new<T, O>(op: O, part: Part<'a, T, O>, start: u64, root: Option<Rank>, rank: Rank) -> Result<Self>
    where
        O: Operator<T, Output = R>,
    {
        let feed = part.feed.map_err(|cause| Error::of(rank, cause))?;
        let mut source = DefaultHasher::new();
        op.wgsl().hash(&mut source);
        let stream = feed(op, start).map_err(|error| Error::of(rank, error))?;
        Ok(Self { rank, root: root.unwrap_or(EVERY_RANK), source: source.finish(), stream })
    }

    /// What the parent merges.
    pub fn into_report(mut self) -> Result<Vec<u8>> {
        let state = self.stream.state().map_err(|error| Error::of(self.rank, error))?;
        Ok([&self.root.to_le_bytes()[..], &self.source.to_le_bytes(), &state.to_bytes()].concat())
    }

    /// Takes in a child's report. Neither can know which is the odd one if they disagree, so both are named.
    pub fn merge(&mut self, report: &[u8], child: Rank) -> Result<()> {
        let (root, rest) = report.split_first_chunk().ok_or_else(|| damaged(child))?;
        let (source, state) = rest.split_first_chunk().ok_or_else(|| damaged(child))?;
        let state = StreamState::from_bytes(state).map_err(|error| Error::of(child, error))?;

        let (rank, root) = (self.rank, Rank::from_le_bytes(*root));
        let disagree = |cause: String| Err(Error::between(rank, child, cause));
        if root != self.root {
            let (first, second) = (call(self.root), call(root));
            return disagree(format!("the first called {first} and the second {second}; make one call on all ranks"));
        }
        match self.stream.merge(&state) {
            Err(error @ (wgpu_reduce::Error::Invalid(_) | wgpu_reduce::Error::Refused(_))) => disagree(format!(
                "the first cannot merge the second's state; give all ranks the same operator and types ({error})"
            )),
            Err(error) => Err(Error::of(rank, error)),
            Ok(()) if u64::from_le_bytes(*source) != self.source => disagree(
                "their operators have one name but differ; give all ranks the same operator and the same build".into(),
            ),
            Ok(()) => Ok(()),
        }
    }

    /// The bytes of the result.
    pub fn finish(self) -> Result<Vec<u8>> {
        let result = self.stream.finish().map_err(|error| Error::of(self.rank, error))?;
        Ok(bytemuck::bytes_of(&result).to_vec())
    }
}

fn call(root: Rank) -> String {
    if root == EVERY_RANK { "`all_reduce`".into() } else { format!("`reduce` with root {root}") }
}
