// Needs: the linked operator, behind the prefix `wr_op_`.
// Provides: `WrAcc`, and ways to combine that never touch padding.

alias WrAcc = wr_op_Acc;

// `select`, for any accumulator.
fn wr_pick(otherwise: WrAcc, chosen: WrAcc, choose: bool) -> WrAcc {
    if choose {
        return chosen;
    }
    return otherwise;
}

// A node of the carry tree: with no right neighbour, `left` is carried untouched.
fn wr_join(left: WrAcc, right: WrAcc, has_right: bool) -> WrAcc {
    if has_right {
        return wr_op_combine(left, right);
    }
    return left;
}

// All that stands before some element. Where nothing does, `value` is the identity and is not combined.
struct WrPrefix {
    value: WrAcc,
    exists: bool,
}

fn wr_extend(prefix: WrPrefix, next: WrAcc) -> WrAcc {
    if prefix.exists {
        return wr_op_combine(prefix.value, next);
    }
    return next;
}
