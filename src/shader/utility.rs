//! The small steps between the others.

use super::assemble::Assembly;
use super::{Geometry, Shader, Slot, Target};
use crate::Result;

/// A shader with no operator in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Utility {
    Clear,
    Copy,
    Patch,
    Report,
    Seal,
}

impl Utility {
    pub const ALL: [Self; 5] = [Self::Clear, Self::Copy, Self::Patch, Self::Report, Self::Seal];

    pub fn shader(self, target: &Target) -> Result<Shader> {
        let workgroup = if matches!(self, Self::Clear | Self::Copy) { target.limits.invocations.min(64) } else { 1 };
        let mut shader = Assembly::new(target, Geometry { workgroup, ..Geometry::SINGLE });
        if matches!(self, Self::Copy | Self::Patch) {
            shader.uses(Slot::Words(0)).instance("wr_a_", &[("BINDING", 1)], &[wgsl!("source/words")]);
        }
        if matches!(self, Self::Clear | Self::Report) {
            shader.bind(Slot::Scratch, wgsl!("lib/scratch_plain"));
        }
        if self != Self::Clear {
            shader.bind(Slot::Output, wgsl!("sink/words"));
        }
        let (name, main) = match self {
            Self::Clear => ("clear", wgsl!("util/clear")),
            Self::Copy => ("copy", wgsl!("util/copy")),
            Self::Patch => ("patch", wgsl!("util/patch")),
            Self::Report => ("report", wgsl!("util/report")),
            Self::Seal => ("seal", wgsl!("util/seal")),
        };
        shader.add(main).finish(name, false)
    }
}
