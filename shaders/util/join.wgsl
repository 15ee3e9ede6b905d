// Joins up to two accumulators of the scratch buffer, `before` and `after`; none give the identity.
// Needs: `wr_deliver`. Provides: `wr_main`.

fn wr_main(group: u32, rank: u32, lanes: u32) {
    let right = wr_load_prefix(wr_params.after);
    wr_deliver(0u, wr_join(wr_load_prefix(wr_params.before).value, right.value, right.exists));
}
