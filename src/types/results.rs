//! The results of the operations that go by keys or by order.

/// A result for each bin.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Binned<O> {
    /// In the order of the bins. A histogram of several channels has all of the first channel's bins first.
    pub results: Vec<O>,
    /// How many elements, or channels of elements, fell into no bin.
    pub left_out: u64,
}

/// A result for each distinct key, or for each run of equal keys.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Groups<K, O> {
    /// Distinct keys come in ascending order, and those of runs in input order.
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
