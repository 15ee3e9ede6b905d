// Scans WR_SLOTS accumulators in workgroup memory in the fixed order, WR_RADIX at a time.
// Needs: a tree of WR_RADIX behind `wr_radix_`.
// Provides: `wr_sweep_put`, `wr_sweep_up` (the total), `wr_sweep_down`, `wr_swept` (inclusive results).

var<workgroup> wr_sweep: array<WrAcc, WR_SLOTS + WR_SLOTS / 32u>;

fn wr_sweep_put(slot: u32, value: WrAcc) {
    wr_sweep[wr_padded(slot)] = value;
}

fn wr_swept(slot: u32) -> WrAcc {
    return wr_sweep[wr_padded(slot)];
}

// Member `j` of a group is the slot that ends the `j`th of its blocks of 2^shift.
fn wr_member(group: u32, j: u32, shift: u32) -> u32 {
    return ((group * WR_RADIX + j + 1u) << shift) - 1u;
}

fn wr_members(group: u32, shift: u32) -> wr_radix_Values {
    var values: wr_radix_Values;
    for (var j = 0u; j < WR_RADIX; j++) { // unrolled
        if wr_member(group, j, shift) < WR_SLOTS {
            values[j] = wr_swept(wr_member(group, j, shift));
        }
    }
    return values;
}

// How many groups of a round each invocation takes, counting those past the end. FXC rejects a barrier after a
// loop whose trip count differs between invocations.
fn wr_turns(shift: u32) -> u32 {
    return wr_div_ceil(WR_SLOTS >> shift, WR_RADIX * WR_WORKGROUP);
}

// Leaves in each slot the largest aligned block that ends there.
fn wr_sweep_up(rank: u32) -> WrAcc {
    for (var round = 0u; round < WR_ROUNDS; round++) {
        workgroupBarrier();
        let shift = round * WR_RADIX_BITS;
        for (var turn = 0u; turn < wr_turns(shift); turn++) {
            let group = turn * WR_WORKGROUP + rank;
            if wr_member(group, 0u, shift) < WR_SLOTS {
                let blocks = wr_radix_blocks(wr_members(group, shift));
                for (var j = 0u; j < WR_RADIX; j++) { // unrolled
                    if j % 2u == 1u && wr_member(group, j, shift) < WR_SLOTS {
                        wr_sweep_put(wr_member(group, j, shift), blocks[j]);
                    }
                }
            }
        }
    }
    // Rank 0 has just written the total, and only it may look without a barrier.
    if rank == 0u {
        return wr_swept(WR_SLOTS - 1u);
    }
    return wr_op_identity();
}

// A group's last member was settled by the round above, except in the top round, which is rank 0's.
fn wr_sweep_down(before: WrPrefix, rank: u32) {
    for (var round = WR_ROUNDS; round > 0u; round--) {
        let shift = (round - 1u) * WR_RADIX_BITS;
        for (var turn = 0u; turn < wr_turns(shift); turn++) {
            let group = turn * WR_WORKGROUP + rank;
            if wr_member(group, 0u, shift) < WR_SLOTS {
                var prefix = before;
                if group > 0u {
                    prefix = WrPrefix(wr_swept(wr_member(group - 1u, WR_RADIX - 1u, shift)), true);
                }
                let prefixes = wr_radix_prefixes(wr_members(group, shift), prefix);
                for (var j = 0u; j < WR_RADIX; j++) { // unrolled
                    if (j + 1u < WR_RADIX || round == WR_ROUNDS) && wr_member(group, j, shift) < WR_SLOTS {
                        wr_sweep_put(wr_member(group, j, shift), prefixes[j + 1u]);
                    }
                }
            }
        }
        workgroupBarrier();
    }
}
