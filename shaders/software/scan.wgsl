// The last pass of reduce-then-scan on software adapters. Earlier dispatches have reduced each run of RUN adjacent
// elements and scanned those totals. Here each invocation scans one run serially from its prefix, with no barrier and
// no workgroup memory.

import grid::prefix::{block_from_above, end_of, prefix_from_above, record_total};
import operator::identity;
import params::params;
import sink::output_sink;
import sizes::{NONE, RUN, RUNNING, WORKGROUP};
import source::input_line;
import thread::running::{Running, after, window_block};
import thread::scan::{End, scan_run};
public import entry::main;
public import params::ScanParams as Params;

alias RunPlace = u32;

fn after_earlier_runs(run: RunPlace, own: Running) -> Running {
    var running = own;
    for (var left = run; left != 0u; left &= left - 1u) {
        running = after(block_from_above(left), running);
    }
    for (var left = params.window.earlier; left != 0u; left &= left - 1u) {
        running = after(window_block(left), running);
    }
    return running;
}

fn scan_runs(group: u32, rank: u32, lanes: u32) {
    let run = params.first_tile + group * WORKGROUP + rank;
    if run * RUN < params.count && run < params.end_tile {
        @if(RUNNING) let before = run;
        @else let before = prefix_from_above(run);
        @if(RUNNING) let end = End(identity(), NONE);
        @else let end = end_of(run, RUN);
        let last = scan_run(input_line(), output_sink(1u), run * RUN, RUN, params.count, before, end);
        if params.count - run * RUN <= RUN {
            record_total(last);
        }
    }
}
