// A pass before a select whose predicate does float arithmetic. It evaluates the predicate once for each element and
// stores a bit, which the select reads by `mark_of`. A look-back may count a tile twice, and two evaluations could
// round differently. An invocation fills one word, from 32 elements that lie WORKGROUP apart, so loads are coalesced.

import params::params;
import sink::output;
import sizes::WORKGROUP;
import source::{input_line, load_lifted};
public import entry::main;
public import params::SelectParams as Params;

fn mark(group: u32, rank: u32, lanes: u32) {
    let first = group * 32u * WORKGROUP + rank;
    var marks = 0u;
    for (var bit = 0u; bit < 32u; bit++) {
        if first + bit * WORKGROUP < params.count {
            marks |= load_lifted(input_line(), first + bit * WORKGROUP) << bit;
        }
    }
    output[group * WORKGROUP + rank] = marks;
}
