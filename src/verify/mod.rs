//! The conformance checks: does a device keep every promise? `Gpu::verify` runs them.
//!
//! Later releases may add checks and change how a report reads. A check keeps its name.
//!
//! ```
//! use wgpu_reduce::{blocking::Gpu, verify::Suite};
//!
//! let report = Gpu::open()?.verify(&Suite::quick().only("sum/f32/own")?, |outcome| println!("{outcome}"))?;
//! assert!(report.passed());
//! println!("{report}");
//! # Ok::<(), wgpu_reduce::Error>(())
//! ```

pub(crate) mod cases;
pub(crate) mod data;
pub(crate) mod floats;
pub(crate) mod probes;
pub(crate) mod report;
mod suite;

pub use report::{Outcome, Report};
pub use suite::Suite;
