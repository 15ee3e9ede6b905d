//! Turns each operation into dispatches, as plain data. Nothing here needs a device.

pub(crate) mod bins;
pub(crate) mod core;
pub(crate) mod groups;
pub(crate) mod lines;
pub(crate) mod order_statistics;
mod program;
pub(crate) mod quantiles;
pub(crate) mod reduce;
pub(crate) mod scan;
pub(crate) mod select;
pub(crate) mod sort;
pub(crate) mod top;

pub(crate) use program::{Choices, Program};
