// Neighbouring invocations load neighbouring vectors, and workgroup memory puts their totals back in order.
// Needs: a leaf's total, fold.wgsl with a slot for each leaf, `leaves` at most WR_RADIX.
// Provides: `wr_reduce_team`, which keeps the carry tree.

// Each `team` adjacent ranks reduce their own line, of at most `leaves` leaves a member.
fn wr_reduce_team(line: WrLine, count: u32, rank: u32, team: u32, leaves: u32) -> WrAcc {
    let member = rank & (team - 1u);
    let base = (rank - member) * leaves;
    if wr_has_vectors() && count == team * WR_LEAVES * WR_LEAF {
        for (var k = 0u; k < WR_LEAVES; k++) { // unrolled
            let leaf = k * team + member;
            wr_deposit(base + leaf, wr_total_by_vectors(line, leaf * WR_LEAF));
        }
    } else {
        for (var leaf = member; leaf * WR_LEAF < count; leaf += team) {
            let first = leaf * WR_LEAF;
            if wr_has_vectors() && first + WR_LEAF <= count {
                wr_deposit(base + leaf, wr_total_by_vectors(line, first));
            } else {
                wr_deposit(base + leaf, wr_total_by_words(line, first, min(count - first, WR_LEAF)));
            }
        }
    }
    return wr_fold(base, wr_div_ceil(count, WR_LEAF), team * leaves, member, 1u);
}
