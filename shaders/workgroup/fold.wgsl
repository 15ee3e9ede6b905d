// The carry tree over accumulators in workgroup memory.
// Needs: shuffle.wgsl, a tree of WR_RADIX behind `wr_radix_`, uniform control flow, and a barrier
// between two uses. Provides: `wr_deposit`, `wr_fold`, `wr_reduce_workgroup`.

var<workgroup> wr_shared: array<WrAcc, WR_SHARED + WR_SHARED / 32u>;

fn wr_deposit(slot: u32, value: WrAcc) {
    wr_shared[wr_padded(slot)] = value;
}

fn wr_deposited(slot: u32) -> WrAcc {
    return wr_shared[wr_padded(slot)];
}

// Gives each member of a team the total of the `count` slots from `base` on. `span` is at least `count`
// and is the same for all teams. A round joins a subgroup's worth of slots, or else WR_RADIX of them.
fn wr_fold(base: u32, count: u32, span: u32, member: u32, lanes: u32) -> WrAcc {
    let radix = select(WR_RADIX, lanes, lanes > 1u);
    for (var stride = 1u; ; stride *= radix) {
        workgroupBarrier();
        if stride >= span {
            break;
        }
        let live = (count + stride - 1u) >> firstTrailingBit(stride);
        if lanes > 1u {
            let slot = base + member * stride;
            var value = wr_op_identity();
            if member < live {
                value = wr_deposited(slot);
            }
            value = wr_reduce_lanes(value, live, member, 1u, lanes);
            if (member & (lanes - 1u)) == 0u && member < live {
                wr_deposit(slot, value);
            }
        } else if member * WR_RADIX < live {
            let first = member * WR_RADIX;
            var values: wr_radix_Values;
            for (var j = 0u; j < WR_RADIX; j++) { // unrolled
                if first + j < live {
                    values[j] = wr_deposited(base + (first + j) * stride);
                }
            }
            wr_deposit(base + first * stride, wr_radix_total(values, live - first));
        }
    }
    return wr_pick(wr_op_identity(), wr_deposited(base), count > 0u);
}

// Gives every invocation the total of the values of the first `count` ranks.
fn wr_reduce_workgroup(value: WrAcc, count: u32, rank: u32, lanes: u32) -> WrAcc {
    let subtotal = wr_reduce_lanes(value, count, rank, 1u, lanes);
    let shift = firstTrailingBit(lanes);
    if (rank & (lanes - 1u)) == 0u {
        wr_deposit(rank >> shift, subtotal);
    }
    return wr_fold(0u, (count + lanes - 1u) >> shift, WR_WORKGROUP >> shift, rank, lanes);
}
