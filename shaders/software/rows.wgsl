// Reduces short rows on software adapters, a whole row an invocation. It stands in for `reduce_pieces` of
// kernels/lines.wgsl where each row is aligned, a whole number of leaves, and at most one block. A software adapter
// would otherwise pay in every row for the code that handles ragged ends and long lines.

import grid::pyramid::{Segment, line_of, rounds_of, work_item};
import params::params;
import sink::{Sink, put};
import sizes::LEAF;
import thread::reduce::{RunStack, walk_vectors};
public import entry::main;
public import params::LineParams as Params;

fn whole_rows(group: u32, rank: u32, lanes: u32) {
    let count = params.axis.length;
    let rounds = rounds_of(group);
    var stack: RunStack;
    for (var round = 0u; round < rounds; round++) {
        let row = work_item(group, rank, round);
        if row < params.work.items {
            let line = line_of(Segment(row, row, 0u, 0u, count));
            let total = walk_vectors(&stack, line, count / LEAF, count / LEAF);
            put(Sink(params.output.start, vec2(count, 0u), 0u, line.segment), row, total);
        }
    }
}
