//! The plain types of the interface: errors, elements, shapes, edges and results.

pub(crate) mod edges;
pub(crate) mod element;
pub(crate) mod error;
pub(crate) mod host_input;
pub(crate) mod order;
pub(crate) mod results;
pub(crate) mod shapes;

pub(crate) use element::{Layout, WordKind, channels_of};
pub(crate) use host_input::sealed::{Bytes, HostInput as ErasedInput};
pub(crate) use shapes::{
    Counts, check_covering, check_k, check_key_bits, check_offsets, check_one_each, check_row_offsets, check_width,
};
