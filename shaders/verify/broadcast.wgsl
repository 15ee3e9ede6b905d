// What look-back, last-block and select rest on, with nothing around it: one invocation draws a ticket and reads an
// element, and all the others must see both. A stale ticket leaves places of the output unwritten.
// Needs: a source, publish.wgsl, `wr_put`. Provides: `wr_main`.

fn wr_main(group: u32, rank: u32, lanes: u32) {
    var ticket = wr_draw_ticket(rank);
    // Leaving early is what has frozen machines, when only some invocations did.
    if ticket % 4u == 3u {
        return;
    }
    var acc = wr_op_identity();
    let sends = rank == ticket % WR_WORKGROUP;
    if sends {
        acc = wr_lift(wr_item(wr_input(), ticket), wr_input(), ticket);
    }
    acc = wr_broadcast_acc(acc, sends);
    if WR_SABOTAGE && wr_params.poison != 0u && rank + 1u == WR_WORKGROUP {
        ticket = 0u;
    }
    wr_put(wr_sink(0u), ticket * WR_WORKGROUP + rank, acc);
}
