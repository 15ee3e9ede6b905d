//! Why work did not run to its end.

/// A mistake in the work. A real GPU might ignore it, or give a wrong result without an error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("an access out of bounds: {0}")]
    OutOfBounds(String),
    #[error("a read of workgroup memory that nothing wrote: {0}")]
    Unwritten(String),
    #[error("a barrier that part of a workgroup misses: {0}")]
    MissedBarrier(String),
    #[error("a loop that does not end: {0}")]
    Endless(String),
    #[error("invalid work: {0}")]
    Invalid(String),
    #[error("the model lacks {0}")]
    Lacks(String),
}

impl Fault {
    /// The same, with the place where it arose.
    pub(crate) fn at(mut self, place: &str) -> Self {
        let (Self::OutOfBounds(what)
        | Self::Unwritten(what)
        | Self::MissedBarrier(what)
        | Self::Endless(what)
        | Self::Invalid(what)
        | Self::Lacks(what)) = &mut self;
        *what = format!("{what}, {place}");
        self
    }

    pub(crate) fn lacks(what: impl std::fmt::Debug) -> Self {
        Self::Lacks(format!("{what:?}"))
    }
}

pub(crate) type Result<T> = std::result::Result<T, Fault>;
