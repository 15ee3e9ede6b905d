//! The kernels that reduce and scan lines.

use crate::Result;
use crate::config::platform::Platform;
use crate::plan::scan::kernels::Writes;
use crate::types::Layout;
use crate::wgsl::{Assembly, Geometry, LinkedSpec, Reads, Shader, Style};

/// Levels of a pyramid that one dispatch builds.
pub(crate) const PYRAMID_LEVELS: u32 = 4;
/// The most axes that a folded line runs along, as in `shaders/source/folds.wgsl`.
pub(crate) const LINE_AXES: usize = 4;
/// The most vectors that an invocation stages: enough for segments of a dozen words.
const STAGED_VECTORS: u32 = 3;
/// Shifting holds two vectors for each that it makes, which wider elements have no registers for.
const SHIFTED_WORDS: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LineShape {
    Axis,
    /// Several axes of a view.
    Folded,
    Offsets,
    /// The columns of rows that offsets mark out.
    RowOffsets,
}

impl LineShape {
    pub fn has_offsets(self) -> bool {
        matches!(self, Self::Offsets | Self::RowOffsets)
    }
}

impl Platform {
    pub fn copy_view(&self, layout: Layout) -> Result<Shader> {
        (Assembly::new(self, self.plain_geometry(), None).with("IS_NARROW", layout.is_narrow()))
            .finish("kernels::moves::copy_view", if layout.is_narrow() { "copy narrow view" } else { "copy view" })
    }
}

impl LinkedSpec {
    /// `geometry`, reading each leaf as one packet that may begin anywhere. `None` where that would not pay, or
    /// would take more bindings than the device has beside the shader's `others`.
    pub fn shifted(&self, geometry: Geometry, others: u32) -> Option<Geometry> {
        let suits = geometry.packet.is_some() && self.op.in_words <= SHIFTED_WORDS && self.can_bind_vectors(others);
        suits.then_some(Geometry { packet: Some(geometry.leaf), is_shifted: true, ..geometry })
    }

    fn over_lines<'a>(&self, shader: Assembly<'a>, shape: LineShape, workgroup: u32) -> Assembly<'a> {
        shader
            .with("BY_OFFSETS", shape.has_offsets())
            .with("OF_ROWS", shape == LineShape::RowOffsets)
            .with("FOLDED", shape == LineShape::Folded)
            .with("SPAN", self.platform.tuning().line_span.min(workgroup))
    }

    /// Level 0 of the pyramid, or with `is_last` each line's result.
    pub fn line_pieces(&self, shape: LineShape, geometry: Geometry, is_last: bool) -> Result<Shader> {
        let (name, kernel) = match is_last {
            true => ("totals", "kernels::lines::reduce_tails"),
            false => ("blocks", "kernels::lines::reduce_blocks"),
        };
        let stages = is_last && shape == LineShape::Offsets && self.is_striped() && self.can_bind_vectors(3);
        // Each takes four words, and with padding fewer than five.
        let room = self.spare_words(0) / (5 * geometry.workgroup * self.inputs.len() as u32);
        let staged = if stages { room.min(STAGED_VECTORS) } else { 0 };
        let shifted = if geometry.is_shifted { " shifted" } else { "" };
        self.over_lines(self.absorbing(Reads::Elements, geometry), shape, geometry.workgroup)
            .with("STAGES", staged > 0)
            .with("STAGED_VECTORS", staged)
            .with("BY_FOURS", geometry.style != Style::Team && geometry.packet.is_some() && geometry.leaf > 4)
            .finish(kernel, &format!("{shape:?} {name} by {:?}{shifted}", geometry.style).to_lowercase())
    }

    /// The results of rows that are one block of whole leaves. `geometry` has vectors.
    pub fn whole_rows(&self, geometry: Geometry) -> Result<Shader> {
        self.over_lines(self.absorbing(Reads::Elements, geometry), LineShape::Axis, geometry.workgroup)
            .finish("software::rows::whole_rows", "whole rows")
    }

    /// Level 0 of the pyramid for columns, a packet of them to an invocation.
    pub fn column_bundles(&self, geometry: Geometry) -> Result<Shader> {
        self.over_lines(self.reading(Reads::Elements, geometry), LineShape::Axis, geometry.workgroup)
            .finish("kernels::columns::reduce_bundles", "axis blocks by vectors")
    }

    pub fn line_levels(&self, shape: LineShape, workgroup: u32) -> Result<Shader> {
        self.over_lines(self.assembly(Geometry { workgroup, ..Geometry::SINGLE }), shape, workgroup)
            .with("LEVELS", PYRAMID_LEVELS)
            .finish("kernels::lines::build_levels", &format!("{shape:?} levels").to_lowercase())
    }

    pub fn line_scan(&self, shape: LineShape, geometry: Geometry) -> Result<Shader> {
        self.over_lines(self.reading(Reads::Elements, geometry), shape, geometry.workgroup)
            .with("RUNNING", self.op.is_running)
            .finish("kernels::line_scans::scan_pieces", &format!("{shape:?} scan").to_lowercase())
    }

    /// The same for rows, by teams.
    pub fn row_scan(&self, writes: Writes, geometry: Geometry) -> Result<Shader> {
        self.over_lines(self.scanning(Reads::Elements, writes, geometry), LineShape::Axis, geometry.workgroup)
            .shuffling(true)
            .finish("kernels::line_scans::scan_rows", &format!("row scan into {writes:?}").to_lowercase())
    }
}
