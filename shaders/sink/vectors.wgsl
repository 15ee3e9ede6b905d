// A dense output that begins on a 16-byte boundary. Provides: its words, and `wr_put_leaf`.
//
// Storing one component may rewrite the whole vector, so only one invocation may touch each vector.
// That holds because a leaf's results fill whole vectors.

@group(0) @binding(6) var<storage, read_write> wr_output: array<vec4<u32>>;

fn wr_output_word(word: u32) -> u32 {
    return wr_output[word / 4u][word % 4u];
}

fn wr_output_vector(word: u32) -> vec4<u32> {
    return wr_output[word / 4u];
}

fn wr_set_output_word(word: u32, value: u32) {
    wr_output[word / 4u][word % 4u] = value;
}

fn wr_put_leaf(sink: WrSink, first: u32, values: wr_leaf_Values) {
    var words: array<u32, WR_LEAF * WR_OUT_WORDS>;
    for (var j = 0u; j < WR_LEAF; j++) { // unrolled
        let result = wr_result(sink, first + j, values[j]);
        for (var w = 0u; w < WR_OUT_WORDS; w++) { // unrolled
            words[j * WR_OUT_WORDS + w] = result[w];
        }
    }
    let start = (sink.start + first * WR_OUT_WORDS) / 4u;
    for (var v = 0u; v < WR_LEAF_VECTORS; v++) { // unrolled
        wr_output[start + v] = vec4(words[4u * v], words[4u * v + 1u], words[4u * v + 2u], words[4u * v + 3u]);
    }
}
