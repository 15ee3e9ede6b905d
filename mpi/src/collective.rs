//! The calls that all ranks make together.

use crate::error::{INTERCOMMUNICATOR, catching};
use crate::partial::Partial;
use crate::{Error, Part, Result, message, tree};
use mpi::Rank;
use mpi::collective::SystemOperation;
use mpi::traits::{Communicator, CommunicatorCollectives};
use wgpu_reduce::op::Operator;

/// Reduces the sequence that the ranks' parts make in rank order. `root` gets the result, and the others `None`.
///
/// Every rank of `comm` must call it, with the same operator, types and root. If any fails, all get the same error,
/// so none returns before the result is known.
pub fn reduce<T, O: Operator<T>>(
    op: O,
    part: Part<'_, T, O>,
    root: Rank,
    comm: &(impl Communicator + ?Sized),
) -> Result<Option<O::Output>> {
    let result = run(op, part, Some(root), comm)?;
    Ok((comm.rank() == root).then_some(result))
}

/// As [`reduce`], but every rank gets the result. It is finished once, so all get the same bits.
pub fn all_reduce<T, O: Operator<T>>(
    op: O,
    part: Part<'_, T, O>,
    comm: &(impl Communicator + ?Sized),
) -> Result<O::Output> {
    run(op, part, None, comm)
}

/// Each rank sends and receives the same messages whatever fails, which is why none hangs.
fn run<T, O: Operator<T>>(
    op: O,
    part: Part<'_, T, O>,
    root: Option<Rank>,
    comm: &(impl Communicator + ?Sized),
) -> Result<O::Output> {
    let (rank, size) = (comm.rank(), comm.size());
    if comm.test_inter() {
        return Err(Error::of(rank, INTERCOMMUNICATOR));
    }
    // Keeps these messages apart from the caller's, and from those of any other call.
    let comm = comm.duplicate();
    let (parent, children) = (tree::parent(rank), tree::children(rank, size));

    // Not the exclusive scan, which leaves rank 0's result undefined.
    let mut end = 0u64;
    comm.scan_into(&part.len, &mut end, SystemOperation::sum());
    let start = end.wrapping_sub(part.len);

    let mut partial = catching(rank, || match root {
        Some(root) if !(0..size).contains(&root) => {
            Err(Error::of(rank, format!("its root {root} is no rank; choose one from 0 to {}", size - 1)))
        }
        _ => Partial::new(op, part, start, root, rank),
    });
    for &child in &children {
        let report = message::receive(child, &comm);
        partial = catching(rank, || {
            let mut partial = partial?;
            partial.merge(&report?, child).map(|()| partial)
        });
    }

    let outcome = match parent {
        Some(parent) => {
            message::send(&catching(rank, || partial?.into_report()), parent, &comm);
            message::receive(parent, &comm)
        }
        None => catching(rank, || partial?.finish()),
    };
    // The largest subtree first, since it has the most rounds to go.
    children.iter().rev().for_each(|&child| message::send(&outcome, child, &comm));
    bytemuck::try_pod_read_unaligned(&outcome?).map_err(|_| message::damaged(parent.unwrap_or(rank)))
}
