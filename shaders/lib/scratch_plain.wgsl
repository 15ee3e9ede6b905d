// Provides: the words of a plan's scratch buffer, for kernels whose workgroups do not communicate.

@group(0) @binding(5) var<storage, read_write> wr_scratch: array<u32>;

fn wr_scratch_word(word: u32) -> u32 {
    return wr_scratch[word];
}

fn wr_set_scratch_word(word: u32, value: u32) {
    wr_scratch[word] = value;
}
