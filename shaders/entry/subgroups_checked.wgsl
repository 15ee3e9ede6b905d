// The entry point where `subgroup_id` is only a guess. HLSL has no such number, so naga divides the local index by
// the subgroup size, though no GPU promises that layout. If any subgroup belies it, all go through workgroup memory.
// Needs: `wr_main`, workgroup/lanes.wgsl.

var<workgroup> wr_misnumbered: atomic<u32>;

// If every subgroup is full and agrees on its number, no two invocations get one rank.
fn wr_numbers_hold(local: u32, subgroup: u32, size: u32) -> bool {
    if local == 0u {
        atomicStore(&wr_misnumbered, 0u);
    }
    let agreeing = subgroupAdd(u32(subgroup == subgroupBroadcastFirst(subgroup)));
    workgroupBarrier();
    if agreeing != size {
        atomicStore(&wr_misnumbered, 1u);
    }
    return workgroupUniformLoad(&wr_misnumbered) == 0u;
}

@compute @workgroup_size(WR_WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) local: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) size: u32,
) {
    // Dispatches are one workgroup deep. A uniform alone will not do: lavapipe compiles their values in.
    wr_zero = wr_params.zero | group.z;
    let subgroups = wr_div_ceil(WR_WORKGROUP, size);
    let subgroup = select(local / size, local % subgroups, WR_SCRAMBLED_LANES);
    let lanes = select(1u, wr_usable_lanes(size, subgroups), wr_numbers_hold(local, subgroup, size));
    wr_main(group.x, wr_rank(local, lane, subgroup, lanes), lanes);
    wr_watch_loops();
}
