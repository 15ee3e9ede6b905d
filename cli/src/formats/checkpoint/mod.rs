//! Files that hold several tensors by name.

mod member;
pub mod npz;
pub mod safetensors;
pub mod shards;
mod tensors;

pub use tensors::Checkpoint;
