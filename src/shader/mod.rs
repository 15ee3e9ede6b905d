//! Assembles complete shaders from the files in `shaders/`, and holds the tuning table.

/// A file of `shaders/`, under a line that names it.
macro_rules! wgsl {
    ($path:literal) => {
        concat!("\n// ---- ", $path, ".wgsl\n", include_str!(concat!("../../shaders/", $path, ".wgsl")))
    };
}

mod assemble;
mod geometry;
pub(crate) mod joinable;
pub(crate) mod kernels;
mod link;
mod params;
pub(crate) mod predicates;
mod reflect;
mod syntax;
mod target;
mod text;
pub(crate) mod tuning;
mod utility;

pub(crate) use assemble::{Parts, Shader, Slot, SourceKind};
pub(crate) use geometry::{Geometry, Style};
pub(crate) use link::{Linked, Resource};
pub(crate) use params::{Field, NONE};
pub(crate) use target::{F64, Limits, Target};
pub(crate) use utility::Utility;
