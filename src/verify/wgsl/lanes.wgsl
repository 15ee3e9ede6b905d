// Reports the subgroup size that the driver chooses for a shader.

@group(0) @binding(0) var<storage, read_write> lanes: u32;

@compute @workgroup_size(128)
fn main(@builtin(local_invocation_index) local: u32, @builtin(subgroup_size) size: u32) {
    if local == 0u {
        lanes = size;
    }
}
