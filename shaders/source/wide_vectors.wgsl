// As vectors.wgsl, in two 64-bit halves. Software adapters pay for each component that they load, so this
// nearly doubles their speed.
// Needs: BINDING, a device with u64. Provides: `vector`.

@group(0) @binding(BINDING + 1u) var<storage, read> vectors: array<vec2<u64>>;

fn vector(index: u32) -> vec4<u32> {
    let halves = vectors[index];
    return vec4(u32(halves.x), u32(halves.x >> 32u), u32(halves.y), u32(halves.y >> 32u));
}
