// As stack.wgsl, with no loop: every push visits every level. On a software adapter that is cheaper, if
// `combine` is short.
// Needs: DEPTH, for at most 2^DEPTH values. Provides: `Stack`, `push`.

// Entry k is the subtree of 2^k values that waits for its right neighbour.
alias Stack = array<WrAcc, DEPTH>;

fn push(stack: ptr<function, Stack>, number: u32, value: WrAcc, is_last: bool) -> WrAcc {
    let waiting = select(number & ~(number + 1u), number, is_last);
    var subtree = value;
    for (var k = 0u; k < DEPTH; k++) { // unrolled
        if (waiting & (1u << k)) != 0u {
            subtree = wr_op_combine((*stack)[k], subtree);
        }
    }
    for (var k = 0u; k < DEPTH; k++) { // unrolled
        if waiting + 1u == (1u << k) {
            (*stack)[k] = subtree;
        }
    }
    return subtree;
}
