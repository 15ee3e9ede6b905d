// Provides: `texel` for a source that is no texture.

fn texel(start: u32) -> vec3<u32> {
    return vec3(0u);
}
