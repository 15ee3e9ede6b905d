// The first pass of a reduce, or of reduce-then-scan, on software adapters. Each invocation reduces its own RUN
// adjacent elements and stores the total for the next dispatch. With no barrier, lavapipe keeps its lane mask in a
// register, and loads a sixth faster.

import accumulator::store_partial;
import params::params;
import sizes::{ACC_WORDS, RUN, WORKGROUP, beyond};
import source::{input_line, skip};
import thread::reduce::walk;
public import entry::main;
public import params::ReduceParams as Params;

fn run_totals(group: u32, rank: u32, lanes: u32) {
    let run = group * WORKGROUP + rank;
    let count = min(beyond(params.count, run * RUN), RUN);
    let total = walk(skip(input_line(), run * RUN), count);
    if count > 0u {
        store_partial(params.output.start + run * ACC_WORDS, total);
    }
}
