// The same range again as 16-byte vectors, which alone could not reach a ragged end.
// Needs: BINDING. Provides: `vector`.

@group(0) @binding(BINDING + 1u) var<storage, read> vectors: array<vec4<u32>>;

fn vector(index: u32) -> vec4<u32> {
    return vectors[index];
}
