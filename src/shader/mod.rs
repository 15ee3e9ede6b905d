//! Makes complete shaders of the modules in `shaders/` and an operator, and holds the tuning table.

pub(crate) mod alarm;
mod assemble;
pub(crate) mod fxc;
mod geometry;
mod interface;
pub(crate) mod joinable;
pub(crate) mod kernels;
pub(crate) mod keyed;
mod link;
mod loops;
pub(crate) mod modules;
mod params;
mod parts;
pub(crate) mod ranks;
mod reflect;
mod syntax;
mod target;
mod text;
pub(crate) mod tuning;
mod utility;

pub(crate) use assemble::{Binding, Shader};
pub(crate) use geometry::{Geometry, Style};
pub(crate) use link::Linked;
pub(crate) use params::NONE;
pub(crate) use parts::{Parts, SourceKind};
pub(crate) use target::{F64, Limits, Target};
pub(crate) use utility::Utility;
