// Blelloch's scan: an up-sweep builds the tree in place, and a down-sweep turns it into exclusive results.
// 2 log n steps, but only 2n combines. Slots are padded against bank conflicts.
// Needs: two slots an invocation, and no prefix: a later dispatch adds that. Provides: as sweep_tuned.wgsl.

// The extra slot keeps the total, so that inclusive result i is exclusive result i + 1 throughout.
var<workgroup> wr_sweep: array<WrAcc, WR_SLOTS + WR_SLOTS / 32u + 1u>;

fn wr_sweep_put(slot: u32, value: WrAcc) {
    wr_sweep[wr_padded(slot)] = value;
}

fn wr_slot(slot: u32) -> WrAcc {
    return wr_sweep[wr_padded(slot)];
}

fn wr_swept(slot: u32) -> WrAcc {
    return wr_slot(slot + 1u);
}

fn wr_sweep_up(rank: u32) -> WrAcc {
    for (var stride = 1u; stride < WR_SLOTS; stride *= 2u) {
        workgroupBarrier();
        let right = 2u * stride * (rank + 1u) - 1u;
        if right < WR_SLOTS {
            wr_sweep_put(right, wr_op_combine(wr_slot(right - stride), wr_slot(right)));
        }
    }
    if rank == 0u {
        wr_sweep_put(WR_SLOTS, wr_slot(WR_SLOTS - 1u));
        return wr_slot(WR_SLOTS);
    }
    return wr_op_identity();
}

// Each node hands its prefix to its left child, and that extended by the left child to its right.
fn wr_sweep_down(before: WrPrefix, rank: u32) {
    for (var stride = WR_SLOTS / 2u; stride > 0u; stride /= 2u) {
        let right = 2u * stride * (rank + 1u) - 1u;
        if right < WR_SLOTS {
            // The leftmost node has nothing before it.
            let prefix = WrPrefix(wr_slot(right), rank > 0u);
            let left = wr_slot(right - stride);
            wr_sweep_put(right - stride, prefix.value);
            wr_sweep_put(right, wr_extend(prefix, left));
        }
        workgroupBarrier();
    }
}
