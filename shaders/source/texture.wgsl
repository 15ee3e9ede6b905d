// A rectangle of a texture, in row-major order with each texel's samples together.

import params::params;

override SIZE: u32;
override IS_F32: bool;
override IS_SIGNED: bool;
override MULTISAMPLED: bool;

// The channels.
const WORDS = SIZE / 4u;

alias Element = array<u32, WORDS>;

@if(IS_F32) alias Channel = f32;
@elif(IS_SIGNED) alias Channel = i32;
@else alias Channel = u32;

@if(MULTISAMPLED) @group(0) @binding(8) var image: texture_multisampled_2d<Channel>;
@else @group(0) @binding(8) var image: texture_2d<Channel>;

// A GPU has no integer division. The reciprocal is low by more than both roundings can add, and by less than one row
// in the tallest texture, so the estimate is the row or the one before it.
fn texel(number: u32) -> vec3<u32> {
    let pixel = number >> params.rectangle.sample_shift;
    let estimate = u32(f32(pixel) * bitcast<f32>(params.rectangle.reciprocal));
    let row = estimate + u32(pixel - estimate * params.rectangle.width >= params.rectangle.width);
    let x = params.rectangle.x + pixel - row * params.rectangle.width;
    return vec3(x, params.rectangle.y + row, number - (pixel << params.rectangle.sample_shift));
}

fn element(number: u32) -> Element {
    let at = texel(number);
    // The last argument is the sample, or the mip level within a view of one level: then it is 0.
    let channels = bitcast<vec4<u32>>(textureLoad(image, at.xy, i32(at.z)));
    @if(WORDS == 1u) {
        let pair = select(channels.xy, channels.zw, params.rectangle.channel >= 2u);
        return Element(select(pair.x, pair.y, params.rectangle.channel % 2u == 1u));
    }
    @else return first_of(channels);
}

fn first_of(channels: vec4<u32>) -> Element {
    var scalars: Element;
    @unroll for (var s = 0u; s < WORDS; s++) {
        scalars[s] = channels[s];
    }
    return scalars;
}
