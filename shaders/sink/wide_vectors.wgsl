// As vectors.wgsl, in 64-bit halves, which software adapters store faster.
// Needs: a device with u64, and one invocation to each vector. Provides: the output's words and vectors.

@group(0) @binding(6) var<storage, read_write> wr_output: array<u64>;

fn wr_output_word(word: u32) -> u32 {
    return u32(wr_output[word / 2u] >> (word % 2u * 32u));
}

fn wr_output_vector(word: u32) -> vec4<u32> {
    let halves = vec2(wr_output[word / 2u], wr_output[word / 2u + 1u]);
    return vec4(u32(halves.x), u32(halves.x >> 32u), u32(halves.y), u32(halves.y >> 32u));
}

fn wr_set_output_word(word: u32, value: u32) {
    wr_output[word / 2u] ^= u64(wr_output_word(word) ^ value) << (word % 2u * 32u);
}

fn wr_set_output_vector(word: u32, value: vec4<u32>) {
    wr_output[word / 2u] = u64(value.x) | (u64(value.y) << 32u);
    wr_output[word / 2u + 1u] = u64(value.z) | (u64(value.w) << 32u);
}
