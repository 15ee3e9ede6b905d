// The map from a splat in the camera's space to the screen.

struct Splat {
    colour: vec4<f32>,
    position: vec3<f32>,
    size: f32,
}

const FOCAL = 700.0;
const NEAR = 0.5;
const FAR = 8.0;

fn map(splat: Splat) -> OnScreen {
    let z = splat.position.z;
    if z < NEAR || z >= FAR {
        return OnScreen();
    }
    let centre = SCREEN / 2.0 + splat.position.xy * (FOCAL / z);
    let sigma = splat.size * FOCAL / z;
    let first = vec2<u32>(clamp(floor((centre - 3.0 * sigma) / f32(TILE)), vec2(0.0), vec2<f32>(TILES)));
    let end = vec2<u32>(clamp(ceil((centre + 3.0 * sigma) / f32(TILE)), vec2(0.0), vec2<f32>(TILES)));
    let depth = u32(z / FAR * f32(1u << DEPTH_BITS));
    return OnScreen(splat.colour, centre, sigma, depth, first, end.x - first.x, (end.x - first.x) * (end.y - first.y));
}
