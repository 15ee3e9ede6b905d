//! Makes complete shaders of the modules in `shaders/` and an operator.

pub(crate) mod alarm;
mod assemble;
mod clearing;
pub(crate) mod fxc;
mod geometry;
mod interface;
pub(crate) mod joinable;
mod link;
mod linked_spec;
mod loops;
pub(crate) mod modules;
mod overrides;
mod params;
mod reflect;
mod syntax;
mod text;

pub(crate) use assemble::{Assembly, Binding, Shader};
pub(crate) use geometry::{Geometry, Style};
pub(crate) use interface::{Resource, TextureType};
pub(crate) use link::LinkedOp;
pub(crate) use linked_spec::{LinkedSpec, SourceKind};
pub(crate) use overrides::Reads;
pub(crate) use params::NONE;
