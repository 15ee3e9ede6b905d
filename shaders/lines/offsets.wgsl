// The shape of `lines` segments, given by offsets into `count` elements.
//
// A node that covers 2^s elements holds exactly one multiple of 2^s, and nodes of one level are disjoint.
// So that multiple names both the node's slot and the invocation that computes it: the work is spread
// evenly over the input, however the lengths are skewed, with no scan of them.
// Offsets are clamped, so bad ones give meaningless results but touch nothing outside the input and output.
// Provides: `wr_segment`, `wr_block`, `wr_node_slot`.

@group(0) @binding(7) var<storage, read> wr_offsets: array<u32>;

// Offsets past the `offset_count` stored ones stand for the input's end.
fn wr_offset(number: u32) -> u32 {
    var offset = WR_NONE;
    if number < wr_params.offset_count {
        offset = wr_offsets[wr_params.offset_start + number * wr_params.offset_step];
    }
    return min(offset, wr_params.count);
}

fn wr_segment(number: u32) -> WrSegment {
    let first = wr_offset(number);
    return WrSegment(number, 0u, 0u, first, wr_beyond(wr_offset(number + 1u), first));
}

fn wr_block(item: u32, level: u32) -> WrBlock {
    let shift = wr_params.run_shift + level;
    let position = (wr_params.first_tile + item) << shift;
    // The last segment that begins at or before `position`.
    var low = 0u;
    for (var span = wr_params.lines; span > 1u; span -= span / 2u) {
        let middle = low + span / 2u;
        low = select(low, middle, wr_offset(middle) <= position);
    }
    let segment = wr_segment(low);
    let number = (position - segment.first) >> shift;
    let is_inside = item < wr_params.items && low < wr_params.lines && position >= segment.first;
    return WrBlock(segment, number, is_inside && number < (wr_blocks(segment) >> level));
}

fn wr_node_slot(segment: WrSegment, level: u32, number: u32) -> u32 {
    let shift = wr_params.run_shift + level;
    let first_multiple = (segment.first >> shift) + u32((segment.first & ((1u << shift) - 1u)) != 0u);
    return wr_in_order(level, first_multiple + number);
}
