//! The kernels of a reduce, and their sizes.

use crate::config::table::Run;
use crate::wgsl::{Geometry, LinkedSpec, Reads, Shader, Style};
use crate::{Grid, Kernel, Result};

/// The most batches of a workgroup's width that the last block joins.
pub(crate) const LAST_BLOCK_BATCHES: u32 = 64;
/// The partials of an invocation, where each takes many registers.
const HEAVY_UPPER_RUN: u32 = 4;

impl LinkedSpec {
    /// The fastest way to reduce a tile of exactly `geometry`'s size and keep the carry tree.
    pub fn ordered(&self, geometry: Geometry) -> Geometry {
        let style = if !self.is_striped() {
            Style::Walk
        } else if self.platform.subgroups && matches!(geometry.leaves, 4 | 8 | 16) {
            Style::Shuffle
        } else if geometry.leaves <= self.radix() && self.fits(geometry.workgroup * geometry.leaves) {
            Style::Team
        } else {
            Style::Walk
        };
        Geometry { style, ..geometry }
    }

    /// The first level of a reduce.
    pub fn reduce_geometry(&self, kernel: Kernel) -> Geometry {
        let tuning = self.platform.tuning();
        if kernel != Kernel::Tuned {
            let leaves = if matches!(kernel, Kernel::FirstAdd | Kernel::Unrolled | Kernel::Subgroup) { 2 } else { 1 };
            let workgroup = self.workgroup(tuning.ladder_workgroup, 1);
            return Geometry { workgroup, leaves, style: Style::Ladder(kernel), ..Geometry::SINGLE };
        }
        if self.op.is_order_free() {
            let wanted = if self.op.absorbs { tuning.absorbing } else { tuning.order_free };
            let style = if tuning.striped { Style::OrderFree } else { Style::Walk };
            let walk = self.walk(wanted, self.packet(), self.op.absorbs);
            return self.across(tuning.reduce_workgroup, Geometry { style, ..walk });
        }
        // A walk moves its whole stack for each leaf. For accumulators such as those of `Product` and `Stats`, longer
        // leaves then take a quarter less time or more.
        let leaf_words = match self.op.acc_words {
            _ if tuning.striped => tuning.leaf_words,
            3 if self.op.in_words == 1 => 3 * 32,
            words @ 5..=11 => words * 16,
            _ => tuning.leaf_words,
        };
        let walk = self.walk_within(leaf_words, tuning.reduce, self.packet(), false);
        let mut geometry = self.across(tuning.reduce_workgroup, walk);
        if !self.is_striped() {
            return geometry;
        }
        // Striped leaves are all in flight at once, so wider ones must be fewer.
        let most = if geometry.leaf * self.op.in_words.max(self.op.acc_words) <= 4 { 8 } else { 4 };
        geometry.leaves = geometry.leaves.clamp(4, most);
        self.ordered(if self.platform.subgroups { geometry } else { self.with_slots(geometry, 0) })
    }

    /// The levels of a reduce above the first.
    pub fn upper_geometry(&self, kernel: Kernel) -> Geometry {
        let tuning = self.platform.tuning();
        match kernel {
            Kernel::Tuned if !tuning.striped || self.is_light() => self.walk(tuning.upper, None, false),
            // Heavier accumulators would fill the registers: those in flight, and those on a walk's stack.
            Kernel::Tuned if self.op.is_order_free() => {
                Geometry { style: Style::OrderFree, ..self.walk(Run { leaf: 1, ..tuning.upper }, None, false) }
            }
            Kernel::Tuned => {
                let walk = self.walk(Run { leaf: 1, length: HEAVY_UPPER_RUN }, None, false);
                self.ordered(if self.platform.subgroups || !self.is_striped() {
                    walk
                } else {
                    self.with_slots(walk, 0)
                })
            }
            ladder => self.reduce_geometry(ladder),
        }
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

    pub fn join(&self) -> Result<Shader> {
        self.assembly(Geometry::SINGLE).finish("kernels::reduce::join_two", "join")
    }

    pub fn run_totals(&self, geometry: Geometry) -> Result<Shader> {
        self.absorbing(Reads::Elements, geometry).finish("software::reduce::run_totals", "run totals")
    }
}
