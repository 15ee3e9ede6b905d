//! The kernels of a select.

use crate::Result;
use crate::wgsl::{Geometry, LinkedSpec, Reads, Shader};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kept {
    Values,
    Indices,
}

impl LinkedSpec {
    /// Marks what a select's predicate keeps, 32 elements an invocation.
    pub fn marks(&self) -> Result<Shader> {
        let workgroup = self.workgroup(self.platform.tuning().select_workgroup, 1);
        self.reading(Reads::Elements, Geometry { workgroup, leaves: 32, ..Geometry::SINGLE })
            .finish("kernels::marks::mark", "marks")
    }

    /// Finds runs of equal keys in one workgroup, unless the device lacks the bindings for its five buffers.
    pub fn few_runs(&self) -> Result<Option<Shader>> {
        let shader = || {
            (self.reading(Reads::Elements, Geometry { leaf: 8, ..self.platform.plain_geometry() }))
                .with("KEEPS_INDICES", false)
                .finish("kernels::few_runs::find_runs", "few runs")
        };
        (self.platform.limits.storage_buffers >= 5).then(shader).transpose()
    }

    /// With a `marker`, it keeps what that has marked.
    pub fn select(&self, kept: Kept, geometry: Geometry, marker: Option<&Shader>) -> Result<Shader> {
        let shader = (self.looking_back(self.reading(Reads::Elements, geometry), geometry))
            .with("MARKED_BY", marker.map_or(0, |marker| marker.geometry.workgroup));
        let shader = shader.with("WRITES_COUNT", self.can_bind_vectors(3 + u32::from(marker.is_some())));
        let (shader, label) = (shader.with("KEEPS_INDICES", kept == Kept::Indices), format!("select {kept:?}"));
        if !self.platform.tuning().striped {
            return shader.finish("software::select::select_runs", &label.to_lowercase());
        }
        // Half a tile at a time, or what there is room for.
        let room = 1 << self.spare_words(geometry.workgroup * (geometry.leaves + 1)).max(1).ilog2();
        let stage = (geometry.tile() / 2).min(room).max(geometry.workgroup);
        shader.with("STAGE", stage).finish("kernels::select::select_tile", &label.to_lowercase())
    }
}
