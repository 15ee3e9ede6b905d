// Provides: the words of a plan's scratch buffer, as atomics.

@group(0) @binding(5) var<storage, read_write> wr_scratch: array<atomic<u32>>;

fn wr_scratch_word(word: u32) -> u32 {
    return atomicLoad(&wr_scratch[word]);
}

fn wr_set_scratch_word(word: u32, value: u32) {
    atomicStore(&wr_scratch[word], value);
}
