// What an application calls from its own shader. Every name gets the prefix that it chose.
// Needs: fold.wgsl, butterfly.wgsl, and `Element` and `Output` with their conversions.
// Provides: `reduce`, `all_reduce`.

fn wr_joined(x: Element, rank: u32, lanes: u32, count: u32, zero: u32, butterfly: bool) -> Output {
    wr_zero = zero;
    let value = wr_op_lift(wr_element_words(x), WrPosition(vec2(rank, 0u), vec2(0u), vec3(0u), 0u));
    let live = min(count, WR_WORKGROUP);
    var total: WrAcc;
    if butterfly {
        total = wr_all_reduce(value, live, rank, lanes);
    } else {
        // An earlier call may still be reading its total.
        workgroupBarrier();
        total = wr_reduce_workgroup(value, live, rank, lanes);
    }
    return wr_output_value(wr_op_finish(total, WrPosition(vec2(0u), vec2(live, 0u), vec3(0u), 0u)));
}

fn reduce(x: Element, rank: u32, lanes: u32, count: u32, zero: u32) -> Output {
    return wr_joined(x, rank, lanes, count, zero, false);
}

fn all_reduce(x: Element, rank: u32, lanes: u32, count: u32, zero: u32) -> Output {
    return wr_joined(x, rank, lanes, count, zero, true);
}

fn usable_lanes(subgroup_size: u32, num_subgroups: u32) -> u32 {
    return select(1u, wr_usable_lanes(subgroup_size, num_subgroups), WR_SUBGROUPS);
}

fn rank_of(local: u32, lane: u32, subgroup: u32, lanes: u32) -> u32 {
    return wr_rank(local, lane, subgroup, lanes);
}
