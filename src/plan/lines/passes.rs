//! The shaders that work on the pieces of lines.

use super::kernels::{LineShape, Pieces};
use crate::Result;
use crate::config::table::Run;
use crate::plan::scan::kernels::Writes;
use crate::wgsl::{Geometry, LinkedSpec, Shader, Style};

/// The longest block that one invocation may get when the scratch buffer could not hold shorter ones.
const LONGEST_WALK: u32 = 1024;
/// The most words of a bundle's accumulators, or of its elements, which must all stay in registers.
const BUNDLE_WORDS: u32 = 16;

/// The shader that fills level 0, and the one that gives the results.
#[derive(Clone, Debug)]
pub(crate) struct Passes {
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

    fn reducing(linked: &LinkedSpec, shape: LineShape, geometry: Geometry) -> Result<Self> {
        linked.line_pieces(shape, geometry, Pieces::All).map(|shader| Self::new(shader.clone(), shader))
    }

    fn apart(linked: &LinkedSpec, shape: LineShape, [blocks, tails]: [Geometry; 2]) -> Result<Self> {
        Ok(Self::new(
            linked.line_pieces(shape, blocks, Pieces::Blocks)?,
            linked.line_pieces(shape, tails, Pieces::Tails)?,
        ))
    }

    pub fn folded(linked: &LinkedSpec) -> Result<Self> {
        Self::reducing(linked, LineShape::Folded, rows_geometry(linked))
    }

    pub fn columns(linked: &LinkedSpec, shape: LineShape) -> Result<Self> {
        let geometry = walk(linked, linked.platform.tuning().row.leaf, LONGEST_WALK, None);
        // A software adapter would run the blocks' search of the offsets for every tail too.
        if shape.has_offsets() {
            Self::apart(linked, shape, [geometry; 2])
        } else {
            Self::reducing(linked, shape, geometry)
        }
    }

    /// A segment may begin anywhere. Its tail is short and ragged, so that is read by words.
    pub fn segments(linked: &LinkedSpec) -> Result<Self> {
        let tuning = linked.platform.tuning();
        let tails = walk(linked, tuning.segment.leaf, LONGEST_WALK, None);
        let blocks = linked.shifted(walk(linked, tuning.shifted_leaf, LONGEST_WALK, linked.packet()), 2);
        let blocks = blocks.filter(|blocks| blocks.run() == tails.run()).unwrap_or(tails);
        Self::apart(linked, LineShape::Offsets, [blocks, tails])
    }

    pub fn rows(linked: &LinkedSpec) -> Result<Self> {
        let geometry = rows_geometry(linked);
        let has_whole = linked.favours_plain_loads() && geometry.packet.is_some();
        let whole = has_whole.then(|| linked.whole_rows(geometry)).transpose()?;
        Ok(Self { whole, ..Self::reducing(linked, LineShape::Axis, geometry)? })
    }

    /// For dense rows that do not all begin on a 16-byte boundary.
    pub fn unaligned_rows(linked: &LinkedSpec) -> Result<Option<Self>> {
        let geometry = linked.shifted(rows_geometry(linked), 2).filter(|_| linked.is_striped());
        geometry.map(|geometry| Self::reducing(linked, LineShape::Axis, geometry)).transpose()
    }

    /// Scans of dense rows by teams, where that suits the operator.
    pub fn scanning_rows(linked: &LinkedSpec, is_aligned: bool) -> Result<Option<Self>> {
        let walk = linked.with_slots(linked.scan_walk(linked.platform.tuning().row_scan, linked.packet()), 0);
        let geometry = Geometry { style: Style::Team, ..walk };
        let fills_vectors = linked.fills_vectors(geometry.leaf);
        let (writes, geometry) = match is_aligned {
            true => (Writes::Vectors, Some(geometry).filter(|_| fills_vectors && geometry.packet.is_some())),
            false => (Writes::Words, linked.shifted(geometry, 2)),
        };
        let passes = |geometry| {
            let blocks = linked.line_pieces(LineShape::Axis, geometry, Pieces::Blocks)?;
            Ok(Self::new(blocks, linked.row_scan(writes, geometry)?))
        };
        geometry.filter(|_| linked.is_striped()).map(passes).transpose()
    }

    pub fn scanning(linked: &LinkedSpec, shape: LineShape) -> Result<Self> {
        let tuning = linked.platform.tuning();
        let walk = |packet| linked.scan_walk(Run { length: LONGEST_WALK, ..tuning.line_scan }, packet);
        let geometry = match shape.has_offsets() {
            false => walk(linked.packet()),
            true => {
                linked.shifted(walk(linked.packet()), 3).filter(|_| tuning.shifted_scans).unwrap_or_else(|| walk(None))
            }
        };
        Ok(Self::new(linked.line_pieces(shape, geometry, Pieces::Blocks)?, linked.line_scan(shape, geometry)?))
    }
}

/// One invocation's part in a reduce. An operator that absorbs has a leaf of its own.
fn walk(linked: &LinkedSpec, leaf: u32, length: u32, packet: Option<u32>) -> Geometry {
    let leaf = if linked.op.absorbs { linked.platform.tuning().absorbing.leaf } else { leaf };
    linked.walk(Run { leaf, length }, packet, linked.op.absorbs)
}

fn rows_geometry(linked: &LinkedSpec) -> Geometry {
    let Run { leaf, length } = linked.platform.tuning().row;
    if !linked.is_striped() {
        return walk(linked, leaf, length.max(LONGEST_WALK), linked.packet());
    }
    Geometry { style: Style::Team, ..linked.with_slots(walk(linked, leaf, length, linked.packet()), 0) }
}

pub(crate) fn column_bundles(linked: &LinkedSpec) -> Result<Vec<Shader>> {
    let (tuning, op) = (linked.platform.tuning(), &linked.op);
    let Some(packet) = linked.packet().filter(|_| op.steps == 0) else { return Ok(Vec::new()) };
    let workgroup = linked.workgroup(tuning.column_workgroup, 1);
    let leaf = tuning.column.leaf.min(linked.platform.longest_leaf());
    // Several packets make a long shader, which is slow to compile.
    let is_short = |width| width == packet || width * op.in_words <= linked.platform.longest_leaf().min(BUNDLE_WORDS);
    let widths = tuning.column_packets.iter().map(|packets| packets * packet);
    let widths = widths.filter(|&width| width > 1 && width * op.acc_words <= BUNDLE_WORDS && is_short(width));
    let leaves = tuning.column.length / leaf;
    widths
        .map(|width| {
            linked.column_bundles(Geometry { workgroup, packet: Some(width), leaf, leaves, ..Geometry::SINGLE })
        })
        .collect()
}
