//! The kernels that sort keys and move elements.

use crate::Result;
use crate::config::platform::Platform;
use crate::types::Layout;
use crate::wgsl::{Assembly, Geometry, LinkedSpec, Reads, Shader};

/// The bits of a digit, as `shaders/keys/pass.wgsl` has them.
pub(crate) const DIGIT_BITS: u32 = 8;
/// An invocation's keys in a tile of the sort: the largest odd number with which the tile fits workgroup memory.
const SORTED_KEYS: u32 = 13;
/// The workgroup memory that a tile leaves for cursors and sums.
const SORT_SPARE_BYTES: u32 = 2304;
/// Where each invocation has counters for every digit, so many fit the least workgroup memory.
const WALKING_WORKGROUP: u32 = 8;

impl Platform {
    /// The function `kernel` of a pass of the sort.
    pub fn sort_pass(&self, kernel: &str) -> Result<Shader> {
        let mut geometry = Geometry { leaves: SORTED_KEYS, ..self.plain_geometry() };
        while 4 * geometry.tile() + SORT_SPARE_BYTES > self.limits.workgroup_bytes {
            geometry.workgroup /= 2;
        }
        let (folder, geometry) = match self.tuning().striped {
            true => ("kernels", geometry),
            false => ("software", Geometry { workgroup: WALKING_WORKGROUP, ..Geometry::SINGLE }),
        };
        Assembly::new(self, geometry, None)
            .with("LEAF", geometry.leaf)
            .with("LEAVES", geometry.leaves)
            .with("WIDE_VECTORS", self.has_wide_vectors())
            .with_range("a", 0, Layout::WORD)
            .with_range("b", 1, Layout::WORD)
            .finish(&format!("{folder}::sort::{kernel}"), &format!("sort {kernel}"))
    }

    /// The function `kernel` of `shaders/kernels/moves.wgsl`.
    pub fn mover(&self, kernel: &str) -> Result<Shader> {
        Assembly::new(self, self.plain_geometry(), None).finish(&format!("kernels::moves::{kernel}"), kernel)
    }
}

impl LinkedSpec {
    pub fn copy_texels(&self) -> Result<Shader> {
        self.reading(Reads::Elements, self.platform.plain_geometry())
            .finish("kernels::moves::copy_texels", "copy texels")
    }
}
