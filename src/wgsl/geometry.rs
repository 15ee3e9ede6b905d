//! The sizes that a shader is built for: the tuning table's numbers, shrunk to fit an operator and a device.

use super::{LinkedSpec, SourceKind};
use crate::Kernel;
use crate::config::platform::Platform;
use crate::config::table::Run;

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
    pub packet: Option<u32>,
    /// Whether a packet may begin anywhere, and not only on a 16-byte boundary.
    pub is_shifted: bool,
    pub leaf: u32,
    /// Leaves an invocation.
    pub leaves: u32,
    pub style: Style,
}

impl Geometry {
    /// One invocation with one element.
    pub const SINGLE: Self =
        Self { workgroup: 1, packet: None, is_shifted: false, leaf: 1, leaves: 1, style: Style::Walk };

    pub fn run(self) -> u32 {
        self.leaf * self.leaves
    }

    pub fn tile(self) -> u32 {
        self.workgroup * self.run()
    }

    /// A subgroup's worth of nodes to a group, in as many levels as the workgroup has teams for or a dispatch needs.
    pub fn look_back(self) -> LookBack {
        let group = (self.workgroup / 4).clamp(2, 32);
        LookBack { group, levels: (self.workgroup / group).min(MOST_TILE_BITS.div_ceil(group.ilog2())) }
    }
}

/// The shape of the tree that `shaders/grid/look_back.wgsl` publishes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LookBack {
    pub group: u32,
    pub levels: u32,
}

impl LookBack {
    pub fn most_tiles(self) -> u64 {
        u64::from(self.group).pow(self.levels)
    }

    /// The nodes of all levels over so many tiles.
    pub fn slots(self, tiles: u64) -> u64 {
        (0..self.levels).map(|level| tiles / u64::from(self.group).pow(level)).sum()
    }
}

/// WebGPU's limit on workgroups leaves 2¹⁵ as the largest power of two.
const MOST_TILE_BITS: u32 = 15;
/// An accumulator of up to so many words is light: its work is hidden behind the loads, and many fit in registers.
const LIGHT_WORDS: u32 = 4;
/// Beyond so many it is wide: it would take a shuffle for each word at every step, and few fit in registers.
const NARROW_WORDS: u32 = 18;
/// The leaf of a texture, whose every load is slow to compile.
const TEXTURE_LEAF: u32 = 4;
/// The banks of workgroup memory. One slot in so many is padding.
const BANKS: u32 = 32;
/// Workgroup memory beside the slots: accumulators that are broadcast, single words rounded up to 16 bytes each,
/// and the word an invocation through which tests play subgroups.
const BROADCAST_SLOTS: u32 = 2;
const SINGLE_WORDS_BYTES: u32 = 128;
const EMULATION_BYTES: u32 = 1024;

/// The loop iterations that a leaf takes by itself: the walk's turn, and on average three of its stack.
const LEAF_STEPS: u64 = 4;
/// The blocks that a running sum may put before a leaf: one for each bit of an index that a device can reach.
const RUNNING_BLOCKS: u64 = 48;
/// Those of a tile after its walks: the rounds of its fold and shuffles.
const TILE_STEPS: u64 = 32;
/// The combines in those rounds, with the packing and unpacking around them.
const TILE_CALLS: u64 = 20;

impl Platform {
    /// One element an invocation, in a workgroup that needs no memory for accumulators.
    pub fn plain_geometry(&self) -> Geometry {
        let workgroup = self.tuning().workgroup.min(1 << self.limits.invocations.ilog2());
        Geometry { workgroup, ..Geometry::SINGLE }
    }
}

impl LinkedSpec {
    /// Whether the accumulator is worth shuffling.
    pub fn is_narrow(&self) -> bool {
        self.op.acc_words <= NARROW_WORDS
    }

    /// How many accumulators one invocation joins in a round through workgroup memory.
    pub fn radix(&self) -> u32 {
        match self.op.acc_words {
            _ if self.op.steps > 0 => 2,
            ..=LIGHT_WORDS => self.platform.tuning().radix,
            _ if self.is_narrow() => self.platform.tuning().radix.min(4),
            _ => 2,
        }
    }

    /// Whether neighbouring invocations should load neighbouring vectors. A wide or looping operator walks instead.
    pub fn is_striped(&self) -> bool {
        self.platform.tuning().striped && self.is_narrow() && self.op.steps == 0
    }

    /// Whether it is striped, and so small that registers and workgroup memory hold one for each element.
    pub fn is_light(&self) -> bool {
        self.is_striped() && self.op.acc_words <= LIGHT_WORDS
    }

    /// Whether a further shader that does little but load is worth compiling.
    pub fn favours_plain_loads(&self) -> bool {
        self.platform.tuning().plain_loads && self.op.acc_words <= LIGHT_WORDS && self.op.steps == 0
    }

    /// The workgroup memory that `slots` padded accumulators take, with the few single ones.
    fn bytes_with(&self, slots: u32) -> u32 {
        let exchange = if self.platform.switches.emulated_lanes.is_some() { EMULATION_BYTES } else { 0 };
        (slots + slots / BANKS + BROADCAST_SLOTS) * self.op.acc_bytes + SINGLE_WORDS_BYTES + exchange
    }

    pub fn fits(&self, slots: u32) -> bool {
        self.bytes_with(slots) <= self.platform.limits.workgroup_bytes
    }

    /// The widest workgroup up to `wanted` that has room for `slots` accumulators an invocation.
    pub fn workgroup(&self, wanted: u32, slots: u32) -> u32 {
        let mut size = wanted.min(1 << self.platform.limits.invocations.ilog2());
        while size > 2 && !self.fits(size * slots) {
            size /= 2;
        }
        size
    }

    /// An upper bound on the loop iterations of an invocation that walks `length` elements.
    pub fn walk_steps(&self, leaf: u32, length: u32) -> u64 {
        // An element is lifted and combined. One that a sponge refuses takes two turns more.
        let each = 2 * u64::from(self.op.steps) + 2 * u64::from(self.op.absorbs);
        u64::from(length) * each + u64::from(length.div_ceil(leaf) + 1) * LEAF_STEPS
    }

    /// The same for scanning them.
    pub fn scan_steps(&self, leaf: u32, length: u32) -> u64 {
        let leaves = if self.op.is_running { length.div_ceil(leaf) } else { 0 };
        let running = u64::from(leaves) * RUNNING_BLOCKS * (1 + u64::from(leaf + 1) * u64::from(self.op.steps));
        2 * self.walk_steps(leaf, length) + u64::from(length) * u64::from(self.op.finish_steps) + running
    }

    /// The same for a whole tile, its last stage and one protocol read included.
    pub fn tile_steps(&self, geometry: Geometry) -> u64 {
        let last_stage =
            TILE_STEPS + TILE_CALLS * u64::from(self.op.steps) + u64::from(self.platform.tuning().patience);
        self.walk_steps(geometry.leaf, geometry.run()) + last_stage
    }

    /// A walk of about `wanted`, within the registers and a quarter of the loop budget. `packet` is the elements
    /// of one vector load, where the shader should have those.
    pub fn walk(&self, wanted: Run, packet: Option<u32>, absorbing: bool) -> Geometry {
        self.walk_within(self.platform.tuning().leaf_words, wanted, packet, absorbing)
    }

    pub fn walk_within(&self, leaf_words: u32, wanted: Run, packet: Option<u32>, absorbing: bool) -> Geometry {
        let tuning = self.platform.tuning();
        let words = self.op.in_words.max(if absorbing { 0 } else { self.op.acc_words });
        // Each copy of a function that loops is slow to compile.
        let roomy = if self.op.steps > 0 && !absorbing { 1 } else { 1 << (leaf_words / words).max(1).ilog2() };
        let roomy = if self.source == SourceKind::Buffers { roomy } else { roomy.min(TEXTURE_LEAF) };
        let affordable = |leaf, length| self.walk_steps(leaf, length) <= self.platform.loop_budget() / 4;
        let packet = packet.filter(|&packet| packet <= 4 * roomy && affordable(packet, packet));
        let leaf = wanted.leaf.min(roomy).min(self.platform.longest_leaf()).max(packet.unwrap_or(1));
        let mut length = wanted.length.max(leaf);
        while length > leaf && !affordable(leaf, length) {
            length /= 2;
        }
        Geometry {
            workgroup: self.workgroup(tuning.workgroup, 1),
            packet,
            is_shifted: false,
            leaf,
            leaves: length / leaf,
            style: Style::Walk,
        }
    }

    /// `geometry`, in a workgroup of up to `wanted`.
    pub fn across(&self, wanted: u32, geometry: Geometry) -> Geometry {
        Geometry { workgroup: self.workgroup(wanted, 1), ..geometry }
    }

    /// Whether the device can bind each input twice, beside a shader's `others`.
    pub fn can_bind_vectors(&self, others: u32) -> bool {
        let resources =
            self.op.resources.iter().filter(|resource| !resource.is_uniform && resource.texture.is_none()).count();
        let buffers = (2 * self.inputs.len() + resources) as u32 + others;
        self.source == SourceKind::Buffers && buffers <= self.platform.limits.storage_buffers
    }

    /// How many words of workgroup memory are left for staging, beside `slots` accumulators.
    pub fn spare_words(&self, slots: u32) -> u32 {
        self.platform.limits.workgroup_bytes.saturating_sub(self.bytes_with(slots)) / 4
    }

    /// `geometry` with a slot of workgroup memory for each leaf, and `spare` more an invocation.
    pub fn with_slots(&self, mut geometry: Geometry, spare: u32) -> Geometry {
        geometry.leaves = geometry.leaves.min(self.radix());
        while geometry.leaves > 1 && !self.fits(geometry.workgroup * (geometry.leaves + spare)) {
            geometry.leaves /= 2;
        }
        Geometry { workgroup: self.workgroup(geometry.workgroup, geometry.leaves + spare), ..geometry }
    }
}
