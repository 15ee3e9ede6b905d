// Needs: `wr_put`. Provides: `wr_put_leaf` for a sink that has no faster way.

fn wr_put_leaf(sink: WrSink, first: u32, values: wr_leaf_Values) {
    for (var j = 0u; j < WR_LEAF; j++) { // unrolled
        wr_put(sink, first + j, values[j]);
    }
}
