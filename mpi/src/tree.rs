//! The binomial tree along which states climb to rank 0, and the outcome comes back.
//!
//! A rank's subtree is a run of ranks that begins with it, so each merge joins neighbouring ranges. The tree depends
//! on no argument, so ranks that disagree about theirs still meet.

use mpi::Rank;

pub(crate) fn parent(rank: Rank) -> Option<Rank> {
    (rank > 0).then(|| rank & (rank - 1))
}

/// In ascending order, which is that of their ranges.
pub(crate) fn children(rank: Rank, size: Rank) -> Vec<Rank> {
    let steps = (0..rank.trailing_zeros().min(Rank::BITS - 1)).map(|level| 1 << level);
    steps.take_while(|&step| step < size - rank).map(|step| rank + step).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lists the ranks in the order in which they are merged, and returns the rounds that it takes.
    fn climb(rank: Rank, size: Rank, merged: &mut Vec<Rank>) -> u32 {
        merged.push(rank);
        children(rank, size).into_iter().fold(0, |rounds, child| {
            assert_eq!(parent(child), Some(rank));
            rounds.max(climb(child, size, merged)) + 1
        })
    }

    #[test]
    fn merges_all_ranks_in_order_in_logarithmic_rounds() {
        for size in (1..=130).chain([10_000]) {
            let mut merged = Vec::new();
            assert_eq!(climb(0, size, &mut merged), (size as u32).next_power_of_two().ilog2(), "{size} ranks");
            assert!(merged.into_iter().eq(0..size), "{size} ranks");
        }
        assert_eq!(parent(0), None);
        assert_eq!(children(0, Rank::MAX).len(), 31);
    }
}
