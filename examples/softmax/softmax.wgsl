// The softmax of each row, in place. One workgroup takes a row, and one invocation an element.
// Needs: `peak_all_reduce` and `total_all_reduce`, which main.rs joins on.

@group(0) @binding(0) var<uniform> width: u32;
@group(0) @binding(1) var<storage, read_write> matrix: array<f32>;

@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) column: u32) {
    // Every invocation must reach the calls below, so the spare ones cannot return early.
    // Only the first `width` values count.
    let place = group.x * width + column;
    var x = 0.0;
    if column < width {
        x = matrix[place];
    }
    // The dispatch is one workgroup deep, which the compiler cannot know.
    let zero = group.z;
    let weight = exp(x - peak_all_reduce(x, column, 1u, width, zero));
    let total = total_all_reduce(weight, column, 1u, width, zero);
    if column < width {
        matrix[place] = weight / total;
    }
}
