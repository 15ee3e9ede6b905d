// Tells the host that a plan's result is invalid, through the scratch buffer's last word.

import accumulator::{scratch, set_scratch_word};
import helpers::{wr_has_wrapped, wr_zero};

const LOOPS_WERE_CUT = 1u;
const TOTAL_WRAPPED = 2u;

fn raise(alarm: u32) {
    set_scratch_word(arrayLength(&scratch) - 1u, alarm);
}

// Some lavapipes limit an invocation's loop iterations in all. Past the limit every loop runs only once, this one too.
fn watch_loops() {
    var turns = 0u;
    for (var left = 3u + wr_zero; left > 0u; left--) {
        turns++;
    }
    if turns < 3u {
        raise(LOOPS_WERE_CUT);
    }
}

fn watch_totals() {
    if wr_has_wrapped {
        raise(TOTAL_WRAPPED);
    }
}
