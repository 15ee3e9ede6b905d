//! The kernels that sort keys and move elements.

use crate::config::platform::Platform;
use crate::types::Layout;
use crate::wgsl::{Assembly, Geometry, LinkedSpec, Reads, Shader};
use crate::{Error, Result};

/// The bits of a digit, as `shaders/keys/pass.wgsl` has them.
pub(crate) const DIGIT_BITS: u32 = 8;
pub(super) const DIGITS: u64 = 1 << DIGIT_BITS;
/// The workgroup memory that a tile leaves for offsets and sums.
const SORT_SPARE_BYTES: u32 = 2304;
/// With fewer, each would see to many digits, which is slow to compile.
const LEAST_WORKGROUP: u32 = 64;
/// Where each invocation has counters for every digit, so many fit the least workgroup memory.
const WALKING_WORKGROUP: u32 = 8;

/// The two shaders of the passes over one type of key.
#[derive(Debug)]
pub(super) struct Kernels {
    pub count: Shader,
    pub scatter: Shader,
}

/// The workgroup memory of a pass. As in `shaders/workgroup/digit_ranks.wgsl`, the tile's words first hold the counters of
/// up to 16 teams, or 12 words an invocation where there are no ballots.
fn sort_bytes(geometry: Geometry) -> u32 {
    4 * geometry.tile().max(12 * geometry.workgroup).max(8 << DIGIT_BITS) + SORT_SPARE_BYTES
}

impl Platform {
    pub(super) fn sort_kernels(&self, key: Layout) -> Result<Kernels> {
        let tuning = self.tuning();
        let workgroup = tuning.workgroup.max(LEAST_WORKGROUP).min(1 << self.limits.invocations.ilog2());
        let mut geometry = Geometry { workgroup, leaves: tuning.sort_keys, ..Geometry::SINGLE };
        let (folder, geometry) = match tuning.striped {
            true => {
                while sort_bytes(geometry) > self.limits.workgroup_bytes {
                    if geometry.workgroup <= LEAST_WORKGROUP {
                        return Err(Error::Unsupported(format!(
                            "a sort needs {} bytes of workgroup memory, and the device allows {}; request a higher \
                             `max_compute_workgroup_storage_size`",
                            sort_bytes(geometry),
                            self.limits.workgroup_bytes
                        )));
                    }
                    geometry.workgroup /= 2;
                }
                ("kernels", geometry)
            }
            false => ("software", Geometry { workgroup: WALKING_WORKGROUP, ..Geometry::SINGLE }),
        };
        let (is_long, is_float) = (key.size == 8, key.scalar.is_float());
        let shader = |kernel: &str, takes_ballots: bool| {
            Assembly::new(self, geometry, None)
                .with("LEAF", geometry.leaf)
                .with("LEAVES", geometry.leaves)
                .with("LONG_KEYS", is_long)
                .with("FLOAT_KEYS", is_float)
                .with("ATOMIC_SCRATCH", true)
                .with("WIDE_VECTORS", self.has_wide_vectors())
                .with_range("a", 0, Layout::WORD)
                .with_range("b", 1, Layout::WORD)
                // Emulated subgroups have only shuffles.
                .shuffling(takes_ballots && self.switches.emulated_lanes.is_none())
                .finish(
                    &format!("{folder}::sort::{kernel}"),
                    &format!("sort {kernel} of {:?}", key.scalar).to_lowercase(),
                )
        };
        Ok(Kernels { count: shader("count_digits", false)?, scatter: shader("scatter", tuning.striped)? })
    }

    /// The function `kernel` of `shaders/kernels/moves.wgsl`.
    pub fn mover(&self, kernel: &str) -> Result<Shader> {
        Assembly::new(self, self.plain_geometry(), None).finish(&format!("kernels::moves::{kernel}"), kernel)
    }

    /// The function `kernel` of `shaders/kernels/line_order.wgsl`.
    pub(super) fn line_order(&self, kernel: &str) -> Result<Shader> {
        (Assembly::new(self, self.plain_geometry(), None).with("BY_OFFSETS", true))
            .finish(&format!("kernels::line_order::{kernel}"), kernel)
    }
}

impl LinkedSpec {
    pub fn copy_texels(&self) -> Result<Shader> {
        self.reading(Reads::Elements, self.platform.plain_geometry())
            .finish("kernels::moves::copy_texels", "copy texels")
    }
}
