//! Ordered, reproducible parallel reduction and scan on any GPU, through wgpu and WGSL.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod element;
mod error;
mod numeric;
pub mod op;
pub mod reference;

pub use element::{Element, Item, Scalar};
pub use error::{Error, Result};
pub use half::{bf16, f16};
pub use reference::{Tolerance, Verdict};
