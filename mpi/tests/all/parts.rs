//! Cuts a sequence into the ranks' parts.

use mpi::traits::Communicator;
use std::ops::Range;

/// The lengths of the parts of up to 7 ranks.
pub type Cut = [usize; 7];

/// No part begins on a round index, one is longer than a tile, and one in the middle is empty.
pub const UNEVEN: Cut = [1001, 5, 20_011, 0, 1, 4099, 258];

/// The length of the whole, and this rank's range of it.
pub fn ranges(cut: Cut, comm: &impl Communicator) -> (usize, Range<usize>) {
    let before = |rank: i32| cut[..rank as usize].iter().sum();
    (before(comm.size()), before(comm.rank())..before(comm.rank() + 1))
}
