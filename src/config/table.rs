//! The tuning table.

use super::schedule::Profile;

/// The loop iterations that work is sized to, for each invocation, where the driver silently ends them after 65,535.
pub(crate) const CUT_LOOP_BUDGET: u64 = 48_000;
/// The same anywhere else. So many take well under the second or two after which a watchdog resets a GPU.
pub(crate) const LOOP_BUDGET: u64 = 1 << 24;

/// The widest accumulator on a device, in bytes. Workgroup memory still holds enough for a workgroup of 8.
pub(crate) const LARGEST_ACCUMULATOR: u32 = 1280;

/// Longer loops can take software adapters minutes to compile when written out.
pub(crate) const LONGEST_UNROLLED: u32 = 32;

/// Sizes are powers of two. A run is the elements that one invocation takes, and a leaf those that it
/// holds in registers at once. A leaf is never shorter than the elements of one load.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Table {
    /// Whether neighbouring invocations load neighbouring vectors. Otherwise each walks its own run.
    pub striped: bool,
    /// Whether a light operator gets further shaders that do little but load.
    pub plain_loads: bool,
    /// Whether a short accumulator's stack visits every level in place of looping.
    pub stack_by_level: bool,
    /// Whether scans of segments read vectors, at the price of an idle leaf in every short segment.
    pub shifted_scans: bool,
    /// Whether to load vectors as two u64, where the device has that type.
    pub wide_vectors: bool,
    /// For all but the first level of a reduce, scans and select, which have their own.
    pub workgroup: u32,
    pub reduce_workgroup: u32,
    pub scan_workgroup: u32,
    pub select_workgroup: u32,
    pub ladder_workgroup: u32,
    /// The most 32-bit registers that a leaf may take.
    pub leaf_words: u32,
    /// The most elements of a leaf, on an adapter that has no such number of its own. FXC's time grows steeply with it.
    pub longest_leaf: u32,
    /// The longest loop of a kernel that is written out. An array that a loop indexes lies in memory, not registers.
    pub longest_unrolled: u32,
    /// The widest value, in words, that does without `shaders/software/queue.wgsl`.
    pub longest_unqueued: u32,
    /// The most accumulators that one invocation joins in a round through workgroup memory.
    pub radix: u32,
    pub reduce: Run,
    pub order_free: Run,
    /// For operators that absorb, whose wide accumulators make a workgroup's last stage dear.
    pub absorbing: Run,
    pub upper: Run,
    /// A tile that a workgroup scans together.
    pub scan_tile: Run,
    /// If set, reduce-then-scan gives each invocation such a run in place of that tile.
    pub scan_run: Option<Run>,
    pub select: Run,
    /// `auto` takes last-block where multi-pass would need this many dispatches.
    pub last_block_from_passes: u32,
    /// Whether `auto` scans by look-back where that keeps the promised bits.
    pub look_back: bool,
    /// How often a workgroup looks for another's total before it works that out itself. On a GPU each try is a trip to
    /// the cache, and a group's total takes several to appear.
    pub patience: u32,
    /// A team member's share of a row. An invocation that is alone takes no less than a block of any other line.
    pub row: Run,
    /// The blocks that columns, segments and scanned lines are cut into, unless the scratch buffer needs them longer.
    pub column: Run,
    /// How many packets wide a bundle of columns is: the first of these that divides the rows. A software adapter
    /// loads lane by lane, and overlaps cache misses only if each lane has a cache line to itself.
    pub column_packets: &'static [u32],
    /// The workgroup of those bundles. A matrix has few, and a large card wants several hundred workgroups.
    pub column_workgroup: u32,
    pub segment: Run,
    /// An invocation's elements of a stretch of segments in workgroup memory, if there is room. At least 4.
    pub stretch_leaf: u32,
    /// For the blocks of segments, whose every leaf takes one vector more than it fills.
    pub shifted_leaf: u32,
    pub line_scan: Run,
    /// A team member's share of a row that is scanned.
    pub row_scan: Run,
    /// The most invocations that take neighbouring pieces of lines; no fewer than a team. A software adapter runs
    /// each few lanes to their end before the next begin, so more would sweep the same pages one after another.
    pub line_span: u32,
    /// The elements that an invocation should get from lines, in however many pieces.
    pub line_work: u32,
    /// An invocation's outputs in a map or an expansion.
    pub map_run: u32,
    /// An invocation's keys in a pass of the sort: its part of a tile, or where it works alone its span.
    pub sort_keys: u32,
    /// The elements that an invocation merges into bins or counts digits of, if the input is long enough.
    pub counting_run: u32,
    /// The most copies of each bin in workgroup memory, over which its invocations' atomics spread.
    pub bin_copies: u32,
    /// Such runs are shortened until there are so many workgroups.
    pub enough_groups: u32,
    /// The longest line whose order statistics come from sorting it in workgroup memory, if a tile holds it.
    pub short_line: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub leaf: u32,
    pub length: u32,
}

const fn run(leaf: u32, length: u32) -> Run {
    Run { leaf, length }
}

const HARDWARE: Table = Table {
    striped: true,
    plain_loads: false,
    stack_by_level: false,
    shifted_scans: true,
    wide_vectors: false,
    workgroup: 256,
    reduce_workgroup: 256,
    scan_workgroup: 256,
    select_workgroup: 256,
    ladder_workgroup: 256,
    leaf_words: 64,
    longest_leaf: u32::MAX,
    longest_unrolled: 96,
    longest_unqueued: u32::MAX,
    radix: 8,
    reduce: run(1, 32),
    order_free: run(16, 32),
    absorbing: run(16, 128),
    upper: run(4, 32),
    scan_tile: run(1, 16),
    scan_run: None,
    select: run(4, 16),
    // Its one last workgroup joins thousands of totals more slowly than a further dispatch does.
    last_block_from_passes: u32::MAX,
    look_back: true,
    patience: 32,
    row: run(4, 32),
    column: run(4, 32),
    column_packets: &[1],
    column_workgroup: 64,
    segment: run(4, 32),
    stretch_leaf: 8,
    shifted_leaf: 16,
    line_scan: run(4, 32),
    row_scan: run(4, 16),
    line_span: 256,
    line_work: 16,
    map_run: 16,
    sort_keys: 11,
    counting_run: 128,
    bin_copies: 8,
    enough_groups: 512,
    short_line: 2048,
};

const SOFTWARE: Table = Table {
    striped: false,
    plain_loads: true,
    stack_by_level: true,
    shifted_scans: false,
    wide_vectors: true,
    workgroup: 32,
    reduce_workgroup: 32,
    scan_workgroup: 32,
    select_workgroup: 32,
    ladder_workgroup: 256,
    leaf_words: 64,
    longest_leaf: 8,
    longest_unrolled: LONGEST_UNROLLED,
    longest_unqueued: LONGEST_UNROLLED,
    radix: 2,
    reduce: run(32, 2048),
    order_free: run(16, 4096),
    absorbing: run(32, 2048),
    upper: run(1, 256),
    scan_tile: run(4, 8),
    scan_run: Some(run(16, 4096)),
    select: run(16, 512),
    last_block_from_passes: u32::MAX,
    look_back: false,
    patience: 4,
    row: run(16, 4096),
    column: run(4, 64),
    column_packets: &[4, 1],
    column_workgroup: 32,
    segment: run(8, 256),
    stretch_leaf: 8,
    shifted_leaf: 32,
    line_scan: run(8, 256),
    row_scan: run(8, 256),
    line_span: 8,
    line_work: 2048,
    map_run: 256,
    sort_keys: 16384,
    counting_run: 4096,
    bin_copies: 1,
    enough_groups: 16,
    short_line: 64,
};

/// The same access patterns in miniature, so that tests reach every boundary with little data.
const fn tiny(full: Table) -> Table {
    Table {
        workgroup: 16,
        reduce_workgroup: 16,
        scan_workgroup: 16,
        select_workgroup: 16,
        ladder_workgroup: 16,
        reduce: run(if full.striped { 1 } else { 4 }, 16),
        order_free: run(8, 16),
        absorbing: run(8, 16),
        upper: run(1, 2),
        scan_tile: run(1, 8),
        scan_run: if full.scan_run.is_some() { Some(run(4, 32)) } else { None },
        select: run(4, 8),
        last_block_from_passes: if full.striped { 3 } else { u32::MAX },
        patience: 4,
        row: run(4, 16),
        column: run(4, 8),
        column_workgroup: 16,
        segment: run(4, 8),
        stretch_leaf: 4,
        shifted_leaf: 8,
        line_scan: run(4, 16),
        row_scan: run(4, 16),
        line_work: 32,
        map_run: 8,
        sort_keys: if full.striped { 11 } else { 256 },
        counting_run: 32,
        short_line: 40,
        ..full
    }
}

pub(crate) fn row(profile: Profile, is_tiny: bool) -> &'static Table {
    match (profile, is_tiny) {
        (Profile::Hardware, false) => &HARDWARE,
        (Profile::Software, false) => &SOFTWARE,
        (Profile::Hardware, true) => &const { tiny(HARDWARE) },
        (Profile::Software, true) => &const { tiny(SOFTWARE) },
    }
}

/// What stands in for `longest_leaf` on the adapter of this name, if the shader goes straight to its own compiler.
pub(crate) fn longest_leaf(adapter: &str) -> Option<u32> {
    // The first gains much from long leaves. The second takes minutes and gigabytes to compile them.
    [("llvmpipe", u32::MAX), ("SwiftShader", 4)]
        .into_iter()
        .find(|(name, _)| adapter.contains(name))
        .map(|(_, leaf)| leaf)
}

/// Whether an adapter's driver may cut loops short. Only Mesa's on the CPU is known to, and Mesa 26 no longer does.
pub(crate) fn cuts_loops(adapter: &str, driver: &str, is_software: bool) -> bool {
    if adapter.contains("llvmpipe") {
        let major = driver.split_once("Mesa ").and_then(|(_, version)| version.split('.').next()?.parse::<u32>().ok());
        return major.is_none_or(|major| major < 26);
    }
    // A browser may hide the name.
    is_software && !["SwiftShader", "Microsoft Basic Render"].iter().any(|name| adapter.contains(name))
}

#[test]
fn only_old_mesa_and_unknown_software_adapters_cut_loops() {
    let lavapipe = "llvmpipe (LLVM 15.0.6, 256 bits)";
    assert!(cuts_loops(lavapipe, "Mesa 22.3.6 (LLVM 15.0.6)", true));
    assert!(cuts_loops(&format!("Virtio-GPU Venus ({lavapipe})"), "", false));
    assert!(cuts_loops("", "", true));
    assert!(!cuts_loops(lavapipe, "4.5 (Core Profile) Mesa 26.0.1", true));
    assert!(!cuts_loops("SwiftShader Device (Subzero)", "", true));
    assert!(!cuts_loops("AMD Radeon RX 6800 (RADV NAVI21)", "Mesa 22.3.6", false));
}
