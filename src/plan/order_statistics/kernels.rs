//! The kernels of quantiles and top-k.

use crate::Result;
use crate::wgsl::{Assembly, Geometry, LinkedSpec, Reads, Shader};

/// The most places of a line's sorted order that are sought at once, as `shaders/order_statistics/state.wgsl` has them.
pub(crate) const TARGETS: u32 = 8;
/// The elements of short lines that a workgroup holds.
pub(crate) const STAGED: u32 = 1024;
/// An invocation's marks for its leaf are a word.
const LONGEST_LEAF: u32 = 32;

impl LinkedSpec {
    fn ranking(&self, finds_top: bool, geometry: Geometry) -> Assembly<'_> {
        (self.reading(Reads::Elements, geometry))
            .with("FINDS_TOP", finds_top)
            .with("LONG_KEYS", self.inputs[0].size == 8)
            .with("BY_OFFSETS", false)
            .with("ATOMIC_SCRATCH", true)
            .with("STRIPED", self.platform.tuning().striped)
            .with("STAGED", STAGED)
            .with("AIMS", if finds_top { 1 } else { TARGETS })
            // Places and interpolation are in double precision.
            .with("bits.WORDS", 2)
            .with("bits.FLOAT", true)
    }

    /// `kernel` is a function such as `radix_select::pick_round`.
    pub fn statistic_kernel(&self, kernel: &str, finds_top: bool) -> Result<Shader> {
        let (packet, wanted) = (self.packet(), 2 * self.platform.tuning().select.leaf);
        let leaf = wanted.min(LONGEST_LEAF).min(self.platform.longest_leaf()).max(packet.unwrap_or(1));
        let geometry = Geometry { packet, leaf, ..self.platform.plain_geometry() };
        let label = format!(
            "{} {}",
            if finds_top { "top" } else { "quantile" },
            kernel.rsplit("::").next().unwrap_or_default()
        );
        self.ranking(finds_top, geometry).finish(&format!("kernels::{kernel}"), &label)
    }
}
