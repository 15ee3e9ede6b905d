//! A device, and what has been compiled for it.

use super::pipeline::Pipeline;
use super::target::target_of;
use super::{lock, wgpu};
use crate::algorithm::{Choices, Program, Spec};
use crate::shader::{F64, Shader, Target, Utility};
use crate::{Options, Profile, Result};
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

    /// How many pipelines have been created on this device by this context and its relatives.
    #[cfg(feature = "unstable")]
    #[doc(hidden)]
    pub fn pipeline_count(&self) -> usize {
        lock(&self.0.pipelines).len()
    }

    /// Whether the adapter runs on the CPU, whatever the profile.
    #[cfg(feature = "unstable")]
    #[doc(hidden)]
    pub fn is_software(&self) -> bool {
        self.0.target.is_software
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
