// Needs: `wr_set_output_vector`, results.wgsl, a leaf whose results fill whole vectors. Provides: `wr_put_leaf`.

fn wr_put_leaf(sink: WrSink, first: u32, values: wr_leaf_Values) {
    var words: array<u32, WR_LEAF * WR_OUT_WORDS>;
    for (var j = 0u; j < WR_LEAF; j++) { // unrolled
        let result = wr_result(sink, first + j, values[j]);
        for (var w = 0u; w < WR_OUT_WORDS; w++) { // unrolled
            words[j * WR_OUT_WORDS + w] = result[w];
        }
    }
    let start = sink.start + first * WR_OUT_WORDS;
    for (var v = 0u; v < WR_LEAF_VECTORS; v++) { // unrolled
        let w = 4u * v;
        wr_set_output_vector(start + w, vec4(words[w], words[w + 1u], words[w + 2u], words[w + 3u]));
    }
}
