// Moves the particles, and draws the live ones with a camera that fits their bounding box.
// Needs: `Particle`. Provides: `simulate`, `place`, `light`.

@group(0) @binding(0) var<storage, read_write> particles: array<Particle>;

@compute @workgroup_size(64)
fn simulate(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&particles) {
        let particle = &particles[id.x];
        (*particle).velocity.y -= 0.125;
        (*particle).position += (*particle).velocity;
        (*particle).life -= 1.0;
    }
}

struct Frame {
    draw: vec4<u32>,
    low: vec2<f32>,
    high: vec2<f32>,
}

@group(0) @binding(1) var<uniform> frame: Frame;

@vertex
fn place(@location(0) position: vec2<f32>) -> @builtin(position) vec4<f32> {
    let centred = position - (frame.low + frame.high) / 2.0;
    return vec4(1.9 * centred / max(frame.high - frame.low, vec2(1.0)), 0.0, 1.0);
}

@fragment
fn light() -> @location(0) vec4<f32> {
    return vec4(1.0);
}
