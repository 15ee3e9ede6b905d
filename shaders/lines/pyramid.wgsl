// What lines along an axis and segments share.
//
// A line is cut, from its own start, into whole blocks of 2^run_shift elements and a tail. The pyramid
// holds the total of every aligned power-of-two group of blocks: level 0 the blocks, level 1 their pairs.
// A line's total and every prefix of it are then a few of those nodes, and no invocation's work grows
// with the line's length.
// Needs: a shape, with `wr_segment`, `wr_block` and `wr_node_slot`.

struct WrSegment {
    number: u32,
    // Its place across the other axes, and where along its own it begins.
    outer: u32,
    inner: u32,
    first: u32,
    length: u32,
}

// Node `number` of one level of a segment's pyramid.
struct WrBlock {
    segment: WrSegment,
    number: u32,
    exists: bool,
}

// A reduce keeps a whole last block as its tail (`tail_least` is 1), so a short line needs no pyramid.
fn wr_blocks(segment: WrSegment) -> u32 {
    return wr_beyond(segment.length, wr_params.tail_least) >> wr_params.run_shift;
}

fn wr_node_word(segment: WrSegment, level: u32, number: u32) -> u32 {
    return wr_params.state + wr_node_slot(segment, level, number) * WR_ACC_WORDS;
}

fn wr_node(segment: WrSegment, level: u32, number: u32) -> WrAcc {
    return wr_load_partial(wr_node_word(segment, level, number));
}

// Numbers the nodes of all levels in one sequence, each between its two children. Where the scratch buffer
// cannot hold them all, those of the lowest `ring_levels` go round a ring, and the others follow it.
fn wr_in_order(level: u32, number: u32) -> u32 {
    let ring = select(0u, 8u << wr_params.ring_levels, wr_params.ring_levels > 0u);
    let is_low = level < wr_params.ring_levels;
    let place = ((2u * number + 1u) << select(level - wr_params.ring_levels, level, is_low)) - 1u;
    return select(ring + place, place & (ring - 1u), is_low);
}

// An input larger than a binding takes a dispatch for each window. A tail belongs to the one it begins in.
fn wr_owns_tail(segment: WrSegment) -> bool {
    let start = segment.first + (wr_blocks(segment) << wr_params.run_shift);
    return start >= wr_params.lowest && start < wr_params.highest;
}

// Each team of 2^team_shift invocations takes `rounds` work items. Within a span of WR_SPAN invocations,
// neighbouring teams take neighbouring ones, and each round goes on where the last one ended.
fn wr_work_item(group: u32, rank: u32, round: u32) -> u32 {
    let span = group * (WR_WORKGROUP / WR_SPAN) + rank / WR_SPAN;
    return ((span * wr_params.rounds + round) * WR_SPAN + rank % WR_SPAN) >> wr_params.team_shift;
}

fn wr_rounds(group: u32) -> u32 {
    let teams = WR_SPAN >> wr_params.team_shift;
    return min(wr_params.rounds, wr_div_ceil(wr_beyond(wr_params.items, wr_work_item(group, 0u, 0u)), teams));
}
