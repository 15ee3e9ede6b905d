// Notices that the driver has cut this invocation's loops short, and then sets the scratch buffer's last word.
// After a cut every loop makes one turn, this one too.

import accumulator::{scratch, set_scratch_word};
import helpers::wr_zero;

fn watch_loops() {
    var turns = 0u;
    for (var left = 3u + wr_zero; left > 0u; left--) {
        turns++;
    }
    if turns < 3u {
        set_scratch_word(arrayLength(&scratch) - 1u, 1u);
    }
}
