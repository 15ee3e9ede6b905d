// As joined.wgsl, for a device without subgroups.
// Needs: workgroup/joinable.wgsl over f32 for 64 invocations, behind the prefix `sum`.

@group(0) @binding(0) var<storage, read_write> values: array<f32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) rank: u32) {
    let share = values[rank] / sum_all_reduce(values[rank], rank, 1u, 64u, group.z);
    values[rank] = sum_reduce(share * share, rank, 1u, 64u, group.z);
}
