//! The error that all ranks share.

use mpi::Rank;
use std::fmt::{self, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) const INTERCOMMUNICATOR: &str = "an intercommunicator has no one order of ranks; merge its two groups first";

/// The result of a call that all ranks make together.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed, and where. Every rank gets the same one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub(crate) ranks: Vec<Rank>,
    pub(crate) cause: String,
}

impl Error {
    /// The rank that failed, or two that disagree, in ascending order. If all ranks but one agree, that one is among
    /// the two.
    pub fn ranks(&self) -> &[Rank] {
        &self.ranks
    }

    pub(crate) fn of(rank: Rank, cause: impl Display) -> Self {
        Self { ranks: vec![rank], cause: cause.to_string() }
    }

    pub(crate) fn between(lower: Rank, higher: Rank, cause: impl Display) -> Self {
        Self { ranks: vec![lower, higher], cause: cause.to_string() }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<String> = self.ranks.iter().map(|rank| format!("rank {rank}")).collect();
        let verb = if names.len() == 1 { "failed" } else { "disagree" };
        write!(f, "{} {verb}: {}", names.join(" and "), self.cause)
    }
}

impl std::error::Error for Error {}

/// Makes a panic in `work` an error of `rank`. A rank that unwound would leave the others waiting for it.
pub(crate) fn catching<R>(rank: Rank, work: impl FnOnce() -> Result<R>) -> Result<R> {
    // No stream is used again after an error.
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
        let text = text.unwrap_or("no message");
        Err(Error::of(rank, format!("it panicked; its standard error says where ({text})")))
    })
}
