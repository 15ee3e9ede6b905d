// The last pass of reduce-then-scan on software adapters: no barrier, and no workgroup memory.
// Needs: scan_run.wgsl, from_above.wgsl. Provides: `wr_main`.

fn wr_main(group: u32, rank: u32, lanes: u32) {
    let run = wr_params.first_tile + group * WR_WORKGROUP + rank;
    if run * WR_RUN < wr_params.count && run < wr_params.last_tile {
        let before = wr_tile_before(run, wr_op_identity(), rank);
        wr_scan_run(wr_input(), wr_sink(1u), run * WR_RUN, WR_RUN, wr_params.count, before, wr_end_of(run, WR_RUN));
    }
}
