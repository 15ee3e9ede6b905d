// Shows the views twice: with one fixed exposure above, and with each one's own below.
// Needs: PANEL, the size of one view. Provides: `tone_map`.

@group(0) @binding(0) var hdr: texture_2d<f32>;
@group(0) @binding(1) var<uniform> highlights: vec4<f32>;

// A view's own exposure brings the luminance of its highlight to this.
const EXPOSED_HIGHLIGHT = 0.6;

@fragment
fn tone_map(@builtin(position) at: vec4<f32>) -> @location(0) vec4<f32> {
    let pixel = vec2<u32>(at.xy);
    let exposure = select(1.0, EXPOSED_HIGHLIGHT / highlights[pixel.x / PANEL.x], pixel.y >= PANEL.y);
    let exposed = exposure * textureLoad(hdr, vec2(pixel.x, pixel.y % PANEL.y), 0).rgb;
    return vec4(1.0 - exp(-exposed), 1.0);
}
