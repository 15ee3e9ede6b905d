//! Makes one WGSL text of the modules in `shaders/`. `docs/architecture.md` describes their language.

mod constants;
#[cfg(test)]
mod lint;
mod parse;
mod resolve;

pub(super) use parse::{Body, Module};
pub(crate) use resolve::{Entry, Resolved};
