//! The kernel and the overrides of each kind of shader.

use super::assemble::Assembly;
use super::{Binding, Geometry, Parts, Shader, SourceKind, Style};
use crate::schedule::{Grid, Kernel, ScanAlgorithm};
use crate::{Error, Result, Scalar};

/// Levels of a pyramid that one dispatch builds.
pub(crate) const PYRAMID_LEVELS: u32 = 4;
/// The most axes that a folded line runs along, as in `shaders/source/folds.wgsl`.
pub(crate) const LINE_AXES: usize = 4;
/// The most batches of a workgroup's width that the last block joins.
pub(crate) const LAST_BLOCK_BATCHES: u32 = 64;

/// The words of the widest accumulator whose `combine` is written out for each bit of a prefix.
const SHORT_WORDS: u32 = 2;
/// The most vectors that an invocation stages: enough for segments of a dozen words.
const STAGED_VECTORS: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reads {
    Elements,
    /// Elements, through the output's binding.
    InPlace,
    Partials,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Writes {
    Words,
    Vectors,
    Partials,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kept {
    Values,
    Indices,
}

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

impl Parts {
    /// A shader that holds the operator, and is built for `geometry`.
    pub(super) fn assembly(&self, geometry: Geometry) -> Assembly<'_> {
        let (op, style) = (&*self.op, geometry.style);
        let rung =
            Kernel::ALL.iter().filter(|&&kernel| kernel != Kernel::Tuned).position(|&k| style == Style::Ladder(k));
        Assembly::new(&self.target, geometry, Some(op))
            .with("ACC_WORDS", op.acc_words)
            .with("LONGEST_UNQUEUED", self.target.tuning().longest_unqueued)
            .with("OUT_WORDS", op.out_words)
            .with("STORES_F16", self.output.scalar == Scalar::F16)
            .with("STORES_BF16", self.output.scalar == Scalar::Bf16)
            .with("EXACT", op.exact)
            .with("LEAF", geometry.leaf)
            .with("LEAVES", geometry.leaves)
            .with("PACKET", geometry.packet.unwrap_or(1))
            .with("VECTORS", geometry.packet.is_some())
            .with("RADIX", self.radix())
            .with("SHORT_COMBINE", op.steps == 0 && op.acc_words <= SHORT_WORDS)
            .with("BY_SHUFFLES", style == Style::Shuffle)
            .with("BY_TEAM", style == Style::Team)
            .with("ORDER_FREE", style == Style::OrderFree)
            .with("RUNG", rung.map_or(0, |index| index as u32 + 1))
            .with("STACK_BY_LEVEL", self.target.tuning().stack_by_level && op.acc_words == 1 && op.steps == 0)
    }

    /// One that also has a source.
    pub(super) fn reading(&self, reads: Reads, geometry: Geometry) -> Assembly<'_> {
        if reads == Reads::Partials {
            return self.assembly(geometry).with("PARTIALS", true);
        }
        let mut shader = (self.assembly(geometry))
            .with("ZIPPED", self.inputs.len() == 2)
            .with("IN_PLACE", reads == Reads::InPlace)
            .with("SHIFTED", geometry.is_shifted)
            .with("WIDE_VECTORS", self.target.has_wide_vectors());
        for (range, (name, &layout)) in ["a", "b"].into_iter().zip(&self.inputs).enumerate() {
            shader = shader.with_range(name, range, layout);
        }
        if let SourceKind::Texture { multisampled } = self.source {
            shader.texture = Some(Binding::Texture { scalar: self.inputs[0].scalar, multisampled });
            shader = shader.with("TEXTURE", true).with("MULTISAMPLED", multisampled);
        }
        shader
    }

    /// One that reduces its leaves by the operator's sponge, if that has one.
    fn absorbing(&self, reads: Reads, geometry: Geometry) -> Assembly<'_> {
        let absorbs = self.op.absorbs && reads != Reads::Partials;
        self.reading(reads, geometry).with("ABSORBING", absorbs).with("ONE_LOOP", absorbs && !self.is_narrow())
    }

    fn scanning(&self, reads: Reads, writes: Writes, geometry: Geometry) -> Assembly<'_> {
        (self.reading(reads, geometry))
            .with("VECTOR_STORES", writes == Writes::Vectors)
            .with("LEAVES_PARTIALS", writes == Writes::Partials)
    }

    /// `grid` is not `Auto`.
    pub fn reduce(&self, reads: Reads, geometry: Geometry, grid: Grid) -> Result<Shader> {
        let (kernel, shuffles) = match geometry.style {
            Style::Ladder(kernel) => (kernel, kernel == Kernel::Subgroup),
            style => (Kernel::Tuned, style != Style::Team && self.is_narrow()),
        };
        let label = format!("{kernel} {grid}{} reduce", if reads == Reads::Partials { " upper" } else { "" });
        let shader = self.absorbing(reads, geometry).shuffling(shuffles);
        match grid {
            Grid::Auto | Grid::MultiPass => shader.finish("kernels::reduce::multi_pass", &label),
            Grid::LastBlock => (shader.with("ATOMIC_SCRATCH", true).with("MOST_BATCHES", LAST_BLOCK_BATCHES))
                .finish("kernels::last_block::last_block", &label),
            Grid::Atomic => (shader.with("ATOMIC_SCRATCH", true).with("ATOMICS", self.atomics()?))
                .finish("kernels::atomic::merge_tile", &label),
        }
    }

    pub(super) fn atomics(&self) -> Result<String> {
        if self.op.atomics.len() != self.op.acc_words as usize {
            return Err(Error::Refused(format!(
                "the atomic grid cannot run `{}`: WGSL's atomics merge one 32-bit word at a time, which serves only \
                 integer and f32 sums, bitwise operators, and 32-bit min and max; use multi-pass or last-block",
                self.op.name
            )));
        }
        let names: Vec<String> = self.op.atomics.iter().map(|how| format!("{how:?}").to_uppercase()).collect();
        Ok(format!("array({})", names.join(", ")))
    }

    pub fn join(&self) -> Result<Shader> {
        self.assembly(Geometry::SINGLE).finish("kernels::reduce::join_two", "join")
    }

    pub fn seed(&self) -> Result<Shader> {
        let parts = Self { source: SourceKind::Buffers, ..self.clone() };
        parts.reading(Reads::Elements, Geometry::SINGLE).finish("kernels::reduce::seed", "seed")
    }

    /// `algorithm` is not `Auto`.
    pub fn scan_tile(
        &self,
        reads: Reads,
        writes: Writes,
        geometry: Geometry,
        algorithm: ScanAlgorithm,
    ) -> Result<Shader> {
        let label = format!("{algorithm} scan of {reads:?} into {writes:?}").to_lowercase();
        let shader = self.scanning(reads, writes, geometry);
        if algorithm == ScanAlgorithm::LookBack {
            return self.looking_back(shader, geometry).finish("kernels::scan::scan_in_one_pass", &label);
        }
        (shader.with("HILLIS_STEELE", algorithm == ScanAlgorithm::HillisSteele))
            .with("BLELLOCH", algorithm == ScanAlgorithm::Blelloch)
            .finish("kernels::scan::scan_tile", &label)
    }

    fn looking_back<'a>(&self, shader: Assembly<'a>, geometry: Geometry) -> Assembly<'a> {
        (shader.shuffling(self.is_striped()))
            .with("ATOMIC_SCRATCH", true)
            .with("GROUP", geometry.look_back().group)
            .with("LEVELS", geometry.look_back().levels)
            .with("PINNED", self.op.is_pinned)
    }

    pub fn add_back(&self, writes: Writes, geometry: Geometry) -> Result<Shader> {
        self.scanning(Reads::Partials, writes, Geometry { packet: None, ..geometry })
            .finish("kernels::scan::add_back", &format!("add back into {writes:?}").to_lowercase())
    }

    pub fn run_totals(&self, geometry: Geometry) -> Result<Shader> {
        self.absorbing(Reads::Elements, geometry).finish("software::reduce::run_totals", "run totals")
    }

    pub fn scan_runs(&self, reads: Reads, writes: Writes, geometry: Geometry) -> Result<Shader> {
        self.scanning(reads, writes, geometry)
            .finish("software::scan::scan_runs", &format!("run scan of {reads:?} into {writes:?}").to_lowercase())
    }

    /// Marks what a select's predicate keeps, 32 elements an invocation.
    pub fn marks(&self) -> Result<Shader> {
        let workgroup = self.workgroup(self.target.tuning().select_workgroup, 1);
        self.reading(Reads::Elements, Geometry { workgroup, leaves: 32, ..Geometry::SINGLE })
            .finish("kernels::marks::mark", "marks")
    }

    /// With a `marker`, it keeps what that has marked.
    pub fn select(&self, kept: Kept, geometry: Geometry, marker: Option<&Shader>) -> Result<Shader> {
        let shader = (self.looking_back(self.reading(Reads::Elements, geometry), geometry))
            .with("MARKED_BY", marker.map_or(0, |marker| marker.geometry.workgroup));
        let (shader, label) = (shader.with("KEEPS_INDICES", kept == Kept::Indices), format!("select {kept:?}"));
        if !self.target.tuning().striped {
            return shader.finish("software::select::select_runs", &label.to_lowercase());
        }
        // Half a tile at a time, or what there is room for.
        let room = 1 << self.spare_words(geometry.workgroup * (geometry.leaves + 1)).max(1).ilog2();
        let stage = (geometry.tile() / 2).min(room).max(geometry.workgroup);
        shader.with("STAGE", stage).finish("kernels::select::select_tile", &label.to_lowercase())
    }

    /// The conformance check of broadcasts.
    pub fn broadcast_probe(&self) -> Result<Shader> {
        let workgroup = self.workgroup(self.target.tuning().workgroup, 1);
        self.reading(Reads::Elements, Geometry { workgroup, ..Geometry::SINGLE })
            .with("ATOMIC_SCRATCH", true)
            .finish("verify::broadcast::probe", "broadcast probe")
    }

    fn over_lines<'a>(&self, shader: Assembly<'a>, shape: LineShape, workgroup: u32) -> Assembly<'a> {
        shader
            .with("BY_OFFSETS", shape.has_offsets())
            .with("OF_ROWS", shape == LineShape::RowOffsets)
            .with("FOLDED", shape == LineShape::Folded)
            .with("SPAN", self.target.tuning().line_span.min(workgroup))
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
            .finish("kernels::line_scans::scan_pieces", &format!("{shape:?} scan").to_lowercase())
    }

    /// The same for rows, by teams.
    pub fn row_scan(&self, writes: Writes, geometry: Geometry) -> Result<Shader> {
        self.over_lines(self.scanning(Reads::Elements, writes, geometry), LineShape::Axis, geometry.workgroup)
            .shuffling(true)
            .finish("kernels::line_scans::scan_rows", &format!("row scan into {writes:?}").to_lowercase())
    }
}
