//! The kernels that store the results of a user's function.

use crate::Result;
use crate::types::Layout;
use crate::wgsl::{Assembly, Geometry, LinkedSpec, Reads, Shader};

/// The words that an invocation of a map should have in flight.
const LOADED_WORDS: u32 = 4;

impl LinkedSpec {
    /// One that imports `shaders/mapped.wgsl`.
    pub fn mapping(&self, result: Layout, leaf: u32) -> Assembly<'_> {
        self.reading(Reads::Elements, Geometry { leaf, ..self.platform.plain_geometry() })
            .with("RESULT_WORDS", result.words())
    }

    pub(super) fn map(&self, result: Layout, of_indices: bool) -> Result<Shader> {
        // Each element of a leaf has a copy of the function's code.
        let leaf = if self.op.key_steps > 0 { 1 } else { (LOADED_WORDS / self.op.in_words).max(1) };
        self.mapping(result, leaf).with("OF_INDICES", of_indices).finish("kernels::map::map", "map")
    }

    /// The most loop iterations of loading an element, calling the function and storing its result.
    pub fn mapping_steps(&self, result: Layout) -> u64 {
        1 + u64::from(self.op.key_steps) + u64::from(self.op.steps + result.words())
    }
}
