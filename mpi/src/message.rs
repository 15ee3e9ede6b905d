//! What ranks send each other: some bytes, or the error that stands in for them.

use crate::{Error, Result};
use mpi::Rank;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};

/// Sends the number of ranks at fault, and then the bytes if that is 0, or else those ranks and the cause.
pub(crate) fn send(message: &Result<Vec<u8>>, to: Rank, comm: &SimpleCommunicator) {
    let (ranks, body) = match message {
        Ok(bytes) => (&[][..], &bytes[..]),
        Err(error) => (error.ranks(), error.cause.as_bytes()),
    };
    let mut bytes = vec![ranks.len() as u8];
    bytes.extend(ranks.iter().flat_map(|rank| rank.to_le_bytes()));
    bytes.extend(body);
    comm.process_at_rank(to).send(&bytes[..]);
}

pub(crate) fn receive(from: Rank, comm: &SimpleCommunicator) -> Result<Vec<u8>> {
    let (bytes, _) = comm.process_at_rank(from).receive_vec::<u8>();
    let (ranks, body) = bytes
        .split_first()
        .and_then(|(&count, rest)| rest.split_at_checked(usize::from(count) * size_of::<Rank>()))
        .ok_or_else(|| damaged(from))?;
    if ranks.is_empty() {
        return Ok(body.to_vec());
    }
    let ranks = ranks.as_chunks().0.iter().map(|&rank| Rank::from_le_bytes(rank)).collect();
    Err(Error { ranks, cause: String::from_utf8_lossy(body).into_owned() })
}

pub(crate) fn damaged(from: Rank) -> Error {
    Error::of(from, "its message arrived damaged; repeat the call, and check that all ranks run the same build")
}
