//! The operators under select and runs of keys, which count what a predicate keeps, and that under an expansion.

use super::source::Source;
use super::wgsl::{Atomic, Role, RustType, Wgsl};

pub(crate) fn counting(keep: Wgsl, input: Option<RustType>) -> Wgsl {
    let counting = Source::new("op::select").named(format!("select({})", keep.name)).commutative().exact();
    counting.part("predicate", Role::Predicate { input }, keep)
}

/// Keeps the values whose flag is not zero. `words` counts both.
pub(crate) fn flagged(words: u32) -> Wgsl {
    Source::new("op::select::flagged").with("WORDS", words).named("flagged")
}

/// Keeps the keys that differ from the one zipped with them. `mask` has the bits that count in keys of up to two words.
pub(crate) fn new_key(words: u32, mask: u64) -> Wgsl {
    let source = Source::new("op::select::new_key").with("WORDS", words);
    source.with("LOW_MASK", mask as u32).with("HIGH_MASK", (mask >> 32) as u32).named("new-key")
}

/// The same for floats, by their values.
pub(crate) fn new_float(words: u32) -> Wgsl {
    Source::new("op::select::new_float").with("WORDS", words).with("FLOAT", true).named("new-float")
}

/// Counts elements of `words` words, in 32 bits.
pub(crate) fn tally(words: u32) -> Wgsl {
    let all = Source::new("op::select::always").with("WORDS", words).named("always");
    Wgsl { name: "count".into(), ..counting(all, None).atomics([Atomic::Add]) }
}

/// Adds counts, and stays at `u32::MAX`.
pub(crate) fn saturating_sum() -> Wgsl {
    Source::new("op::saturating").named("saturating-sum").commutative().exact()
}
