//! What the shaders may assume of a device, with no wgpu type in it.

use super::options::{Options, Switches};
use super::schedule::Profile;
use super::table::{self, CUT_LOOP_BUDGET, LOOP_BUDGET, Table};
use super::tuning::{KNOBS, Knob, Picks};

/// Whether shaders have f64. They need u64 too, the only way that naga gives to its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum F64 {
    Absent,
    /// Behind `enable wgpu_f64`.
    Enabled,
    /// wgpu 30.
    Implicit,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub invocations: u32,
    pub workgroup_bytes: u32,
    /// The device may have more, which only bins gain from.
    pub granted_workgroup_bytes: u32,
    pub workgroups: u32,
    pub storage_buffers: u32,
    pub binding_bytes: u64,
    pub buffer_bytes: u64,
    /// What the offsets of storage and uniform bindings must be multiples of.
    pub alignment: u64,
}

impl Limits {
    /// What every WebGPU device has.
    pub const WEB: Self = Self {
        invocations: 256,
        workgroup_bytes: 16384,
        granted_workgroup_bytes: 16384,
        workgroups: 65535,
        storage_buffers: 8,
        binding_bytes: 128 << 20,
        buffer_bytes: 256 << 20,
        alignment: 256,
    };
}

#[derive(Clone, Debug)]
pub(crate) struct Platform {
    pub profile: Profile,
    pub subgroups: bool,
    /// Whether `subgroup_id` is worked out from the local index, as on DirectX 12 and in older browsers, and so may be wrong.
    pub guesses_subgroup_id: bool,
    /// Whether `atomicLoad` becomes a plain load, which a cache may answer, as naga has it in HLSL and GLSL.
    pub caches_atomic_loads: bool,
    /// Whether shaders may go to FXC, which takes five times as long over a look-back as over the other scan.
    pub may_use_fxc: bool,
    /// Whether shaders begin by zeroing their workgroup memory, as Metal needs.
    pub clears_workgroup_memory: bool,
    pub f64: F64,
    pub has_u64: bool,
    pub has_f16: bool,
    /// Browsers want `enable subgroups`, which naga rejects.
    pub is_browser: bool,
    /// Whether the adapter runs on the CPU, whatever the profile. Nothing else says so: what suits such an adapter
    /// is a named field of the tuning table.
    pub is_software: bool,
    /// Whether the driver may silently end an invocation's loops.
    pub cuts_loops: bool,
    /// What a `Tuning` chose in place of the table's values.
    pub picks: Option<Picks>,
    /// What stands in for the tuning table's `longest_leaf`.
    pub own_longest_leaf: Option<u32>,
    pub limits: Limits,
    pub switches: Switches,
}

impl Platform {
    /// A GPU with WebGPU's default limits and subgroups.
    pub fn typical() -> Self {
        Self {
            profile: Profile::Hardware,
            subgroups: true,
            guesses_subgroup_id: false,
            caches_atomic_loads: false,
            may_use_fxc: false,
            clears_workgroup_memory: false,
            f64: F64::Absent,
            has_u64: false,
            has_f16: true,
            is_browser: false,
            is_software: false,
            cuts_loops: false,
            picks: None,
            own_longest_leaf: None,
            limits: Limits::WEB,
            switches: Switches::default(),
        }
    }

    /// This device as the options would have it. `adapter` is the name that a tuning must have been made for.
    pub fn with(mut self, options: &Options, adapter: &str) -> Self {
        let switches = options.switches;
        self.switches = switches;
        self.profile = options.profile.unwrap_or(self.profile);
        self.subgroups = (self.subgroups && !options.no_subgroups) || switches.emulated_lanes.is_some();
        self.guesses_subgroup_id |= switches.guess_subgroup_id;
        self.clears_workgroup_memory |= switches.clear_workgroup_memory;
        self.cuts_loops &= !switches.no_loop_limit;
        self.picks = options.tuning.as_ref().and_then(|tuning| tuning.picks_for(adapter, self.profile));
        if switches.no_f64 {
            self.f64 = F64::Absent;
        }
        let limits = &mut self.limits;
        // Kernels address bytes with a u32, and a dispatch over more would near the drivers' watchdogs.
        limits.binding_bytes = limits.binding_bytes.min(limits.buffer_bytes).min(1 << 30);
        limits.binding_bytes = limits.binding_bytes.min(switches.binding_limit.unwrap_or(u64::MAX));
        limits.alignment = limits.alignment.max(16);
        limits.granted_workgroup_bytes = limits.granted_workgroup_bytes.min(64 << 10);
        // No tuning gains from more, and so the same shaders run everywhere.
        limits.workgroup_bytes = limits.workgroup_bytes.min(Limits::WEB.workgroup_bytes);
        if switches.least_limits {
            limits.invocations = limits.invocations.min(128);
            limits.workgroup_bytes = limits.workgroup_bytes.min(16352);
            limits.granted_workgroup_bytes = limits.workgroup_bytes;
            limits.storage_buffers = limits.storage_buffers.min(4);
        }
        self
    }

    /// Refuses a device that cannot run compute shaders worth the name, such as WebGL.
    pub fn check(&self) -> crate::Result<()> {
        let limits = &self.limits;
        if limits.invocations < 16
            || limits.workgroup_bytes < 8192
            || limits.workgroups < 256
            || limits.binding_bytes < 4096
        {
            return Err(crate::Error::Unsupported(
                "this device's compute limits are too low; request at least `wgpu::Limits::downlevel_defaults()`"
                    .into(),
            ));
        }
        Ok(())
    }

    /// The most elements that an invocation should hold at once.
    pub fn longest_leaf(&self) -> u32 {
        self.own_longest_leaf.unwrap_or(self.tuning().longest_leaf)
    }

    pub fn has_wide_vectors(&self) -> bool {
        self.has_u64 && self.tuning().wide_vectors
    }

    /// The loop iterations that one invocation may run.
    pub fn loop_budget(&self) -> u64 {
        if self.cuts_loops { CUT_LOOP_BUDGET } else { LOOP_BUDGET }
    }

    pub fn tuning(&self) -> Table {
        let mut table = *table::row(self.profile, self.switches.tiny_tiles);
        table.look_back &= !self.may_use_fxc;
        for (knob, value) in KNOBS.into_iter().zip(self.picks.into_iter().flatten()) {
            match knob {
                Knob::ReduceWorkgroup => table.reduce_workgroup = value,
                Knob::ReduceRun => table.reduce.length = value,
                Knob::LastBlock => table.last_block_from_passes = if value == 1 { 2 } else { u32::MAX },
                Knob::OrderFreeRun => table.order_free.length = value,
                Knob::LookBack => table.look_back = value == 1,
                Knob::ScanWorkgroup => table.scan_workgroup = value,
                Knob::ScanRun => table.scan_run.as_mut().unwrap_or(&mut table.scan_tile).length = value,
                Knob::SelectWorkgroup => table.select_workgroup = value,
                Knob::SelectRun => table.select.length = value,
                Knob::SegmentRun if table.striped => table.stretch_leaf = value,
                Knob::SegmentRun => table.segment.length = value,
                Knob::SortKeys => table.sort_keys = value,
                Knob::BinCopies => table.bin_copies = value,
                Knob::CountingGroups => table.enough_groups = value,
            }
        }
        table
    }
}

#[test]
fn each_knobs_first_candidate_is_the_tables_own_value() {
    for &profile in Profile::ALL {
        let plain = Platform { profile, ..Platform::typical() };
        let picked = Platform { picks: Some(KNOBS.map(|knob| knob.candidates(profile)[0])), ..plain.clone() };
        assert_eq!(format!("{:?}", picked.tuning()), format!("{:?}", plain.tuning()));
    }
}
