//! The workgroup reduce and scans inside an application's own shader.

use super::runtime::Context;
use crate::op::Operator;
use crate::plan::Spec;
use crate::wgsl::joinable;
use crate::{Element, Result};

impl Context {
    /// Your own `shader`, joined to WGSL that reduces or scans one value an invocation across a workgroup of
    /// `workgroup_size`, a power of two. The shader keeps its line numbers, and the result may be passed in
    /// again for another operator. With the prefix `p` it gains:
    ///
    /// | Function | Meaning |
    /// |---|---|
    /// | `p_reduce(x, rank, lanes, count, zero) -> p_Output` | The carry tree over the `x` of the first `count` ranks, right in rank 0 |
    /// | `p_all_reduce(x, rank, lanes, count, zero) -> p_Output` | The same by a butterfly, right in every invocation |
    /// | `p_scan(x, rank, lanes, zero) -> p_Output` | The result over ranks 0 to `rank`, with the bits of a whole scan |
    /// | `p_exclusive_scan(x, rank, lanes, zero) -> p_Output` | The same without its own `x` |
    /// | `p_usable_lanes(subgroup_size, num_subgroups) -> u32` | `lanes`, if your shader uses subgroups; otherwise pass `1u`. It is 1 on DirectX 12, whose `subgroup_id` may be wrong |
    /// | `p_rank_of(local_index, lane, subgroup_id, lanes) -> u32` | `rank` in that case; otherwise pass `local_invocation_index` |
    ///
    /// Call the first four in uniform control flow, with a uniform `count`. `zero` is a `u32` that is 0 at
    /// run time, such as an unused component of the workgroup id, which keeps the compiler from regrouping
    /// floats. A constant will not do, nor a uniform, which some drivers compile in. `x` and the result are
    /// scalars or vectors of `f32`, `i32` or `u32`, or arrays of them beyond four words. The operator's own
    /// uniforms and buffers stay in `@group(1)`, for you to bind.
    ///
    /// An entry point that calls them is refused unless it has just that many invocations, by constants.
    ///
    /// The result is valid WGSL, or else you get an [`Error::Wgsl`](crate::Error::Wgsl) with your own line. A shader
    /// that calls another prefix's functions is checked by the last join. If it declares the name of a built-in that
    /// the reduce needs, such as `select`, yours is renamed; an entry point or `override` of such a name is refused.
    ///
    /// ```
    /// use wgpu_reduce::{op::Max, wgpu};
    /// # let gpu = wgpu_reduce::blocking::Gpu::open()?;
    /// # let (device, context) = (gpu.device(), gpu.context());
    ///
    /// let shader = "
    ///     @group(0) @binding(0) var<storage, read_write> rows: array<array<f32, 64>>;
    ///
    ///     @compute @workgroup_size(64)
    ///     fn main(@builtin(workgroup_id) row: vec3<u32>, @builtin(local_invocation_index) rank: u32) {
    ///         rows[row.x][rank] -= peak_all_reduce(rows[row.x][rank], rank, 1u, 64u, row.z);
    ///     }";
    /// let source = wgpu::ShaderSource::Wgsl(context.workgroup_wgsl::<f32, _>(Max, "peak", 64, shader)?.into());
    /// let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    /// # Ok::<(), wgpu_reduce::Error>(())
    /// ```
    pub fn workgroup_wgsl<T: Element, O: Operator<T>>(
        &self,
        op: O,
        prefix: &str,
        workgroup_size: u32,
        shader: &str,
    ) -> Result<String> {
        let spec = Spec::of(&op)?;
        joinable::source(&spec.link(self.platform())?, spec.output, prefix, workgroup_size, shader)
    }
}
