//! The plain types of the interface: errors, elements, shapes, edges and results.

pub(crate) mod edges;
pub(crate) mod element;
pub(crate) mod error;
pub(crate) mod host_input;
pub(crate) mod order;
pub(crate) mod results;
pub(crate) mod shapes;
