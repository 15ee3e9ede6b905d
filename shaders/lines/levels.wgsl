// Fills WR_LEVELS levels of the pyramid, from `level` up. Needs: pyramid.wgsl. Provides: `wr_main`.

// A node is built in the same lap of the ring as its last block.
fn wr_is_due(segment: WrSegment, level: u32, number: u32) -> bool {
    let first_block = wr_div_ceil(segment.first, 1u << wr_params.run_shift);
    let last_block = (first_block + ((number + 1u) << level) - 1u) << wr_params.run_shift;
    return last_block >= wr_params.lowest && last_block < wr_params.highest;
}

// The invocation of a group's first node builds all that stands on the group, reading only its own writes.
fn wr_build_group(segment: WrSegment, first: u32) {
    const GROUP = 1u << (WR_LEVELS - 1u);
    for (var up = 0u; up < WR_LEVELS; up++) {
        let level = wr_params.level + up;
        let end = min((first + GROUP) >> up, (wr_blocks(segment) >> wr_params.level) >> up);
        for (var number = first >> up; number < end; number++) {
            if wr_is_due(segment, level, number) {
                let left = wr_node(segment, level - 1u, 2u * number);
                let right = wr_node(segment, level - 1u, 2u * number + 1u);
                wr_store_partial(wr_node_word(segment, level, number), wr_op_combine(left, right));
            }
        }
    }
}

fn wr_main(group: u32, rank: u32, lanes: u32) {
    let rounds = wr_rounds(group);
    for (var round = 0u; round < rounds; round++) {
        let node = wr_block(wr_work_item(group, rank, round), wr_params.level);
        if node.exists && node.number % (1u << (WR_LEVELS - 1u)) == 0u {
            wr_build_group(node.segment, node.number);
        }
    }
}
