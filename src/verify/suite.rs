//! A choice of checks, by name.

/// Which checks to run, and how hard.
#[derive(Clone, Debug)]
pub struct Suite {
    pub(crate) is_quick: bool,
    pub(crate) names: Vec<String>,
    pub(crate) has_planted_fault: bool,
}

// `quick`, `full` and `only` need the list of checks, so they are above `gpu/`, in `src/suites.rs`.
impl Suite {
    /// Spoils the kernels that pass totals between workgroups, to see the checks fail.
    #[doc(hidden)]
    #[must_use]
    pub fn with_planted_fault(self) -> Self {
        Self { has_planted_fault: true, ..self }
    }

    /// The checks' names, in the order in which they run.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }
}
