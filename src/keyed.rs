//! The choices and results of the operations that go by keys or by order.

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

/// A result for each bin.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Binned<O> {
    /// In the order of the bins. A histogram of several channels has all of the first channel's bins first.
    pub results: Vec<O>,
    /// How many elements, or channels of elements, fell into no bin.
    pub left_out: u64,
}

/// A result for each distinct key.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Groups<K, O> {
    /// The keys, in ascending order.
    pub keys: Vec<K>,
    /// Their results.
    pub results: Vec<O>,
}

/// What a top-k found, the best first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ranked<V> {
    /// The elements, in their [wide type](crate::op::Number::Wide).
    pub values: Vec<V>,
    /// Where each stands in the input, or along the axis.
    pub positions: Vec<u32>,
}

pub(crate) fn check_one_each(what: &str, given: usize, len: u64) -> crate::Result<()> {
    if given as u64 == len {
        return Ok(());
    }
    Err(crate::Error::Range(format!("there are {given} {what} for {len} elements; give one for each")))
}

pub(crate) fn check_k(k: u32, len: u64) -> crate::Result<()> {
    if u64::from(k) <= len {
        return Ok(());
    }
    Err(crate::Error::Range(format!("the top {k} cannot be taken from {len} elements; lower k to {len} or less")))
}
