// Scans every block (`level` 0) or every tail (`level` 1), each from a prefix read off the pyramid.
// Needs: line.wgsl, scan_run.wgsl. Provides: `wr_main`.

// The fixed order: the nodes that make up the first `blocks` blocks, largest first.
fn wr_prefix_of(segment: WrSegment, blocks: u32) -> WrPrefix {
    var prefix = WrPrefix(wr_op_identity(), false);
    var left = blocks;
    while left != 0u {
        let level = firstLeadingBit(left);
        prefix = WrPrefix(wr_extend(prefix, wr_node(segment, level, (blocks >> level) - 1u)), true);
        left -= 1u << level;
    }
    return prefix;
}

fn wr_piece(item: u32) -> WrBlock {
    if wr_params.level == 0u {
        return wr_block(item, 0u);
    }
    let segment = wr_segment(min(item, wr_params.items - 1u));
    return WrBlock(segment, wr_blocks(segment), item < wr_params.items && wr_owns_tail(segment));
}

fn wr_main(group: u32, rank: u32, lanes: u32) {
    let size = 1u << wr_params.run_shift;
    let rounds = wr_rounds(group);
    for (var round = 0u; round < rounds; round++) {
        let piece = wr_piece(wr_work_item(group, rank, round));
        if piece.exists {
            let segment = piece.segment;
            let line = wr_line_of(segment);
            let start = piece.number * size;
            var end = WrEnd(wr_op_identity(), WR_NONE);
            if wr_params.level == 0u {
                end = WrEnd(wr_prefix_of(segment, piece.number + 1u).value, start + size - 1u);
            }
            let across = segment.outer * wr_params.target_outer_step + segment.inner * wr_params.target_inner_step;
            let first = wr_params.target_start + across + segment.first * wr_params.target_step;
            let sink = WrSink(first, vec2(1u - wr_params.exclusive, 0u), 1u, line.segment);
            // Where elements lie far apart a block is shorter than a leaf, which must then stop at its end.
            let count = select(segment.length, min(segment.length, start + size), size < WR_LEAF);
            wr_scan_run(line, sink, start, size, count, wr_prefix_of(segment, piece.number), end);
        }
    }
}
