// An entry point for tests. It emulates subgroups through workgroup memory, so that the real kernels run at subgroup
// sizes that no software adapter has.

import entry::{rank_of, start, usable_lanes};
import sizes::{EMULATED_LANES, SCRAMBLED_LANES, WORKGROUP, div_ceil};

var<workgroup> exchanged: array<u32, WORKGROUP>;
var<private> seat: u32;

// As `subgroupShuffle`.
fn exchange(word: u32, lane: u32) -> u32 {
    workgroupBarrier();
    exchanged[seat] = word;
    workgroupBarrier();
    return exchanged[seat - seat % EMULATED_LANES + lane % EMULATED_LANES];
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    // An odd multiplier permutes a power-of-two range.
    seat = select(local, (local * 37u + 11u) % WORKGROUP, SCRAMBLED_LANES);
    let lanes = usable_lanes(EMULATED_LANES, div_ceil(WORKGROUP, EMULATED_LANES));
    start(group, rank_of(local, seat % EMULATED_LANES, seat / EMULATED_LANES, lanes), lanes);
}
