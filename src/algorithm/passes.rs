//! The shaders that work on the pieces of lines.

use crate::Result;
use crate::shader::kernels::{LineShape, Writes};
use crate::shader::tuning::Run;
use crate::shader::{Geometry, Parts, Shader, Style};

/// The longest block that one invocation may get when the scratch buffer could not hold shorter ones.
const LONGEST_WALK: u32 = 1024;
/// The most words of a bundle's accumulators, or of its elements, which must all stay in registers.
const BUNDLE_WORDS: u32 = 16;

/// The shader that fills level 0, and the one that gives the results.
#[derive(Clone, Debug)]
pub(super) struct Passes {
    pub blocks: Shader,
    pub last: Shader,
    /// Stands in for `last` where the rows are one block of whole, aligned leaves.
    pub whole: Option<Shader>,
    /// Whether a team is as small as its block allows, since neighbours in memory lie in different blocks.
    pub is_alone: bool,
}

impl Passes {
    fn new(blocks: Shader, last: Shader) -> Self {
        Self { blocks, last, whole: None, is_alone: false }
    }

    fn reducing(parts: &Parts, shape: LineShape, [blocks, tails]: [Geometry; 2]) -> Result<Self> {
        Ok(Self::new(parts.line_pieces(shape, blocks, false)?, parts.line_pieces(shape, tails, true)?))
    }

    pub fn folded(parts: &Parts) -> Result<Self> {
        Self::reducing(parts, LineShape::Folded, [rows_geometry(parts); 2])
    }

    pub fn columns(parts: &Parts, shape: LineShape) -> Result<Self> {
        Self::reducing(parts, shape, [walk(parts, parts.target.tuning().row.leaf, LONGEST_WALK, None); 2])
    }

    /// A segment may begin anywhere. Its tail is short and ragged, so that is read by words.
    pub fn segments(parts: &Parts) -> Result<Self> {
        let tuning = parts.target.tuning();
        let tails = walk(parts, tuning.segment.leaf, LONGEST_WALK, None);
        let blocks = parts.shifted(walk(parts, tuning.shifted_leaf, LONGEST_WALK, parts.packet()), 2);
        let blocks = blocks.filter(|blocks| blocks.run() == tails.run()).unwrap_or(tails);
        Self::reducing(parts, LineShape::Offsets, [blocks, tails])
    }

    pub fn rows(parts: &Parts) -> Result<Self> {
        let geometry = rows_geometry(parts);
        let has_whole = parts.favours_plain_loads() && geometry.packet.is_some();
        let whole = has_whole.then(|| parts.whole_rows(geometry)).transpose()?;
        Ok(Self { whole, ..Self::reducing(parts, LineShape::Axis, [geometry; 2])? })
    }

    /// For dense rows that do not all begin on a 16-byte boundary.
    pub fn unaligned_rows(parts: &Parts) -> Result<Option<Self>> {
        let geometry = parts.shifted(rows_geometry(parts), 2).filter(|_| parts.is_striped());
        geometry.map(|geometry| Self::reducing(parts, LineShape::Axis, [geometry; 2])).transpose()
    }

    /// Scans of dense rows by teams, where that suits the operator.
    pub fn scanning_rows(parts: &Parts, is_aligned: bool) -> Result<Option<Self>> {
        let walk = parts.with_slots(parts.scan_walk(parts.target.tuning().row_scan, parts.packet()), 0);
        let geometry = Geometry { style: Style::Team, ..walk };
        let fills_vectors = parts.fills_vectors(geometry.leaf);
        let (writes, geometry) = match is_aligned {
            true => (Writes::Vectors, Some(geometry).filter(|_| fills_vectors && geometry.packet.is_some())),
            false => (Writes::Words, parts.shifted(geometry, 2)),
        };
        let passes = |geometry| {
            let blocks = parts.line_pieces(LineShape::Axis, geometry, false)?;
            Ok(Self::new(blocks, parts.row_scan(writes, geometry)?))
        };
        geometry.filter(|_| parts.is_striped()).map(passes).transpose()
    }

    pub fn scanning(parts: &Parts, shape: LineShape) -> Result<Self> {
        let tuning = parts.target.tuning();
        let walk = |packet| parts.scan_walk(Run { length: LONGEST_WALK, ..tuning.line_scan }, packet);
        let geometry = match shape.has_offsets() {
            false => walk(parts.packet()),
            true => {
                parts.shifted(walk(parts.packet()), 3).filter(|_| tuning.shifted_scans).unwrap_or_else(|| walk(None))
            }
        };
        Ok(Self::new(parts.line_pieces(shape, geometry, false)?, parts.line_scan(shape, geometry)?))
    }
}

/// One invocation's part in a reduce. An operator that absorbs has a leaf of its own.
fn walk(parts: &Parts, leaf: u32, length: u32, packet: Option<u32>) -> Geometry {
    let leaf = if parts.op.absorbs { parts.target.tuning().absorbing.leaf } else { leaf };
    parts.walk(Run { leaf, length }, packet, parts.op.absorbs)
}

fn rows_geometry(parts: &Parts) -> Geometry {
    let Run { leaf, length } = parts.target.tuning().row;
    if !parts.is_striped() {
        return walk(parts, leaf, length.max(LONGEST_WALK), parts.packet());
    }
    Geometry { style: Style::Team, ..parts.with_slots(walk(parts, leaf, length, parts.packet()), 0) }
}

pub(super) fn column_bundles(parts: &Parts) -> Result<Vec<Shader>> {
    let (tuning, op) = (parts.target.tuning(), &parts.op);
    let Some(packet) = parts.packet().filter(|_| op.steps == 0) else { return Ok(Vec::new()) };
    let workgroup = parts.workgroup(tuning.workgroup, 1);
    let leaf = tuning.column.leaf.min(parts.target.longest_leaf());
    // Several packets make a long shader, which is slow to compile.
    let is_short = |width| width == packet || width * op.in_words <= parts.target.longest_leaf().min(BUNDLE_WORDS);
    let widths = tuning.column_packets.iter().map(|packets| packets * packet);
    let widths = widths.filter(|&width| width > 1 && width * op.acc_words <= BUNDLE_WORDS && is_short(width));
    let leaves = tuning.column.length / leaf;
    widths
        .map(|width| {
            parts.column_bundles(Geometry { workgroup, packet: Some(width), leaf, leaves, ..Geometry::SINGLE })
        })
        .collect()
}
