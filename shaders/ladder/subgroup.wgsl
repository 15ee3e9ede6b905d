// Rung 6. Once the values fit one subgroup, shuffles finish in registers with no barrier. Without
// subgroups `lanes` is 1, and workgroup memory does it all with the same pairs. The operator must commute.
// Needs: common.wgsl, workgroup/shuffle.wgsl. Provides: `wr_reduce_tile`.

fn wr_reduce_tile(line: WrLine, count: u32, rank: u32, lanes: u32) -> WrAcc {
    wr_shared[rank] = wr_first_add(line, count, rank);
    workgroupBarrier();
    for (var stride = WR_WORKGROUP / 2u; stride >= lanes; stride /= 2u) {
        if rank < stride {
            wr_merge(rank, stride, count);
        }
        workgroupBarrier();
    }
    // Shuffles need uniform control flow, so the other subgroups go through the motions too.
    var total = wr_shared[rank];
    for (var stride = lanes / 2u; stride > 0u; stride /= 2u) {
        total = wr_join(total, wr_shuffle(total, stride), rank + stride < count);
    }
    return total;
}
