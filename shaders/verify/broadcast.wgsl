// Tests the workgroup broadcasts that look-back, last-block and select rely on. One invocation draws a ticket and reads
// an element, and all the others must see both. A stale ticket leaves parts of the output unwritten.

import grid::publish::{SABOTAGE, broadcast_acc, draw_ticket};
import helpers::wr_zero;
import operator::identity;
import params::params;
import sink::{output_sink, put};
import sizes::WORKGROUP;
import source::{input_line, load_lifted};
public import entry::main;
public import params::ReduceParams as Params;

var<workgroup> unguarded: array<u32, WORKGROUP>;

fn probe(group: u32, rank: u32, lanes: u32) {
    var ticket = draw_ticket(rank);
    // A return that only some invocations take, on a stale ticket, is what has frozen machines.
    if ticket % 4u == 3u {
        return;
    }
    var acc = identity();
    let sends = rank == ticket % WORKGROUP;
    if sends {
        acc = load_lifted(input_line(), ticket);
    }
    acc = broadcast_acc(acc, sends);
    // A planted fault, for the check to find, and with it a missing barrier, for a race detector.
    @if(SABOTAGE) if params.protocol.poison != 0u {
        unguarded[rank] = ticket;
        if rank + 1u == WORKGROUP {
            ticket = unguarded[0] & wr_zero;
        }
    }
    put(output_sink(0u), ticket * WORKGROUP + rank, acc);
}
