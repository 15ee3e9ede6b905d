// A first pass for software adapters, which leaves the total of each invocation's run. With no barrier, lavapipe
// keeps its lane mask in a register, and loads a sixth faster.
// Needs: walk.wgsl. Provides: `wr_main`.

fn wr_main(group: u32, rank: u32, lanes: u32) {
    let run = group * WR_WORKGROUP + rank;
    let count = min(wr_beyond(wr_params.count, run * WR_RUN), WR_RUN);
    let total = wr_walk(wr_skip(wr_input(), run * WR_RUN), count);
    if count > 0u {
        wr_store_partial(wr_params.target_start + run * WR_ACC_WORDS, total);
    }
}
