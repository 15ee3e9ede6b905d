//! The kernels that reduce and scan lines.

use crate::Result;
use crate::config::platform::Platform;
use crate::plan::scan::kernels::Writes;
use crate::types::Layout;
use crate::wgsl::{Assembly, Geometry, LinkedSpec, Reads, Shader, Style};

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

/// Those that a shader reduces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pieces {
    Blocks,
    Tails,
    All,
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

    /// Whether an invocation holds all the nodes that it joins in registers.
    fn joins_in_registers(&self) -> bool {
        self.is_light() && self.op.acc_words <= 2
    }

    /// The levels of a pyramid that one dispatch builds.
    pub fn pyramid_levels(&self) -> u32 {
        if self.joins_in_registers() && self.op.acc_words == 1 { 5 } else { 4 }
    }

    /// A reduce leaves fewer nodes than this at the top of a pyramid, for the last dispatch to join.
    pub fn top_nodes(&self) -> u32 {
        if self.joins_in_registers() { 16 } else { 2 }
    }

    fn over_lines<'a>(&self, shader: Assembly<'a>, shape: LineShape, workgroup: u32) -> Assembly<'a> {
        shader
            .with("BY_OFFSETS", shape.has_offsets())
            .with("OF_ROWS", shape == LineShape::RowOffsets)
            .with("FOLDED", shape == LineShape::Folded)
            .with("SPAN", self.platform.tuning().line_span.min(workgroup))
    }

    /// Level 0 of the pyramid from blocks, and each line's result from its tail.
    pub fn line_pieces(&self, shape: LineShape, geometry: Geometry, pieces: Pieces) -> Result<Shader> {
        let stages =
            pieces == Pieces::Tails && shape == LineShape::Offsets && self.is_striped() && self.can_bind_vectors(3);
        // Each takes four words, and with padding fewer than five.
        let room = self.spare_words(0) / (5 * geometry.workgroup * self.inputs.len() as u32);
        let staged = if stages { room.min(STAGED_VECTORS) } else { 0 };
        let shifted = if geometry.is_shifted { " shifted" } else { "" };
        self.over_lines(self.absorbing(Reads::Elements, geometry), shape, geometry.workgroup)
            .with("TOP_NODES", self.top_nodes())
            .with("STAGES", staged > 0)
            .with("STAGED_VECTORS", staged)
            .with("BY_FOURS", geometry.style != Style::Team && geometry.packet.is_some() && geometry.leaf > 4)
            .with("BLOCKS", pieces != Pieces::Tails)
            .with("TAILS", pieces != Pieces::Blocks)
            .finish(
                "kernels::lines::reduce_pieces",
                &format!("{shape:?} {pieces:?} by {:?}{shifted}", geometry.style).to_lowercase(),
            )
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

    pub fn line_levels(&self, shape: LineShape, workgroup: u32, scans: bool) -> Result<Shader> {
        self.over_lines(self.assembly(Geometry { workgroup, ..Geometry::SINGLE }), shape, workgroup)
            .with("LEVELS", self.pyramid_levels())
            .with("IN_REGISTERS", self.joins_in_registers())
            .with("KEEPS_ALL", scans)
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
