// Provides: the words of an output of any offset and stride.

@group(0) @binding(6) var<storage, read_write> wr_output: array<u32>;

fn wr_output_word(word: u32) -> u32 {
    return wr_output[word];
}

fn wr_output_vector(word: u32) -> vec4<u32> {
    return vec4(wr_output[word], wr_output[word + 1u], wr_output[word + 2u], wr_output[word + 3u]);
}

fn wr_set_output_word(word: u32, value: u32) {
    wr_output[word] = value;
}
