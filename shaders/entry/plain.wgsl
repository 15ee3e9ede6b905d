// The entry point where subgroups are not used. Needs: `wr_main`.

@compute @workgroup_size(WR_WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    // Dispatches are one workgroup deep. A uniform alone will not do: lavapipe compiles their values in.
    wr_zero = wr_params.zero | group.z;
    wr_main(group.x, local, 1u);
    wr_watch_loops();
}
