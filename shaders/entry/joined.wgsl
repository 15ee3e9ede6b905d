// The least that an application adds to the workgroup reduce, so that it can be validated as a whole shader.
// Needs: subgroups, and workgroup/joinable.wgsl over f32 for 64 invocations, behind the prefix `sum`.

struct Parameters {
    count: u32,
    zero: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> values: array<f32, 64>;

@compute @workgroup_size(64)
fn main(
    @builtin(local_invocation_index) local: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_size) size: u32,
    @builtin(num_subgroups) subgroups: u32,
) {
    let lanes = sum_usable_lanes(size, subgroups);
    let rank = sum_rank_of(local, lane, subgroup, lanes);
    let share = values[rank] / sum_all_reduce(values[rank], rank, lanes, parameters.count, parameters.zero);
    let concentration = sum_reduce(share * share, rank, lanes, parameters.count, parameters.zero);
    if rank == 0u {
        values[0] = concentration;
    }
}
