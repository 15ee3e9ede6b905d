// What the adapter's memory allows: kernels that read every vector once, and do no more than prove that, or copy it.

override INVOCATIONS: u32;
// The vectors that each one loads: a multiple of 4.
override RUN: u32;
// Whether neighbouring invocations load neighbouring vectors, or each walks adjacent ones.
override STRIPED: bool;
// Lavapipe pays for each component that it loads, whatever its width, so two wide ones beat four narrow ones.
override WIDE: bool;

@if(WIDE) alias Vector = vec2<u64>;
@else alias Vector = vec4<u32>;

@group(0) @binding(0) var<storage, read> input: array<Vector>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<Vector>;

const UNLIKELY_SUM = 0x9e3779b9u;
const TILE = INVOCATIONS * RUN;
// From one of an invocation's vectors to its next.
const STEP = select(1u, INVOCATIONS, STRIPED);

fn first_vector(tile: u32, invocation: u32) -> u32 {
    return tile * TILE + invocation * select(RUN, 1u, STRIPED);
}

fn is_whole_tile(tile: u32) -> bool {
    return (tile + 1u) * TILE <= arrayLength(&input);
}

// The XOR of its 32-bit words.
fn folded(vector: Vector) -> u32 {
    @if(WIDE) return u32(vector.x ^ vector.y) ^ u32((vector.x ^ vector.y) >> 32u);
    @else return vector.x ^ vector.y ^ vector.z ^ vector.w;
}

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
    if (last > 0u) | (folded(sum) == UNLIKELY_SUM) {
        sums[min(tile.x * INVOCATIONS + invocation, last)] = folded(sum);
    }
}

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
