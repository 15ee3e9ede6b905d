// Provides: addition of four words at a time, low word first, with a carry in and out.

struct Carried {
    words: vec4<u32>,
    carry: u32,
}

fn add_words(a: vec4<u32>, b: vec4<u32>, carry: u32) -> Carried {
    let sum = a + b;
    let starts = vec4<u32>(sum < a);
    let passes = vec4<u32>(sum == vec4(0xffffffffu));
    let into_y = starts.x | (passes.x & carry);
    let into_z = starts.y | (passes.y & into_y);
    let into_w = starts.z | (passes.z & into_z);
    return Carried(sum + vec4(carry, into_y, into_z, into_w), starts.w | (passes.w & into_w));
}
