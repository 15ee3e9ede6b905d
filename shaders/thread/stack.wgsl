// The carry tree over values that arrive one at a time. Included once for each DEPTH, behind a prefix.
// Needs: DEPTH, for at most 2^DEPTH values. Provides: `Stack`, `push`.

// Finished subtrees that wait for their right neighbours, the latest first. Entries move as the stack grows
// and shrinks, so that every index is a constant and all stay in registers.
alias Stack = array<WrAcc, DEPTH>;

// Takes value `number` and returns the subtree that it ends. For the last value that is the whole tree.
fn push(stack: ptr<function, Stack>, number: u32, value: WrAcc, is_last: bool) -> WrAcc {
    var subtree = value;
    if WR_EXACT {
        // Grouping is free, so a running total will do.
        subtree = wr_extend(WrPrefix((*stack)[0], number != 0u), value);
        (*stack)[0] = subtree;
        return subtree;
    }
    let waiting = select(number & ~(number + 1u), number, is_last);
    for (var left = waiting; left != 0u; left &= left - 1u) {
        subtree = wr_op_combine((*stack)[0], subtree);
        for (var k = 0u; k < DEPTH; k++) { // unrolled
            (*stack)[k] = (*stack)[min(k + 1u, DEPTH - 1u)];
        }
    }
    for (var k = 0u; k < DEPTH; k++) { // unrolled
        (*stack)[DEPTH - 1u - k] = (*stack)[max(DEPTH - 1u - k, 1u) - 1u];
    }
    (*stack)[0] = subtree;
    return subtree;
}
