// A test entry point that plays subgroups of WR_EMULATED_LANES through workgroup memory, so that the
// real kernels run at sizes that no software adapter has.
// Needs: `wr_main`, workgroup/lanes.wgsl. Provides: `wr_shuffle_word`.

var<workgroup> wr_exchange_words: array<u32, WR_WORKGROUP>;
var<private> wr_seat: u32;

// With `poison` set every shuffle is wrong, which lets a test see that shuffles were used.
fn wr_shuffle_word(word: u32, mask: u32) -> u32 {
    workgroupBarrier();
    wr_exchange_words[wr_seat] = word;
    workgroupBarrier();
    return wr_exchange_words[wr_seat ^ (mask % WR_EMULATED_LANES)] ^ wr_params.poison;
}

@compute @workgroup_size(WR_WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    // Dispatches are one workgroup deep. A uniform alone will not do: lavapipe compiles their values in.
    wr_zero = wr_params.zero | group.z;
    // An odd multiplier permutes a power-of-two range.
    wr_seat = select(local, (local * 37u + 11u) % WR_WORKGROUP, WR_SCRAMBLED_LANES);
    let lanes = wr_usable_lanes(WR_EMULATED_LANES, wr_div_ceil(WR_WORKGROUP, WR_EMULATED_LANES));
    wr_main(group.x, wr_rank(local, wr_seat % WR_EMULATED_LANES, wr_seat / WR_EMULATED_LANES, lanes), lanes);
    wr_watch_loops();
}
