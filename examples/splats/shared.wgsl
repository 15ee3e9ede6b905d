// What the steps and the drawing share. main.rs has the same numbers.

const SCREEN = vec2(768.0, 432.0);
const TILE = 16u;
const TILES = vec2<u32>(SCREEN) / TILE;
// A key has its tile above so many bits of depth.
const DEPTH_BITS = 20u;

struct OnScreen {
    colour: vec4<f32>,
    centre: vec2<f32>,
    sigma: f32,
    depth: u32,
    // It touches `count` tiles, in rows of `across` from `corner` on.
    corner: vec2<u32>,
    across: u32,
    count: u32,
}
