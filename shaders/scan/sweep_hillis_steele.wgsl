// Hillis and Steele's scan: at each step every slot takes in the one `reach` before it. The fewest steps,
// log n, but n log n combines.
// Needs: one slot an invocation, and no prefix: a later dispatch adds that. Provides: as sweep_tuned.wgsl.

var<workgroup> wr_sweep: array<WrAcc, WR_SLOTS>;

fn wr_sweep_put(slot: u32, value: WrAcc) {
    wr_sweep[slot] = value;
}

fn wr_swept(slot: u32) -> WrAcc {
    return wr_sweep[slot];
}

fn wr_sweep_up(rank: u32) -> WrAcc {
    for (var reach = 1u; reach < WR_SLOTS; reach *= 2u) {
        workgroupBarrier();
        var value = wr_sweep[rank];
        if rank >= reach {
            value = wr_op_combine(wr_sweep[rank - reach], value);
        }
        workgroupBarrier();
        wr_sweep[rank] = value;
    }
    workgroupBarrier();
    return wr_sweep[WR_SLOTS - 1u];
}

// The one sweep has already left the results.
fn wr_sweep_down(before: WrPrefix, rank: u32) {}
