//! The sizes that a shader is built for: the tuning table's numbers, shrunk to fit an operator and a device.

use super::tuning::{LOOP_BUDGET, Run};
use super::{Parts, SourceKind};
use crate::schedule::Kernel;

/// How a workgroup gets its tile into one total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Walk,
    Shuffle,
    Team,
    OrderFree,
    Ladder(Kernel),
}

/// The sizes that one shader is built for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Geometry {
    pub workgroup: u32,
    /// The elements in one load of whole vectors; `None` if the shader loads single words only.
    pub chunk: Option<u32>,
    /// Whether a chunk may begin anywhere, and not only on a 16-byte boundary.
    pub is_shifted: bool,
    pub leaf: u32,
    /// Leaves an invocation.
    pub leaves: u32,
    pub style: Style,
}

impl Geometry {
    /// One invocation with one element.
    pub const SINGLE: Self =
        Self { workgroup: 1, chunk: None, is_shifted: false, leaf: 1, leaves: 1, style: Style::Walk };

    pub fn run(self) -> u32 {
        self.leaf * self.leaves
    }

    pub fn tile(self) -> u32 {
        self.workgroup * self.run()
    }
}

impl Parts {
    /// How many accumulators one invocation joins in a round through workgroup memory.
    pub fn radix(&self) -> u32 {
        match self.op.acc_words {
            _ if self.op.steps > 0 => 2,
            ..=4 => self.target.tuning().radix,
            5..=16 => self.target.tuning().radix.min(4),
            _ => 2,
        }
    }

    /// Whether neighbouring invocations should load neighbouring vectors. A wide or looping operator walks instead.
    pub fn is_striped(&self) -> bool {
        self.target.tuning().striped && self.op.acc_words <= 16 && self.op.steps == 0
    }

    /// Whether a further shader that does little but load is worth compiling: on a software adapter, for an
    /// operator so light that the loads take most of the time.
    pub fn favours_plain_loads(&self) -> bool {
        !self.target.tuning().striped && self.op.acc_words <= 4 && self.op.steps == 0
    }

    /// Whether workgroup memory holds `slots` padded accumulators beside the few single ones.
    fn fits(&self, slots: u32) -> bool {
        let exchange = if self.target.switches.emulated_lanes.is_some() { 1024 } else { 0 };
        (slots + slots / 32 + 2) * self.op.acc_bytes + 128 + exchange <= self.target.limits.workgroup_bytes
    }

    /// The widest workgroup up to `wanted` that has room for `slots` accumulators an invocation.
    pub fn workgroup(&self, wanted: u32, slots: u32) -> u32 {
        let mut size = wanted.min(1 << self.target.limits.invocations.ilog2());
        while size > 2 && !self.fits(size * slots) {
            size /= 2;
        }
        size
    }

    /// An upper bound on the loop iterations of an invocation that walks `length` elements.
    pub fn walk_steps(&self, leaf: u32, length: u32) -> u64 {
        let each = 2 * u64::from(self.op.steps) + 2 * u64::from(self.op.absorbs);
        u64::from(length) * each + u64::from(length.div_ceil(leaf)) * 4 + 4
    }

    /// The same for scanning them.
    pub fn scan_steps(&self, leaf: u32, length: u32) -> u64 {
        2 * self.walk_steps(leaf, length) + u64::from(length) * u64::from(self.op.finish_steps)
    }

    /// The same for a whole tile, its last stage and one protocol read included.
    pub fn tile_steps(&self, geometry: Geometry) -> u64 {
        self.walk_steps(geometry.leaf, geometry.run()) + 32 + 20 * u64::from(self.op.steps)
    }

    /// A walk of about `wanted`, within the registers and a quarter of the loop budget. `chunk` is the elements
    /// of one vector load, where the shader should have those.
    pub fn walk(&self, wanted: Run, chunk: Option<u32>, absorbing: bool) -> Geometry {
        self.walk_within(self.target.tuning().leaf_words, wanted, chunk, absorbing)
    }

    fn walk_within(&self, leaf_words: u32, wanted: Run, chunk: Option<u32>, absorbing: bool) -> Geometry {
        let tuning = self.target.tuning();
        let words = self.op.in_words.max(if absorbing { 0 } else { self.op.acc_words });
        // Each copy of a function that loops is slow to compile.
        let roomy = if self.op.steps > 0 && !absorbing { 1 } else { 1 << (leaf_words / words).max(1).ilog2() };
        // So is each copy of a texture load.
        let roomy = if self.source == SourceKind::Buffers { roomy } else { roomy.min(4) };
        let affordable = |leaf, length| self.walk_steps(leaf, length) <= LOOP_BUDGET / 4;
        let chunk = chunk.filter(|&chunk| chunk <= 4 * roomy && affordable(chunk, chunk));
        let leaf = wanted.leaf.min(roomy).min(self.target.longest_leaf).max(chunk.unwrap_or(1));
        let mut length = wanted.length.max(leaf);
        while length > leaf && !affordable(leaf, length) {
            length /= 2;
        }
        Geometry {
            workgroup: self.workgroup(tuning.workgroup, 1),
            chunk,
            is_shifted: false,
            leaf,
            leaves: length / leaf,
            style: Style::Walk,
        }
    }

    /// As `walk`, for an invocation that scans its run.
    pub fn scan_walk(&self, wanted: Run, chunk: Option<u32>) -> Geometry {
        // Results are stored as vectors only if a leaf's fill whole ones.
        let leaf = wanted.leaf.max(4 >> self.op.out_words.trailing_zeros().min(2));
        let mut geometry = self.walk(Run { leaf, ..wanted }, chunk, false);
        while geometry.run() > 1 && self.scan_steps(geometry.leaf, geometry.run()) > LOOP_BUDGET / 2 {
            geometry = match geometry.leaves {
                1 => Geometry { leaf: 1, chunk: None, ..geometry },
                leaves => Geometry { leaves: leaves / 2, ..geometry },
            };
        }
        geometry
    }

    /// `geometry`, reading each leaf as one chunk that may begin anywhere. `None` where that would not pay, or
    /// would take more bindings than the device has beside the shader's `others`.
    pub fn shifted(&self, geometry: Geometry, others: u32) -> Option<Geometry> {
        let resources = self.op.resources.iter().filter(|resource| !resource.is_uniform).count();
        let has_room = (2 * self.inputs.len() + resources) as u32 + others <= self.target.limits.storage_buffers;
        let suits = geometry.chunk.is_some() && self.op.in_words <= 8 && has_room;
        suits.then_some(Geometry { chunk: Some(geometry.leaf), is_shifted: true, ..geometry })
    }

    /// `geometry` with a slot of workgroup memory for each leaf, and `spare` more an invocation.
    pub fn with_slots(&self, mut geometry: Geometry, spare: u32) -> Geometry {
        geometry.leaves = geometry.leaves.min(self.radix());
        while geometry.leaves > 1 && !self.fits(geometry.workgroup * (geometry.leaves + spare)) {
            geometry.leaves /= 2;
        }
        Geometry { workgroup: self.workgroup(geometry.workgroup, geometry.leaves + spare), ..geometry }
    }

    /// The fastest way to reduce a tile of exactly `geometry`'s size and keep the carry tree.
    pub fn ordered(&self, geometry: Geometry) -> Geometry {
        let style = if !self.is_striped() {
            Style::Walk
        } else if self.target.subgroups && matches!(geometry.leaves, 4 | 8 | 16) {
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
        let tuning = self.target.tuning();
        if kernel != Kernel::Tuned {
            let leaves = if matches!(kernel, Kernel::FirstAdd | Kernel::Unrolled | Kernel::Subgroup) { 2 } else { 1 };
            let workgroup = self.workgroup(tuning.ladder_workgroup, 1);
            return Geometry { workgroup, leaves, style: Style::Ladder(kernel), ..Geometry::SINGLE };
        }
        if self.op.is_order_free() {
            let wanted = if self.op.absorbs { tuning.absorbing } else { tuning.order_free };
            let style = if tuning.striped { Style::OrderFree } else { Style::Walk };
            return Geometry { style, ..self.walk(wanted, self.chunk(), self.op.absorbs) };
        }
        // On a software adapter each leaf moves the run's whole stack. For accumulators such as that of `Stats`,
        // leaves of 16 take a quarter less time than leaves of 8. FXC, which has no u64, is too slow over them.
        let is_dear = self.target.has_wide_vectors() && (5..=8).contains(&self.op.acc_words);
        let mut geometry =
            self.walk_within(tuning.leaf_words << u32::from(is_dear), tuning.reduce, self.chunk(), false);
        if !self.is_striped() {
            return geometry;
        }
        // Striped leaves are all in flight at once, so wider ones must be fewer.
        let most = if geometry.leaf * self.op.in_words.max(self.op.acc_words) <= 4 { 8 } else { 4 };
        geometry.leaves = geometry.leaves.clamp(4, most);
        self.ordered(if self.target.subgroups { geometry } else { self.with_slots(geometry, 0) })
    }

    /// The levels of a reduce above the first.
    pub fn upper_geometry(&self, kernel: Kernel) -> Geometry {
        match kernel {
            Kernel::Tuned => self.walk(self.target.tuning().upper, None, false),
            ladder => self.reduce_geometry(ladder),
        }
    }
}
