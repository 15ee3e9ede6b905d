//! Which files make up each kind of shader.

use super::assemble::Assembly;
use super::{Geometry, Parts, Shader, Slot, SourceKind, Style};
use crate::op::Atomic;
use crate::schedule::{Grid, Kernel, ScanAlgorithm};
use crate::{Error, Result, Scalar};

/// Levels of a pyramid that one dispatch builds.
pub(crate) const PYRAMID_LEVELS: u32 = 4;
/// The most batches of a workgroup's width that the last block joins.
pub(crate) const LAST_BLOCK_BATCHES: u32 = 64;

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
    Offsets,
}

impl Assembly<'_> {
    fn scratch(&mut self, is_atomic: bool) -> &mut Self {
        let words = if is_atomic { wgsl!("lib/scratch_atomic") } else { wgsl!("lib/scratch_plain") };
        self.bind(Slot::Scratch, words).add(wgsl!("lib/partials"))
    }

    fn tree(&mut self, prefix: &str, size: u32) -> &mut Self {
        self.instance(prefix, &[("N", size), ("PAIRS", size - 1)], &[wgsl!("thread/tree")])
    }

    fn stack(&mut self, prefix: &str, values: u32) -> &mut Self {
        let is_short = self.op.is_some_and(|op| op.acc_words == 1 && op.steps == 0 && !op.exact);
        let is_by_level = is_short && !self.target.tuning().striped;
        let file = if is_by_level { wgsl!("thread/stack_by_level") } else { wgsl!("thread/stack") };
        self.instance(prefix, &[("DEPTH", values.ilog2().max(1))], &[file])
    }

    fn leaves(&mut self) -> &mut Self {
        self.tree("wr_leaf_", self.geometry.leaf).add(wgsl!("thread/leaf"))
    }

    fn leaf_totals(&mut self, absorbing: bool) -> &mut Self {
        self.leaves().add(if absorbing { wgsl!("thread/leaf_absorb") } else { wgsl!("thread/leaf_tree") })
    }

    fn walk(&mut self, absorbing: bool) -> &mut Self {
        self.stack("wr_run_", self.geometry.leaves).leaf_totals(absorbing).add(wgsl!("thread/walk"))
    }

    pub(super) fn fold(&mut self, radix: u32) -> &mut Self {
        let each = if self.geometry.style == Style::Team { self.geometry.leaves } else { 1 };
        self.numbers([("SHARED", self.geometry.workgroup * each)]).tree("wr_radix_", radix);
        self.add(wgsl!("workgroup/shuffle")).add(wgsl!("workgroup/fold"))
    }

    /// `wr_tile_total`.
    fn tiles(&mut self, radix: u32, absorbing: bool) -> &mut Self {
        self.fold(radix).add(wgsl!("grid/tiles"));
        match self.geometry.style {
            Style::Walk => self.walk(absorbing).add(wgsl!("workgroup/walked")).add(wgsl!("workgroup/tile_walk")),
            Style::Shuffle => {
                self.numbers([("BATCHES", self.geometry.leaves / 4)]).walk(absorbing);
                self.add(wgsl!("workgroup/walked")).add(wgsl!("workgroup/tile_shuffle"))
            }
            Style::Team => self.leaf_totals(absorbing).add(wgsl!("workgroup/team")).add(wgsl!("workgroup/tile_team")),
            Style::OrderFree => self.leaf_totals(absorbing).add(wgsl!("workgroup/tile_order_free")),
            Style::Ladder(kernel) => self.add(wgsl!("ladder/common")).add(match kernel {
                Kernel::Interleaved => wgsl!("ladder/interleaved"),
                Kernel::InterleavedCompact => wgsl!("ladder/interleaved-compact"),
                Kernel::Sequential => wgsl!("ladder/sequential"),
                Kernel::FirstAdd => wgsl!("ladder/first-add"),
                Kernel::Unrolled => wgsl!("ladder/unrolled"),
                Kernel::Subgroup | Kernel::Tuned => wgsl!("ladder/subgroup"),
            }),
        }
    }

    fn publish(&mut self) -> &mut Self {
        let switches = self.target.switches;
        self.flag("SABOTAGE", switches.withhold != 0 || switches.poison != 0).scratch(true);
        self.add(wgsl!("workgroup/broadcast")).add(wgsl!("grid/publish"))
    }

    fn sink(&mut self, writes: Writes) -> &mut Self {
        self.add(wgsl!("sink/sink"));
        match writes {
            Writes::Words => self.bind(Slot::Output, wgsl!("sink/words")).add(wgsl!("sink/results")),
            Writes::Vectors => self.bind(Slot::Output, wgsl!("sink/vectors")).add(wgsl!("sink/results")),
            Writes::Partials => self.add(wgsl!("sink/partials")),
        }
    }

    fn deliver(&mut self) -> &mut Self {
        self.sink(Writes::Words).add(wgsl!("sink/either"))
    }

    fn tuned_sweep(&mut self, radix: u32) -> &mut Self {
        let rounds = (self.geometry.workgroup * self.geometry.leaves).ilog2().div_ceil(radix.ilog2()).max(1);
        self.numbers([("ROUNDS", rounds), ("RADIX_BITS", radix.ilog2())]);
        self.tree("wr_radix_", radix).add(wgsl!("scan/sweep_tuned"))
    }
}

impl Parts {
    /// A shader with the operator and `wr_item`, `wr_chunk` and `wr_lift`.
    fn reading(&self, reads: Reads, geometry: Geometry) -> Assembly<'_> {
        let mut shader = self.assembly(geometry);
        shader.flag("UPPER", reads == Reads::Partials).add(wgsl!("source/line"));
        if reads == Reads::Partials {
            shader.add(wgsl!("source/partials"));
            return shader;
        }
        for (range, layout) in self.inputs.iter().enumerate() {
            let scalar = layout.scalar;
            let mut header = format!(
                "const IS_SIGNED = {};\nconst IS_F16 = {};\nconst IS_BF16 = {};\nconst IS_BOOL = {};\n",
                matches!(scalar, Scalar::I8 | Scalar::I16),
                scalar == Scalar::F16,
                scalar == Scalar::Bf16,
                scalar == Scalar::Bool,
            );
            let mut pieces = match geometry.chunk {
                Some(_) if geometry.is_shifted => vec![wgsl!("source/chunk"), wgsl!("source/shifted")],
                Some(_) => vec![wgsl!("source/chunk"), wgsl!("source/aligned")],
                None => vec![wgsl!("source/no_vectors")],
            };
            if let SourceKind::Texture { multisampled } = self.source {
                let kind = if multisampled { "texture_multisampled_2d" } else { "texture_2d" };
                header = format!("alias Texture = {kind}<{}>;\n", format!("{scalar:?}").to_lowercase());
                pieces.push(wgsl!("source/texture"));
                shader.uses(Slot::Texture { scalar, multisampled });
            } else {
                pieces.extend([wgsl!("source/element"), wgsl!("source/no_texels")]);
                if reads == Reads::InPlace {
                    pieces.push(wgsl!("source/in_place"));
                } else {
                    pieces.push(wgsl!("source/words"));
                    shader.uses(Slot::Words(range));
                    if geometry.chunk.is_some() {
                        let is_wide = self.target.has_wide_vectors();
                        pieces.push(if is_wide { wgsl!("source/wide_vectors") } else { wgsl!("source/vectors") });
                        shader.uses(Slot::Vectors(range));
                    }
                }
            }
            pieces.insert(0, &header);
            let numbers = [
                ("BINDING", Slot::Words(range).place().1),
                ("SIZE", layout.size),
                ("WORDS", layout.words()),
                ("SCALAR_BYTES", layout.alignment()),
                ("VECTORS", geometry.chunk.unwrap_or(0) * layout.size / 16),
            ];
            shader.instance(["wr_a_", "wr_b_"][range], &numbers, &pieces);
        }
        shader.add(if self.inputs.len() == 2 { wgsl!("source/zip") } else { wgsl!("source/single") });
        shader.add(wgsl!("source/lift"));
        shader
    }

    /// A shader that also has `wr_emit_whole` and `wr_emit_part`.
    fn scanning(&self, reads: Reads, writes: Writes, geometry: Geometry) -> Assembly<'_> {
        let mut shader = self.reading(reads, geometry);
        shader.leaves().sink(writes).add(wgsl!("scan/emit")).add(wgsl!("scan/total"));
        shader.numbers([("LEAF_VECTORS", geometry.leaf * self.op.out_words / 4)]);
        shader.numbers([("SLOTS", geometry.workgroup * geometry.leaves), ("SCAN_DEPTH", geometry.leaves.ilog2() + 1)]);
        shader.flag("VECTOR_STORES", writes == Writes::Vectors);
        if writes != Writes::Vectors {
            shader.add(wgsl!("sink/one_by_one"));
        }
        shader
    }

    /// `grid` is not `Auto`.
    pub fn reduce(&self, reads: Reads, geometry: Geometry, grid: Grid) -> Result<Shader> {
        let mut shader = self.reading(reads, geometry);
        shader.tiles(self.radix(), self.op.absorbs && reads != Reads::Partials);
        match grid {
            Grid::Auto | Grid::MultiPass => shader.scratch(false).deliver().add(wgsl!("grid/multi_pass")),
            Grid::LastBlock => {
                shader.publish().deliver().stack("wr_batch_", LAST_BLOCK_BATCHES).add(wgsl!("grid/last_block"))
            }
            Grid::Atomic => shader.scratch(true).add(&self.atomics()?).add(wgsl!("grid/atomic")),
        };
        let (kernel, shuffles) = match geometry.style {
            Style::Ladder(kernel) => (kernel, kernel == Kernel::Subgroup),
            // A wide accumulator would take a shuffle for each of its words, at every step.
            style => (Kernel::Tuned, style != Style::Team && self.op.acc_words <= 16),
        };
        let level = if reads == Reads::Partials { " upper" } else { "" };
        shader.finish(&format!("{kernel} {grid}{level} reduce"), shuffles)
    }

    fn atomics(&self) -> Result<String> {
        if self.op.atomics.len() != self.op.acc_words as usize {
            return Err(Error::Refused(format!(
                "the atomic grid cannot run `{}`: WGSL's atomics merge one 32-bit word at a time, which serves only \
                 integer and f32 sums, bitwise operators, and 32-bit min and max; use multi-pass or last-block",
                self.op.name
            )));
        }
        use Atomic::{Add, And, Carry, FloatAdd, Max, Min, Or, Xor};
        let name = |how: &Atomic| format!("WR_{}", format!("{how:?}").to_uppercase());
        let codes = [Add, Carry, Min, Max, And, Or, Xor, FloatAdd]
            .map(|how| format!("const {} = {}u;\n", name(&how), how as u32));
        let words: Vec<String> = self.op.atomics.iter().map(name).collect();
        Ok(format!("\n{}const WR_ATOMICS = array({});\n", codes.concat(), words.join(", ")))
    }

    pub fn join(&self) -> Result<Shader> {
        self.assembly(Geometry::SINGLE).scratch(false).deliver().add(wgsl!("util/join")).finish("join", false)
    }

    pub fn seed(&self) -> Result<Shader> {
        let parts = Self { source: SourceKind::Buffers, ..self.clone() };
        parts.reading(Reads::Elements, Geometry::SINGLE).scratch(false).add(wgsl!("util/seed")).finish("seed", false)
    }

    /// `algorithm` is not `Auto`.
    pub fn scan_tile(
        &self,
        reads: Reads,
        writes: Writes,
        geometry: Geometry,
        algorithm: ScanAlgorithm,
    ) -> Result<Shader> {
        let mut shader = self.scanning(reads, writes, geometry);
        match algorithm {
            ScanAlgorithm::HillisSteele => shader.add(wgsl!("scan/sweep_hillis_steele")),
            ScanAlgorithm::Blelloch => shader.add(wgsl!("scan/sweep_blelloch")),
            _ => shader.tuned_sweep(self.radix()),
        };
        if algorithm == ScanAlgorithm::LookBack {
            shader.publish().tiles(self.radix(), false).add(wgsl!("grid/look_back"));
        } else {
            shader.scratch(false).add(wgsl!("grid/from_above"));
        }
        shader
            .add(wgsl!("scan/tile"))
            .finish(&format!("{algorithm} scan of {reads:?} into {writes:?}").to_lowercase(), false)
    }

    pub fn add_back(&self, writes: Writes, geometry: Geometry) -> Result<Shader> {
        let mut shader = self.reading(Reads::Partials, Geometry { chunk: None, ..geometry });
        shader.scratch(false).sink(writes).add(wgsl!("grid/from_above")).add(wgsl!("scan/total"));
        shader.add(wgsl!("scan/add_back")).finish(&format!("add back into {writes:?}").to_lowercase(), false)
    }

    pub fn run_totals(&self, geometry: Geometry) -> Result<Shader> {
        let mut shader = self.reading(Reads::Elements, geometry);
        shader.scratch(false).walk(self.op.absorbs).add(wgsl!("grid/run_totals")).finish("run totals", false)
    }

    pub fn scan_runs(&self, reads: Reads, writes: Writes, geometry: Geometry) -> Result<Shader> {
        let mut shader = self.scanning(reads, writes, geometry);
        shader.scratch(false).add(wgsl!("thread/scan_run")).add(wgsl!("grid/from_above")).add(wgsl!("scan/runs"));
        shader.finish(&format!("run scan of {reads:?} into {writes:?}").to_lowercase(), false)
    }

    pub fn select(&self, kept: Kept, geometry: Geometry) -> Result<Shader> {
        let mut shader = self.reading(Reads::Elements, geometry);
        shader.numbers([("SLOTS", geometry.workgroup * geometry.leaves)]).tuned_sweep(self.radix());
        shader.publish().tiles(self.radix(), false).add(wgsl!("grid/look_back")).add(wgsl!("scan/total"));
        match kept {
            Kept::Values if self.inputs[0].is_narrow() => shader.bind(Slot::Output, wgsl!("select/narrow_values")),
            Kept::Values => shader.bind(Slot::Output, wgsl!("sink/words")).add(wgsl!("select/values")),
            Kept::Indices => shader.bind(Slot::Output, wgsl!("sink/words")).add(wgsl!("select/indices")),
        };
        shader.add(wgsl!("select/tile")).finish(&format!("select {kept:?}").to_lowercase(), false)
    }

    /// The conformance check of broadcasts.
    pub fn broadcast_probe(&self) -> Result<Shader> {
        let workgroup = self.workgroup(self.target.tuning().workgroup, 1);
        let mut shader = self.reading(Reads::Elements, Geometry { workgroup, ..Geometry::SINGLE });
        shader.publish().sink(Writes::Words).add(wgsl!("verify/broadcast")).finish("broadcast probe", false)
    }

    /// Level 0 of the pyramid, or with `is_last` each line's result.
    pub fn line_pieces(&self, shape: LineShape, geometry: Geometry, is_last: bool) -> Result<Shader> {
        let mut shader = self.reading(Reads::Elements, geometry);
        shader.pyramid(shape).add(wgsl!("lines/line"));
        if geometry.style == Style::Team {
            shader
                .leaf_totals(self.op.absorbs)
                .fold(self.radix())
                .add(wgsl!("workgroup/team"))
                .add(wgsl!("lines/piece_team"));
        } else if geometry.chunk.is_some() && geometry.leaf > 4 && !self.op.absorbs {
            shader.leaves().tree("wr_four_", 4).stack("wr_fours_", geometry.leaf / 4).stack("wr_run_", geometry.leaves);
            shader.add(wgsl!("thread/leaf_tree_by_fours")).add(wgsl!("thread/walk")).add(wgsl!("lines/piece_walk"));
        } else {
            shader.walk(self.op.absorbs).add(wgsl!("lines/piece_walk"));
        }
        let (name, main) = if is_last { ("totals", wgsl!("lines/totals")) } else { ("blocks", wgsl!("lines/blocks")) };
        if is_last {
            shader.sink(Writes::Words);
        }
        shader.add(main).finish(&format!("{shape:?} {name} by {:?}", geometry.style).to_lowercase(), false)
    }

    /// The results of rows that are one block of whole leaves. `geometry` has vectors.
    pub fn whole_rows(&self, geometry: Geometry) -> Result<Shader> {
        let mut shader = self.reading(Reads::Elements, geometry);
        shader.pyramid(LineShape::Axis).add(wgsl!("lines/line")).walk(self.op.absorbs).sink(Writes::Words);
        shader.add(wgsl!("lines/whole_rows")).finish("whole rows", false)
    }

    /// Level 0 of the pyramid for columns, a vector's worth of them to an invocation.
    pub fn column_bundles(&self, geometry: Geometry) -> Result<Shader> {
        let mut shader = self.reading(Reads::Elements, geometry);
        shader.numbers([("DEPTH", geometry.leaves.ilog2() + 1)]).tree("wr_leaf_", geometry.leaf);
        shader.pyramid(LineShape::Axis).add(wgsl!("lines/line")).add(wgsl!("lines/blocks_across"));
        shader.finish("axis blocks by vectors", false)
    }

    pub fn line_levels(&self, shape: LineShape, workgroup: u32) -> Result<Shader> {
        let mut shader = self.assembly(Geometry { workgroup, ..Geometry::SINGLE });
        shader.numbers([("LEVELS", PYRAMID_LEVELS)]).pyramid(shape).add(wgsl!("lines/levels"));
        shader.finish(&format!("{shape:?} levels").to_lowercase(), false)
    }

    pub fn line_scan(&self, shape: LineShape, geometry: Geometry) -> Result<Shader> {
        let mut shader = self.scanning(Reads::Elements, Writes::Words, geometry);
        shader.pyramid(shape).add(wgsl!("lines/line")).add(wgsl!("thread/scan_run")).add(wgsl!("lines/scan"));
        shader.finish(&format!("{shape:?} scan").to_lowercase(), false)
    }
}

impl Assembly<'_> {
    fn pyramid(&mut self, shape: LineShape) -> &mut Self {
        self.numbers([("SPAN", self.target.tuning().line_span.min(self.geometry.workgroup))]);
        self.scratch(false).add(wgsl!("lines/pyramid"));
        match shape {
            LineShape::Axis => self.add(wgsl!("lines/axis")),
            LineShape::Offsets => self.bind(Slot::Offsets, wgsl!("lines/offsets")),
        }
    }
}
