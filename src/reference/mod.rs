//! The CPU reference.

pub mod trace;
