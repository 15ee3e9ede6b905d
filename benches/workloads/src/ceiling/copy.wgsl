// Copies every vector.

@group(0) @binding(1) var<storage, read_write> output: array<Vector>;

@compute @workgroup_size(INVOCATIONS)
fn copy_all(@builtin(workgroup_id) tile: vec3<u32>, @builtin(local_invocation_index) invocation: u32) {
    let first = first_vector(tile.x, invocation);
    if is_whole_tile(tile.x) {
        for (var i = 0u; i < RUN; i += 4u) {
            // All four loads come first, so that they are in flight together.
            let at = first + i * STEP;
            let loaded = array(input[at], input[at + STEP], input[at + 2u * STEP], input[at + 3u * STEP]);
            output[at] = loaded[0];
            output[at + STEP] = loaded[1];
            output[at + 2u * STEP] = loaded[2];
            output[at + 3u * STEP] = loaded[3];
        }
    } else {
        for (var at = first; at < min(first + RUN * STEP, arrayLength(&input)); at += STEP) {
            output[at] = input[at];
        }
    }
}
