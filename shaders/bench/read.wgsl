// Reads every vector once, and does only enough with it to prove that.
// Needs: `folded`, and layout.wgsl with a RUN that is a multiple of 4.
// Provides: `main`, which writes the XOR of each invocation's words.

@group(0) @binding(1) var<storage, read_write> sums: array<u32>;

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(workgroup_id) tile: vec3<u32>, @builtin(local_invocation_index) invocation: u32) {
    let first = first_vector(tile.x, invocation);
    var sum = Vector();
    if is_whole_tile(tile.x) {
        for (var i = 0u; i < RUN; i += 4u) {
            let at = first + i * STEP;
            sum ^= (input[at] ^ input[at + STEP]) ^ (input[at + 2u * STEP] ^ input[at + 3u * STEP]);
        }
    } else {
        for (var at = first; at < min(first + RUN * STEP, arrayLength(&input)); at += STEP) {
            sum ^= input[at];
        }
    }
    sums[tile.x * INVOCATIONS + invocation] = folded(sum);
}
