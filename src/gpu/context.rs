//! A device, what may be assumed of it, and what has been compiled for it.

use super::pipeline::Pipeline;
use super::{MAJOR, lock, wgpu};
use crate::algorithm::{Choices, Program, Spec};
use crate::op::Operator;
use crate::shader::kernels::Utility;
use crate::shader::{F64, Limits, Shader, Target, joinable};
use crate::{Element, Options, Profile, Result};
use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

/// The embedded layer's entry point: it compiles operations for an application's own device.
///
/// It never submits, polls or blocks, and needs no optional feature, though it uses subgroups and f64
/// where the device has them. Clones share what has been compiled, which is kept until the last is dropped.
///
/// ```
/// use wgpu_reduce::{Context, Slice, op::MinMax, wgpu};
/// # let gpu = wgpu_reduce::blocking::Gpu::open()?;
/// # let (device, queue) = (gpu.device(), gpu.queue());
/// # let particles = gpu.upload(&[[1.0f32, 5.0, 0.0, 9.0], [2.0, 3.0, 4.0, 9.0]])?.buffer().clone();
/// # let scene = gpu.allocate::<f32>(32)?.buffer().clone();
///
/// // At start-up:
/// let bounds = Context::new(device).reduce::<[f32; 3], _>(MinMax).compile()?;
/// // Whenever the buffers change:
/// let plan = bounds.bind(Slice::new(&particles).stride(16), Slice::new(&scene).offset(64))?;
/// // Each frame:
/// let mut encoder = device.create_command_encoder(&Default::default());
/// plan.record(&mut encoder.begin_compute_pass(&Default::default()));
/// queue.submit([encoder.finish()]);
/// # assert_eq!(gpu.read(Slice::<f32>::new(&scene).offset(64).len(6))?, [1.0, 3.0, 0.0, 2.0, 5.0, 4.0]);
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
#[derive(Clone)]
pub struct Context(Arc<Shared>);

type ProgramKey = (TypeId, Spec, Choices);

struct Shared {
    device: wgpu::Device,
    target: Target,
    programs: Mutex<HashMap<ProgramKey, Arc<dyn Any + Send + Sync>>>,
    utilities: Mutex<HashMap<Utility, Shader>>,
    /// Also shared with contexts of other options.
    pipelines: Arc<Mutex<HashMap<Shader, Pipeline>>>,
}

impl std::fmt::Debug for Context {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Context").field("profile", &self.profile()).finish_non_exhaustive()
    }
}

fn target_of(device: &wgpu::Device) -> Target {
    let (info, features, limits) = (device.adapter_info(), device.features(), device.limits());
    let is_software = info.device_type == wgpu::DeviceType::Cpu;
    Target {
        profile: if is_software { Profile::Software } else { Profile::Hardware },
        subgroups: features.contains(wgpu::Features::SUBGROUP),
        f64: match features.contains(wgpu::Features::SHADER_F64 | wgpu::Features::SHADER_INT64) {
            true if MAJOR >= 31 => F64::Enabled,
            true => F64::Implicit,
            false => F64::Absent,
        },
        has_u64: features.contains(wgpu::Features::SHADER_INT64),
        is_browser: info.backend == wgpu::Backend::BrowserWebGpu,
        is_software,
        // It takes minutes and gigabytes over naga's code for long leaves.
        longest_leaf: if info.name.contains("SwiftShader") { 4 } else { u32::MAX },
        limits: Limits {
            invocations: limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x),
            workgroup_bytes: limits.max_compute_workgroup_storage_size,
            workgroups: limits.max_compute_workgroups_per_dimension,
            storage_buffers: limits.max_storage_buffers_per_shader_stage,
            binding_bytes: limits.max_storage_buffer_binding_size,
            buffer_bytes: limits.max_buffer_size,
            alignment: limits
                .min_storage_buffer_offset_alignment
                .max(limits.min_uniform_buffer_offset_alignment)
                .into(),
        },
        ..Target::TYPICAL
    }
}

/// The lock is not held while making, so threads compile side by side. If two make the same, one is kept.
fn cached<K: Hash + Eq, V: Clone>(
    cache: &Mutex<HashMap<K, V>>,
    key: K,
    make: impl FnOnce(&K) -> Result<V>,
) -> Result<V> {
    if let Some(known) = lock(cache).get(&key) {
        return Ok(known.clone());
    }
    let made = make(&key)?;
    Ok(lock(cache).entry(key).or_insert(made).clone())
}

#[cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync, reason = "wgpu's types are not Send there"))]
impl Context {
    /// A context that tunes itself to `device`.
    pub fn new(device: &wgpu::Device) -> Self {
        Self::sharing(device, &Options::new(), Arc::default())
    }

    /// A context for the same device, with these options in place of any earlier ones.
    #[must_use]
    pub fn with_options(&self, options: &Options) -> Self {
        Self::sharing(self.device(), options, self.0.pipelines.clone())
    }

    fn sharing(device: &wgpu::Device, options: &Options, pipelines: Arc<Mutex<HashMap<Shader, Pipeline>>>) -> Self {
        let (programs, utilities) = Default::default();
        Self(Arc::new(Shared {
            device: device.clone(),
            target: target_of(device).with(options),
            programs,
            utilities,
            pipelines,
        }))
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    /// The tuning profile in use.
    pub fn profile(&self) -> Profile {
        self.0.target.profile
    }

    /// Whether kernels use subgroups.
    pub fn has_subgroups(&self) -> bool {
        self.0.target.subgroups
    }

    /// Whether operators may use f64 arithmetic. Some built-ins take f64 elements without it.
    pub fn has_f64(&self) -> bool {
        self.0.target.f64 != F64::Absent
    }

    /// Your own `shader`, joined to WGSL that reduces one value an invocation across a workgroup of
    /// `workgroup_size`, a power of two. The shader keeps its line numbers, and the result may be passed in
    /// again for another operator. With the prefix `p` it gains:
    ///
    /// | Function | Meaning |
    /// |---|---|
    /// | `p_reduce(x, rank, lanes, count, zero) -> p_Output` | The carry tree over the `x` of the first `count` ranks, right in rank 0 |
    /// | `p_all_reduce(x, rank, lanes, count, zero) -> p_Output` | The same by a butterfly, right in every invocation |
    /// | `p_usable_lanes(subgroup_size, num_subgroups) -> u32` | `lanes`, if your shader uses subgroups; otherwise pass `1u` |
    /// | `p_rank_of(local_index, lane, subgroup_id, lanes) -> u32` | `rank` in that case; otherwise pass `local_invocation_index` |
    ///
    /// Call the first two in uniform control flow, with a uniform `count`. `zero` is a `u32` that is 0 at
    /// run time, such as an unused component of the workgroup id, which keeps the compiler from regrouping
    /// floats. A constant will not do, nor a uniform, which some drivers compile in. `x` and the result are
    /// scalars or vectors of `f32`, `i32` or `u32`, or arrays of them beyond four words. The operator's own
    /// uniforms and buffers stay in `@group(1)`, for you to bind.
    pub fn workgroup_wgsl<T: Element, O: Operator<T>>(
        &self,
        op: O,
        prefix: &str,
        workgroup_size: u32,
        shader: &str,
    ) -> Result<String> {
        let spec = Spec::of(&op)?;
        joinable::source(&spec.link(&self.0.target)?, spec.output, prefix, workgroup_size, shader)
    }

    /// How many pipelines have been created on this device by this context and its relatives.
    #[cfg(feature = "unstable")]
    #[doc(hidden)]
    pub fn pipeline_count(&self) -> usize {
        lock(&self.0.pipelines).len()
    }

    pub(super) fn target(&self) -> &Target {
        &self.0.target
    }

    pub(super) fn program<P: Program>(&self, spec: Spec, choices: Choices) -> Result<Arc<P>> {
        let program = cached(&self.0.programs, (TypeId::of::<P>(), spec, choices), |(_, spec, _)| {
            Ok(Arc::new(P::build(spec.link(&self.0.target)?, choices)?))
        })?;
        Ok(program.downcast().expect("the key holds the type"))
    }

    pub(super) fn utility(&self, utility: Utility) -> Result<Shader> {
        cached(&self.0.utilities, utility, |_| utility.shader(&self.0.target))
    }

    pub(super) fn pipeline(&self, shader: &Shader) -> Result<Pipeline> {
        cached(&self.0.pipelines, shader.clone(), |shader| Pipeline::new(self.device(), shader))
    }
}
