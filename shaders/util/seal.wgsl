// Counts a submission as finished. Some drivers report success for work that they killed, so the host
// believes a result only if this last dispatch of each submission ran. Provides: `wr_main`.

fn wr_main(group: u32, rank: u32, lanes: u32) {
    wr_output[0] += 1u;
}
