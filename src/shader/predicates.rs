//! The operators under select and runs of keys, each of which counts what a predicate keeps.

use crate::op::{Role, Wgsl};

pub(crate) fn counting(keep: Wgsl, words: u32) -> Wgsl {
    Wgsl::new(format!("select({})", keep.name), wgsl!("select/count")).commutative().exact().part(
        "predicate",
        Role::Predicate { input: Some(words) },
        keep,
    )
}

/// Keeps the values whose flag is not zero. `words` counts both.
pub(crate) fn flagged(words: u32) -> Wgsl {
    Wgsl::new("flagged", format!("const WORDS = {words}u;{}", wgsl!("select/flagged")))
}

/// Keeps the keys that differ from the one zipped with them.
pub(crate) fn new_key(words: u32) -> Wgsl {
    Wgsl::new("new-key", format!("const WORDS = {words}u;{}", wgsl!("select/new_key"))).loop_steps(0)
}
