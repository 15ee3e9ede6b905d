//! The kernels of quantiles and top-k, and of the sort of short lines.

use crate::Result;
use crate::wgsl::{Assembly, Geometry, LinkedSpec, Reads, Shader};

/// The most places of a line's sorted order that are sought at once, as `shaders/order_statistics/state.wgsl` has them.
pub(crate) const TARGETS: u32 = 8;
/// An invocation's elements of short lines, as `shaders/workgroup/bitonic.wgsl` has them.
const SHORT_LEAF: u32 = 8;
/// An invocation's marks for its leaf are a word.
const LONGEST_LEAF: u32 = 32;

/// A shader of `shaders/kernels/` under construction.
pub(crate) struct Statistic<'a> {
    shader: Assembly<'a>,
    finds_top: bool,
}

impl Statistic<'_> {
    pub fn with(self, name: &str, holds: bool) -> Self {
        Self { shader: self.shader.with(name, holds), ..self }
    }

    /// `kernel` is a function such as `radix_select::pick_round`.
    pub fn finish(self, kernel: &str) -> Result<Shader> {
        let (what, name) = (if self.finds_top { "top" } else { "quantile" }, kernel.rsplit("::").next());
        self.shader.finish(&format!("kernels::{kernel}"), &format!("{what} {}", name.unwrap_or_default()))
    }
}

impl LinkedSpec {
    fn ranking(&self, finds_top: bool, geometry: Geometry) -> Statistic<'_> {
        let shader = (self.reading(Reads::Elements, geometry))
            .with("FINDS_TOP", finds_top)
            .with("LONG_KEYS", self.inputs[0].size == 8)
            .with("FLOAT_KEYS", self.inputs[0].scalar.is_float())
            .with("BY_OFFSETS", false)
            .with("ATOMIC_SCRATCH", true)
            .with("STRIPED", self.platform.tuning().striped)
            .with("AIMS", if finds_top { 1 } else { TARGETS })
            // Places and interpolation are in double precision.
            .with("bits.WORDS", 2)
            .with("bits.FLOAT", true);
        Statistic { shader, finds_top }
    }

    pub fn statistic(&self, finds_top: bool) -> Statistic<'_> {
        let (packet, wanted) = (self.packet(), 2 * self.platform.tuning().select.leaf);
        let leaf = wanted.min(LONGEST_LEAF).min(self.platform.longest_leaf()).max(packet.unwrap_or(1));
        self.ranking(finds_top, Geometry { packet, leaf, ..self.platform.plain_geometry() })
    }

    /// One that sorts a tile in workgroup memory.
    pub fn of_short_lines(&self, finds_top: bool) -> Statistic<'_> {
        self.ranking(finds_top, Geometry { leaf: SHORT_LEAF, ..self.platform.plain_geometry() })
    }
}
