//! The choices of the operations that go by order.

/// The direction of a sort. Either way it is stable, NaN comes last, and −0 equals 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// The least first.
    #[default]
    Ascending,
    /// The greatest first.
    Descending,
}

/// Which elements a top-k takes. Among equals the earlier one wins, and −0 equals 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Extreme {
    /// The greatest first, and NaN before any number.
    Greatest,
    /// The greatest first, and NaN only once the numbers have run out.
    GreatestSkipNan,
    /// The least first, and NaN only once the numbers have run out.
    Least,
}
