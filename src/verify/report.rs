//! What the checks found.

use super::data::Digest;
use super::floats::Floats;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Promise {
    Exact,
    FixedTree,
    Bounded,
}

#[derive(Clone, Debug)]
pub(crate) enum Status {
    Passed,
    Skipped(&'static str),
    Failed(String),
}

/// How one check went. It displays as a row of a table.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(crate) name: String,
    pub(crate) promise: Promise,
    /// Whether its results go into the digest of its promise.
    pub(crate) is_comparable: bool,
    pub(crate) status: Status,
    pub(crate) outputs: u64,
    /// Of the device's results.
    pub(crate) digest: Digest,
}

impl Outcome {
    /// The heading of the table. Its columns may change.
    pub const HEADING: &str = "check                                           promise       outputs  result";

    /// The name that [`Suite::only`](super::Suite::only) takes.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The first wrong result or the error, if the check failed.
    pub fn failure(&self) -> Option<&str> {
        if let Status::Failed(cause) = &self.status { Some(cause) } else { None }
    }

    /// Why the check does not apply to this device, if it does not.
    pub fn skipped(&self) -> Option<&str> {
        if let Status::Skipped(reason) = self.status { Some(reason) } else { None }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let promise = match self.promise {
            Promise::Exact => "exact",
            Promise::FixedTree => "fixed tree",
            Promise::Bounded => "bounded",
        };
        write!(f, "{:<48}{promise:<11}{:>10}  ", self.name(), self.outputs)?;
        match &self.status {
            Status::Passed => write!(f, "ok"),
            Status::Skipped(reason) => write!(f, "skipped: {reason}"),
            Status::Failed(cause) => write!(f, "FAILED: {cause}"),
        }
    }
}

/// What a [`Suite`](super::Suite) found. It displays as a summary: what the device does with floats, the
/// digests, and how many checks passed.
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) outcomes: Vec<Outcome>,
    pub(crate) floats: Floats,
    /// The lanes of a subgroup, as a shader saw them.
    pub(crate) lanes: Option<u32>,
}

impl Report {
    /// Whether no check failed.
    pub fn passed(&self) -> bool {
        self.outcomes.iter().all(|outcome| outcome.failure().is_none())
    }

    /// Every check that ran, in order.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// Whether float additions round as the CPU's do. Only then do float results at the fixed-tree level owe
    /// the CPU reference's bits; otherwise they are held to their error bounds.
    pub fn rounds_to_nearest(&self) -> bool {
        self.floats.rounds_to_nearest()
    }

    /// A digest of the exact results. Every conforming device gives the same one for the same suite and
    /// version of this crate.
    pub fn exact_digest(&self) -> u64 {
        self.digest(Promise::Exact)
    }

    /// The same for the fixed-tree results, among devices that round to nearest.
    pub fn fixed_tree_digest(&self) -> u64 {
        self.digest(Promise::FixedTree)
    }

    fn digest(&self, promise: Promise) -> u64 {
        let counts = |outcome: &&Outcome| outcome.promise == promise && outcome.is_comparable;
        let digests = self.outcomes.iter().filter(counts).map(|outcome| outcome.digest.0.to_le_bytes());
        digests.fold(Digest::EMPTY, |all, one| all.with(&one)).0
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lanes = self.lanes.map_or("not used".into(), |lanes| format!("{lanes} lanes"));
        for (topic, finding) in [("subgroups", lanes.as_str())].into_iter().chain(self.floats.findings()) {
            writeln!(f, "{topic:<20}{finding}")?;
        }
        writeln!(f, "{:<20}{:016x}", "exact digest", self.exact_digest())?;
        writeln!(f, "{:<20}{:016x}", "fixed-tree digest", self.fixed_tree_digest())?;
        let failed = self.outcomes.iter().filter_map(Outcome::failure).count();
        let skipped = self.outcomes.iter().filter_map(Outcome::skipped).count();
        write!(f, "{} passed, {failed} failed, {skipped} skipped", self.outcomes.len() - failed - skipped)
    }
}
