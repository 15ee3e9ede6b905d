// What the rungs of the ladder share. Each provides `wr_reduce_tile`, whose total is right in rank 0.
// Needs: a source. They index `wr_shared` without padding, as the classic kernels do.

fn wr_element(line: WrLine, i: u32, count: u32) -> WrAcc {
    if i < count {
        return wr_lift(wr_item(line, i), line, i);
    }
    return wr_op_identity();
}

// The invocation's two elements of a double-width tile, combined as they are loaded.
fn wr_first_add(line: WrLine, count: u32, rank: u32) -> WrAcc {
    let second = rank + WR_WORKGROUP;
    return wr_join(wr_element(line, rank, count), wr_element(line, second, count), second < count);
}

fn wr_merge(slot: u32, stride: u32, count: u32) {
    if slot + stride < count {
        wr_shared[slot] = wr_op_combine(wr_shared[slot], wr_shared[slot + stride]);
    }
}
