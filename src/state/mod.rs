//! What a reduce has gathered so far, as plain data that belongs to no device.

mod format;
mod ledger;
mod places;
mod stream_state;
mod types;

pub(crate) use ledger::Ledger;
pub use stream_state::StreamState;
pub(crate) use stream_state::aligned_block;
pub(crate) use types::Types;
