//! The depth of a schedule's tree.

/// How the schedule under test groups its combines, which sets the depth in an error bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Grouping {
    /// A balanced tree, in any order: ⌈log₂ n⌉ combines lie between an element and the result.
    #[default]
    Tree,
    /// A tree-based scan: twice as many.
    Scan,
    /// Anything, as with atomics or look-back: n − 1.
    Any,
}

impl Grouping {
    pub(crate) fn depth(self, count: u64) -> u64 {
        let chain = count.saturating_sub(1);
        let levels = u64::from(u64::BITS - chain.leading_zeros());
        match self {
            Self::Tree => levels,
            Self::Scan => 2 * levels,
            Self::Any => chain,
        }
    }
}
