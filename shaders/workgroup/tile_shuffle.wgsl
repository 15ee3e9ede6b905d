// The tuned tile for hardware with subgroups. Neighbouring lanes load neighbouring vectors, and
// shuffles put their totals back in order.
// Needs: walked.wgsl; WR_LEAVES = 4 * WR_BATCHES, WR_BATCHES at most 4.
// Provides: `wr_reduce_tile`, which keeps the carry tree.

// Two lanes each hold a piece of two rows. Afterwards the lower lane holds both pieces of the first row,
// joined in order, and the upper lane both of the second.
fn wr_transpose(first: WrAcc, second: WrAcc, rank: u32, mask: u32) -> WrAcc {
    let upper = (rank & mask) != 0u;
    let received = wr_shuffle(wr_pick(second, first, upper), mask);
    return wr_op_combine(wr_pick(first, received, upper), wr_pick(received, second, upper));
}

// The total of four rows of one leaf a lane, in lane 0.
fn wr_reduce_rows(a: WrAcc, b: WrAcc, c: WrAcc, d: WrAcc, rank: u32, lanes: u32) -> WrAcc {
    // Lane l now holds a piece of row l % 4.
    let piece = wr_transpose(wr_transpose(a, b, rank, 1u), wr_transpose(c, d, rank, 1u), rank, 2u);
    let row = wr_reduce_lanes(piece, WR_NONE, 0u, 4u, lanes);
    let half = wr_op_combine(row, wr_shuffle(row, 1u));
    return wr_op_combine(half, wr_shuffle(half, 2u));
}

fn wr_reduce_tile(line: WrLine, count: u32, rank: u32, lanes: u32) -> WrAcc {
    let lane = rank & (lanes - 1u);
    let shift = firstTrailingBit(lanes);
    var deposits = (WR_WORKGROUP >> shift) * WR_BATCHES;
    if count == WR_TILE && lanes >= 4u {
        let first = ((rank - lane) * WR_LEAVES + lane) * WR_LEAF;
        var rows: array<WrAcc, WR_LEAVES>;
        if wr_has_vectors() {
            for (var k = 0u; k < WR_LEAVES; k++) { // unrolled
                rows[k] = wr_total_by_vectors(line, first + k * lanes * WR_LEAF);
            }
        } else {
            for (var k = 0u; k < WR_LEAVES; k++) { // unrolled
                rows[k] = wr_total_by_words(line, first + k * lanes * WR_LEAF, WR_LEAF);
            }
        }
        for (var b = 0u; b < WR_BATCHES; b++) { // unrolled
            let total = wr_reduce_rows(rows[4u * b], rows[4u * b + 1u], rows[4u * b + 2u], rows[4u * b + 3u], rank, lanes);
            if lane == 0u {
                wr_deposit((rank >> shift) * WR_BATCHES + b, total);
            }
        }
    } else {
        wr_deposit(rank, wr_walk_own_run(line, count, rank));
        deposits = wr_runs(count);
    }
    return wr_fold(0u, deposits, deposits, rank, lanes);
}
