// The application's one compute shader. A workgroup blends its tile's splats from near to far.

@group(0) @binding(0) var<storage, read> splats: array<OnScreen>;
@group(0) @binding(1) var<storage, read> order: array<u32>;
@group(0) @binding(2) var<storage, read> offsets: array<u32>;
@group(0) @binding(3) var<storage, read_write> pixels: array<u32>;

@compute @workgroup_size(TILE, TILE)
fn draw(@builtin(workgroup_id) group: vec3<u32>, @builtin(global_invocation_id) pixel: vec3<u32>) {
    let tile = group.y * TILES.x + group.x;
    var light = vec3(0.0);
    var clear = 1.0;
    for (var i = offsets[tile]; i < offsets[tile + 1u]; i++) {
        let splat = splats[order[i]];
        let away = (vec2<f32>(pixel.xy) + 0.5 - splat.centre) / splat.sigma;
        let alpha = splat.colour.a * exp(-0.5 * min(dot(away, away), 40.0));
        light += clear * alpha * splat.colour.rgb;
        clear *= 1.0 - alpha;
    }
    pixels[pixel.y * u32(SCREEN.x) + pixel.x] = pack4x8unorm(vec4(light, 1.0));
}
