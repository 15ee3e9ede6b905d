// An input that is also the output, and so must be read through the output's binding.
// Needs: an output sink. Provides: `word`, `vector`.

fn word(index: u32) -> u32 {
    return wr_output_word(index);
}

fn vector(index: u32) -> vec4<u32> {
    let first = index * 4u;
    return wr_output_vector(first);
}
