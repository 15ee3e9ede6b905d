//! The small steps between the others.

use super::assemble::Assembly;
use super::{Geometry, Shader, Target};
use crate::Result;

/// A shader with no operator in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Utility {
    Clear,
    Copy,
    FollowLength,
    Report,
    Seal,
}

/// Enough to fill the widest subgroups in use.
const WORKGROUP: u32 = 64;

impl Utility {
    pub const ALL: [Self; 5] = [Self::Clear, Self::Copy, Self::FollowLength, Self::Report, Self::Seal];

    pub fn shader(self, target: &Target) -> Result<Shader> {
        let wide = target.limits.invocations.min(WORKGROUP);
        let (name, workgroup) = match self {
            Self::Clear => ("clear", wide),
            Self::Copy => ("copy", wide),
            Self::FollowLength => ("follow_length", 1),
            Self::Report => ("report", 1),
            Self::Seal => ("seal", 1),
        };
        let assembly = Assembly::new(target, Geometry { workgroup, ..Geometry::SINGLE }, None);
        assembly.finish(&format!("kernels::utility::{name}"), name)
    }
}
