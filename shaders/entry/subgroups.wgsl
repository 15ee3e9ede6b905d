// The entry point where the device has subgroups.
// Needs: `wr_main`, workgroup/lanes.wgsl.

@compute @workgroup_size(WR_WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) local: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_size) size: u32,
    @builtin(num_subgroups) subgroups: u32,
) {
    // Dispatches are one workgroup deep. A uniform alone will not do: lavapipe compiles their values in.
    wr_zero = wr_params.zero | group.z;
    let lanes = wr_usable_lanes(size, subgroups);
    wr_main(group.x, wr_rank(local, lane, subgroup, lanes), lanes);
    wr_watch_loops();
}
