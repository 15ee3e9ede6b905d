// The last pass of reduce-then-scan on software adapters. Earlier dispatches have reduced each run of RUN adjacent
// elements and scanned those totals. Here each invocation scans one run serially from its prefix, with no barrier and
// no workgroup memory.

import grid::prefix::{end_of, prefix_from_above, record_total};
import params::params;
import sink::output_sink;
import sizes::{RUN, WORKGROUP};
import source::input_line;
import thread::scan::scan_run;
public import entry::main;
public import params::ScanParams as Params;

fn scan_runs(group: u32, rank: u32, lanes: u32) {
    let run = params.first_tile + group * WORKGROUP + rank;
    if run * RUN < params.count && run < params.end_tile {
        let before = prefix_from_above(run);
        let last = scan_run(input_line(), output_sink(1u), run * RUN, RUN, params.count, before, end_of(run, RUN));
        if params.count - run * RUN <= RUN {
            record_total(last);
        }
    }
}
