// Reads every vector once. Each invocation XORs its vectors into a checksum, which proves that it read them.

@group(0) @binding(1) var<storage, read_write> sums: array<u32>;

const UNLIKELY_SUM = 0x9e3779b9u;

@compute @workgroup_size(INVOCATIONS)
fn read_all(@builtin(workgroup_id) tile: vec3<u32>, @builtin(local_invocation_index) invocation: u32) {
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
    // The sums are stored when they are checked, and not when the kernel is timed. The test of the sum itself keeps a
    // compiler from moving the loads under the branch.
    let last = arrayLength(&sums) - 1u;
    if (last > 0u) | (xor_of_words(sum) == UNLIKELY_SUM) {
        sums[min(tile.x * INVOCATIONS + invocation, last)] = xor_of_words(sum);
    }
}
