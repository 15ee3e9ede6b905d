//! What work asked of the GPU. docs/performance.md defines the counts.

/// Totals, of one command or of many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub dispatches: u64,
    pub bytes: u64,
    pub requests: u64,
    pub shared: u64,
    /// How many of the `shared` cycles are due to bank conflicts.
    pub conflicts: u64,
    pub instructions: u64,
    /// Branches at which a subgroup's lanes went both ways.
    pub divergent: u64,
    pub path: u64,
    pub workgroups: u64,
}

/// A dispatch, a copy or a clear.
#[derive(Clone, Debug)]
pub struct Step {
    pub label: String,
    pub counts: Counts,
}

impl Counts {
    pub fn of(steps: &[Step]) -> Self {
        let all = || steps.iter().map(|step| &step.counts);
        let sum = |count: fn(&Self) -> u64| all().map(count).sum();
        let heaviest = all().filter(|counts| counts.dispatches > 0).max_by_key(|counts| counts.bytes);
        Self {
            dispatches: sum(|counts| counts.dispatches),
            bytes: sum(|counts| counts.bytes),
            requests: sum(|counts| counts.requests),
            shared: sum(|counts| counts.shared),
            conflicts: sum(|counts| counts.conflicts),
            instructions: sum(|counts| counts.instructions),
            divergent: sum(|counts| counts.divergent),
            path: sum(|counts| counts.path),
            workgroups: heaviest.map_or(0, |counts| counts.workgroups),
        }
    }
}
