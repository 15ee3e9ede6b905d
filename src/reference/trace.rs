//! The carry tree job by job, as a fixed number of workers would evaluate it.
//!
//! Each level has a job for each pair of neighbours, and one that carries an unpaired last value. The
//! jobs are dealt to the workers in turn. One pass of the deal is a wave, and costs one round.
//!
//! ```
//! use std::num::NonZeroUsize;
//! use wgpu_reduce::reference::trace::{Counts, Trace};
//!
//! let workers = NonZeroUsize::new(2).unwrap();
//! let trace = Trace::new(&["a", "b", "c", "d"].map(String::from), workers, |left, right| left + &right);
//! assert_eq!(trace.levels[0].after, ["ab", "cd"]);
//! assert_eq!(trace.result.as_deref(), Some("abcd"));
//! assert_eq!(trace.counts(), Counts::predict(4, workers));
//! ```

use std::num::NonZeroUsize;
use std::ops::Range;

/// Every step of one reduction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace<T> {
    /// From the input upwards. Fewer than two values need none.
    pub levels: Vec<Level<T>>,
    /// The value that is left, or `None` for empty input.
    pub result: Option<T>,
}

/// One halving of the values.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Level<T> {
    /// The values that it reads.
    pub before: Vec<T>,
    /// Job `i` produces `after[i]`.
    pub jobs: Vec<Job>,
    /// The values that it leaves.
    pub after: Vec<T>,
}

/// One combine, or one carry.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Job {
    /// The positions in [`Level::before`] that it reads: two to combine, or one to carry.
    pub sources: Range<usize>,
    /// Who runs it, from 0.
    pub worker: usize,
    /// The pass of the deal in which it runs, from 0.
    pub wave: usize,
    /// The positions in the input that its value stands for.
    pub interval: Range<usize>,
}

/// The cost of a level or of a whole tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// The tree's depth.
    pub levels: usize,
    /// Jobs that combine two values.
    pub combines: usize,
    /// Jobs that pass one value on.
    pub carries: usize,
    /// Waves, which model the time taken.
    pub rounds: usize,
}

impl<T: Clone> Trace<T> {
    /// Reduces `values` by the carry tree and records each step. `combine` need not commute.
    pub fn new(values: &[T], workers: NonZeroUsize, mut combine: impl FnMut(T, T) -> T) -> Self {
        let mut levels = Vec::new();
        let mut current = values.to_vec();
        while current.len() > 1 {
            let span = 2 << levels.len();
            let job = |number: usize| Job {
                sources: 2 * number..current.len().min(2 * number + 2),
                worker: number % workers,
                wave: number / workers,
                interval: span * number..values.len().min(span * (number + 1)),
            };
            let jobs = (0..current.len().div_ceil(2)).map(job).collect();
            let after: Vec<T> =
                current.chunks(2).filter_map(|pair| pair.iter().cloned().reduce(&mut combine)).collect();
            levels.push(Level { before: current, jobs, after: after.clone() });
            current = after;
        }
        Self { levels, result: current.pop() }
    }
}

impl<T> Trace<T> {
    /// What all the levels cost.
    pub fn counts(&self) -> Counts {
        self.levels.iter().map(Level::counts).fold(Counts::default(), |sum, level| Counts {
            levels: sum.levels + level.levels,
            combines: sum.combines + level.combines,
            carries: sum.carries + level.carries,
            rounds: sum.rounds + level.rounds,
        })
    }
}

impl<T> Level<T> {
    /// What this level's jobs cost.
    pub fn counts(&self) -> Counts {
        let combines = self.jobs.iter().filter(|job| job.sources.len() == 2).count();
        let rounds = self.jobs.last().map_or(0, |job| job.wave + 1);
        Counts { levels: 1, combines, carries: self.jobs.len() - combines, rounds }
    }
}

impl Counts {
    /// The cost of `n` values on P workers, in closed form.
    ///
    /// There are L = ⌈log₂ n⌉ levels, n − 1 combines, a carry for each zero among the L bits of n − 1,
    /// and Σ ⌈n / (2ᵏ P)⌉ rounds, for k from 1 to L.
    pub fn predict(n: usize, workers: NonZeroUsize) -> Self {
        let last = n.saturating_sub(1);
        let levels = (usize::BITS - last.leading_zeros()) as usize;
        Self {
            levels,
            combines: last,
            carries: levels - last.count_ones() as usize,
            rounds: (0..levels).map(|below| (last >> below) / 2 / workers + 1).sum(),
        }
    }
}
