//! The small steps between the others.

use crate::Result;
use crate::config::platform::Platform;
use crate::wgsl::{Assembly, Geometry, Shader};

/// A shader with no operator in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Utility {
    Clear,
    Copy,
    DispatchArguments,
    FindDescent,
    FollowLength,
    Report,
    Seal,
}

/// Enough to fill the widest subgroups in use.
const WORKGROUP: u32 = 64;

impl Utility {
    #[cfg(feature = "unstable")]
    pub const ALL: [Self; 7] = [
        Self::Clear,
        Self::Copy,
        Self::DispatchArguments,
        Self::FindDescent,
        Self::FollowLength,
        Self::Report,
        Self::Seal,
    ];

    pub fn shader(self, platform: &Platform) -> Result<Shader> {
        let wide = platform.limits.invocations.min(WORKGROUP);
        let (name, workgroup) = match self {
            Self::Clear => ("clear", wide),
            Self::Copy => ("copy", wide),
            Self::DispatchArguments => ("dispatch_arguments", 1),
            Self::FindDescent => ("find_descent", wide),
            Self::FollowLength => ("follow_length", 1),
            Self::Report => ("report", 1),
            Self::Seal => ("seal", 1),
        };
        let assembly = Assembly::new(platform, Geometry { workgroup, ..Geometry::SINGLE }, None);
        assembly.with("ATOMIC_SCRATCH", self == Self::FindDescent).finish(&format!("kernels::utility::{name}"), name)
    }
}
