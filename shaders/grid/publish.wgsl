// Passes accumulators between the workgroups of one dispatch, with no ordering between locations.
//
// Each atomic word holds a state above 16 bits of payload, and a value counts only when all its words
// show one state. All who write one state to one slot write the same bits, so such a value is whole.
// Needs: atomic scratch, cleared from `state` on by an earlier dispatch. The word at `state` is a counter.
// A lone tile has nobody to tell, and needs no `state`.
// Provides: `wr_publish`, `wr_published`, `wr_draw_ticket`.

const WR_UNPUBLISHED = 0u;
// A tile's total as another workgroup recomputed it. The compiler may round that copy of the code
// differently from the owner's, so the two must never mix.
const WR_RECOMPUTED = 1u;
const WR_TILE_TOTAL = 2u;
const WR_RUNNING_TOTAL = 3u;
// How often a slot is read before its tile is recomputed. No workgroup is promised progress while
// another waits, so the wait must be bounded.
const WR_PATIENCE = 4u;

struct WrPublished {
    value: WrAcc,
    state: u32,
}

// The workgroup's place among those that have drawn one.
fn wr_draw_ticket(rank: u32) -> u32 {
    var ticket = 0u;
    if rank == 0u && wr_params.state != WR_NONE {
        ticket = atomicAdd(&wr_scratch[wr_params.state], 1u);
    }
    return wr_broadcast(ticket, rank == 0u);
}

fn wr_slot_of(tile: u32) -> u32 {
    return wr_params.state + 1u + tile * 2u * WR_ACC_WORDS;
}

fn wr_publish(tile: u32, state: u32, value: WrAcc) {
    if wr_params.state == WR_NONE {
        return;
    }
    var words = wr_op_pack(value);
    if WR_SABOTAGE {
        if wr_params.withhold != 0u && tile % wr_params.withhold == 0u {
            return;
        }
        words[0] ^= u32(tile + 1u == wr_params.poison);
    }
    // The maximum, so that a late writer cannot take a slot back to an earlier state.
    let slot = wr_slot_of(tile);
    for (var w = 0u; w < WR_ACC_WORDS; w++) { // unrolled
        atomicMax(&wr_scratch[slot + 2u * w], (state << 16u) | (words[w] & 0xffffu));
        atomicMax(&wr_scratch[slot + 2u * w + 1u], (state << 16u) | (words[w] >> 16u));
    }
}

fn wr_published(tile: u32) -> WrPublished {
    let slot = wr_slot_of(tile);
    var words: wr_op_Words;
    var state = WR_UNPUBLISHED;
    for (var attempt = 0u; attempt < WR_PATIENCE && state == WR_UNPUBLISHED; attempt++) {
        var least = WR_NONE;
        var most = 0u;
        for (var w = 0u; w < WR_ACC_WORDS; w++) { // unrolled
            let low = atomicLoad(&wr_scratch[slot + 2u * w]);
            let high = atomicLoad(&wr_scratch[slot + 2u * w + 1u]);
            words[w] = (low & 0xffffu) | (high << 16u);
            least = min(least, min(low, high));
            most = max(most, max(low, high));
        }
        state = select(WR_UNPUBLISHED, most >> 16u, (least >> 16u) == (most >> 16u));
    }
    return WrPublished(wr_op_unpack(words), state);
}
