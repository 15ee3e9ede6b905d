// The exclusive prefix sum and the total of one u32 an invocation, in two barriers and with no subgroups. The values
// form rows of ROW. One invocation scans each row serially, and then each adds the totals of the rows before its own.

import helpers::wr_zero;
import sizes::WORKGROUP;

// Each row has a further slot for its total, which also avoids bank conflicts.
const ROW = 16u;
const ROWS = WORKGROUP / ROW;

var<workgroup> rows: array<u32, ROWS * (ROW + 1u)>;

struct Sums {
    before: u32,
    total: u32,
}

// It needs uniform control flow, and a barrier between two calls.
fn sum_across(value: u32, rank: u32) -> Sums {
    rows[rank + rank / ROW] = value;
    workgroupBarrier();
    if rank < ROWS {
        var sum = 0u;
        @unroll for (var j = 0u; j < ROW; j++) {
            let own = rows[rank * (ROW + 1u) + j];
            rows[rank * (ROW + 1u) + j] = sum;
            sum += own;
        }
        rows[rank * (ROW + 1u) + ROW] = sum;
    }
    workgroupBarrier();
    var sums = Sums(rows[rank + rank / ROW], 0u);
    @unroll for (var row = 0u; row < ROWS; row++) {
        let total = rows[row * (ROW + 1u) + ROW];
        sums.before += select(0u, total, row < rank / ROW);
        sums.total += total;
    }
    // FXC would drop every barrier if a caller subtracted such a chain of additions. The zero hides it.
    return Sums(sums.before ^ wr_zero, sums.total ^ wr_zero);
}
