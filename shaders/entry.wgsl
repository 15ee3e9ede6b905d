// The entry point of every kernel. Subgroup lanes have no defined relation to `local_invocation_index`, so kernels
// index by a rank instead: `subgroup_id * subgroup_size + lane`, or the local index if subgroups are not used.

import alarms::{watch_loops, watch_totals};
import clearing;
import helpers::wr_zero;
import kernel;
import params::params;
import sizes::{EMULATED_LANES, SCRAMBLED_LANES, SUBGROUPS, WORKGROUP, div_ceil};
@if(EMULATED_LANES > 0u) public import verify::emulated_lanes::main;

override WATCHES_LOOPS: bool;
override WATCHES_TOTALS: bool;
override CLEARS_WORKGROUP: bool;
override GUESSES_SUBGROUP_ID: bool;

// The subgroup size if every subgroup is full. Else 1, which sends kernels through workgroup memory.
fn usable_lanes(size: u32, subgroups: u32) -> u32 {
    return select(1u, size, size * subgroups == WORKGROUP);
}

fn rank_of(local: u32, lane: u32, subgroup: u32, lanes: u32) -> u32 {
    return select(local, subgroup * lanes + lane, lanes > 1u);
}

fn start(group: vec3<u32>, rank: u32, lanes: u32) {
    // A zero that no compiler can see: `group.z` is always 0. A uniform alone will not do, as lavapipe inlines those.
    wr_zero = params.zero | group.z;
    @if(CLEARS_WORKGROUP) clearing::clear(rank);
    kernel::work(group.x, rank, lanes);
    @if(WATCHES_TOTALS) watch_totals();
    @if(WATCHES_LOOPS) watch_loops();
}

@if(!SUBGROUPS)
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    start(group, local, 1u);
}

@elif(EMULATED_LANES == 0u && !GUESSES_SUBGROUP_ID)
@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) local: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_size) size: u32,
    @builtin(num_subgroups) subgroups: u32,
) {
    let lanes = usable_lanes(size, subgroups);
    start(group, rank_of(local, lane, subgroup, lanes), lanes);
}

// HLSL and older browsers have no `subgroup_id`, so this guesses the local index divided by the subgroup size. No GPU
// promises that layout, so it is checked, and if it fails the kernel runs without subgroups.
@elif(EMULATED_LANES == 0u)
@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) local: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) size: u32,
) {
    let subgroups = div_ceil(WORKGROUP, size);
    let subgroup = select(local / size, local % subgroups, SCRAMBLED_LANES);
    let lanes = select(1u, usable_lanes(size, subgroups), numbers_hold(local, subgroup, size));
    start(group, rank_of(local, lane, subgroup, lanes), lanes);
}

var<workgroup> misnumbered: atomic<u32>;

// If every subgroup is full and agrees on its number, no two invocations get one rank.
fn numbers_hold(local: u32, subgroup: u32, size: u32) -> bool {
    if local == 0u {
        atomicStore(&misnumbered, 0u);
    }
    let agreeing = subgroupAdd(u32(subgroup == subgroupBroadcastFirst(subgroup)));
    workgroupBarrier();
    if agreeing != size {
        atomicStore(&misnumbered, 1u);
    }
    return workgroupUniformLoad(&misnumbered) == 0u;
}
