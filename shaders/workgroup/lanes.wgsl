// Provides: an invocation's place in its workgroup. Lanes have no defined relation to
// `local_invocation_index`, so kernels go by `rank`, whose low bits are the lane.

// The subgroup size if every subgroup is full. Else 1, which sends kernels through workgroup memory.
fn wr_usable_lanes(size: u32, subgroups: u32) -> u32 {
    return select(1u, size, size * subgroups == WR_WORKGROUP);
}

fn wr_rank(local: u32, lane: u32, subgroup: u32, lanes: u32) -> u32 {
    return select(local, subgroup * lanes + lane, lanes > 1u);
}
