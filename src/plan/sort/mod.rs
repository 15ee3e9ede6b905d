//! The stable sort: of a whole input, of lines and segments, and by a function of the elements.

pub(crate) mod kernels;
pub(crate) mod keyed;
pub(crate) mod lines;
pub(crate) mod moves;
pub(crate) mod pass;
pub(crate) mod radix;
pub(crate) mod sorter;
mod sweep;
mod walk;
