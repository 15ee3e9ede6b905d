//! Test switches and the list of shaders. Nothing here is promised to stay.

mod shipped;

pub use crate::config::options::Switches;
pub use shipped::{ShippedShader, shipped_shaders};
