// A dense output that begins on a 16-byte boundary. Provides: its words and vectors.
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

fn wr_set_output_vector(word: u32, value: vec4<u32>) {
    wr_output[word / 4u] = value;
}
