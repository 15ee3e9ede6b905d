//! Element types and built-in operators as values, for programs that learn them at run time.
//!
//! [`Context`], [`Gpu`] and [`reference`](mod@reference) have the calls of their generic namesakes, run the same code and give
//! the same bits. A [`Scalar`] stands for each type, an [`Op`] for the operator, and [`Values`] for a
//! slice. Results come as bytes, and [`Op::result`] says how those lie.
//!
//! ```
//! use wgpu_reduce::dynamic::{Kind, Op, Values};
//! use wgpu_reduce::{Scalar, blocking::Gpu};
//!
//! let (scalar, bytes) = (Scalar::F16, [0x00, 0x3c, 0x00, 0x7e, 0x00, 0x42]); // 1, NaN and 3
//! let mean = Op::new(Kind::Mean).skip_nan();
//! assert_eq!(mean.result(scalar)?.fields()[0].scalar, Scalar::F32);
//! assert_eq!(Gpu::open()?.dynamic().reduce(&mean, Values::new(scalar, &bytes))?, 2f32.to_le_bytes());
//! # Ok::<(), wgpu_reduce::Error>(())
//! ```

mod bins;
mod built_in;
mod catalog;
mod check;
mod cpu;
mod method;
mod op;
mod quantile_stream;
pub mod reference;
mod resolved;
mod values;

#[cfg(feature = "wgpu-31")]
pub use crate::wgpu_31::dynamic::*;
pub use method::Method;
pub use op::{Kind, Op};
pub use resolved::{Field, Record};
pub use values::{Untyped, Values};

pub(crate) use resolved::Resolved;
pub(crate) use values::{key_layout, layout_of};
