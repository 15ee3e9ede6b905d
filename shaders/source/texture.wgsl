// A rectangle of a texture, in row-major order with each texel's samples together.
// Needs: `Texture`, WORDS channels. Provides: `element`, `texel`.

@group(0) @binding(8) var image: Texture;

alias Element = array<u32, WORDS>;

fn texel(number: u32) -> vec3<u32> {
    let pixel = number / wr_params.samples;
    let x = wr_params.texel_x + pixel % wr_params.texel_width;
    return vec3(x, wr_params.texel_y + pixel / wr_params.texel_width, number % wr_params.samples);
}

fn element(number: u32) -> Element {
    let at = texel(number);
    // The last argument is the sample, or the mip level within a view of one level: then it is 0.
    let channels = bitcast<vec4<u32>>(textureLoad(image, at.xy, i32(at.z)));
    var scalars: Element;
    for (var s = 0u; s < WORDS; s++) { // unrolled
        scalars[s] = channels[s];
    }
    return scalars;
}
