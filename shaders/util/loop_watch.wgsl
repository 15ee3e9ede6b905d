// Notices that the driver has cut this invocation's loops short. After that every loop runs once, this one too.
// Needs: one of the scratch files. Provides: `wr_watch_loops`, which then sets the scratch buffer's last word.

fn wr_watch_loops() {
    var turns = 0u;
    for (var left = 3u + wr_zero; left > 0u; left--) {
        turns++;
    }
    if turns < 3u {
        wr_set_scratch_word(arrayLength(&wr_scratch) - 1u, 1u);
    }
}
