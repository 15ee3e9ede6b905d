//! A device, and what has been compiled for it.

use super::pipeline::Pipeline;
use super::platform::{adapter_name, platform_of};
use super::{lock, wgpu};
use crate::config::platform::{F64, Platform};
use crate::plan::{Choices, Program, Spec, Utility};
use crate::wgsl::Shader;
use crate::{Options, Profile, Result};
use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

/// The embedded layer's entry point: it compiles operations for an application's own device.
///
/// It never submits, polls or blocks, and needs no optional feature, though it uses subgroups and f64
/// where the device has them. Clones share what has been compiled, which is kept until the last is dropped
/// or [`release_compiled`](Self::release_compiled) is called.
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

/// That of a main thread on Linux. Shader compilers recurse deeply.
#[cfg(not(target_family = "wasm"))]
const COMPILER_STACK: usize = 8 << 20;

type ProgramKey = (TypeId, Arc<Spec>, Choices);

struct Shared {
    device: wgpu::Device,
    platform: Platform,
    cache: Option<wgpu::PipelineCache>,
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
        let (programs, utilities, pipelines) = Default::default();
        let platform = platform_of(device).with(&Options::new(), "");
        Self(Arc::new(Shared { device: device.clone(), platform, cache: None, programs, utilities, pipelines }))
    }

    /// A context for the same device, with these options in place of any earlier ones.
    #[must_use]
    pub fn with_options(&self, options: &Options) -> Self {
        self.relative(platform_of(self.device()).with(options, &adapter_name(self.device())), self.0.cache.clone())
    }

    /// A context with the same options that creates its pipelines through `cache`, which must be of the same device.
    /// Stored between runs, such a cache spares the driver's compiling.
    #[must_use]
    pub fn with_pipeline_cache(&self, cache: &wgpu::PipelineCache) -> Self {
        self.relative(self.0.platform.clone(), Some(cache.clone()))
    }

    fn relative(&self, platform: Platform, cache: Option<wgpu::PipelineCache>) -> Self {
        let (device, pipelines, (programs, utilities)) =
            (self.device().clone(), self.0.pipelines.clone(), Default::default());
        Self(Arc::new(Shared { device, platform, cache, programs, utilities, pipelines }))
    }

    /// Frees the pipelines that this context, and those made from or with it, have compiled. A [`Plan`](super::Plan)
    /// keeps those that it uses. Everything goes on working, and an operation compiles again when it is next bound.
    pub fn release_compiled(&self) {
        *lock(&self.0.programs) = HashMap::new();
        *lock(&self.0.pipelines) = HashMap::new();
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    /// The tuning profile in use.
    pub fn profile(&self) -> Profile {
        self.0.platform.profile
    }

    /// Whether it was given a [`Tuning`](crate::Tuning), and did not pass it over.
    pub fn is_tuned(&self) -> bool {
        self.0.platform.picks.is_some()
    }

    /// Whether kernels use subgroups.
    pub fn has_subgroups(&self) -> bool {
        self.0.platform.subgroups
    }

    /// Whether operators may use f64 arithmetic. Some built-ins take f64 elements without it.
    pub fn has_f64(&self) -> bool {
        self.0.platform.f64 != F64::Absent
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
        self.0.platform.is_software
    }

    pub(crate) fn platform(&self) -> &Platform {
        &self.0.platform
    }

    pub(crate) fn program<P: Program>(&self, spec: Arc<Spec>, choices: Choices) -> Result<Arc<P>> {
        let program = cached(&self.0.programs, (TypeId::of::<P>(), spec, choices), |(_, spec, _)| {
            Ok(Arc::new(P::build(spec, &self.0.platform, choices)?))
        })?;
        Ok(program.downcast().expect("the key holds the type"))
    }

    pub(crate) fn utility(&self, utility: Utility) -> Result<Shader> {
        cached(&self.0.utilities, utility, |_| utility.shader(&self.0.platform))
    }

    pub(crate) fn pipeline(&self, shader: &Shader) -> Result<Pipeline> {
        cached(&self.0.pipelines, shader.clone(), |shader| Pipeline::new(self.device(), shader, self.0.cache.as_ref()))
    }

    /// Creates those that do not exist yet. A driver compiles on the thread that asks, so several threads ask.
    pub(crate) fn create_pipelines<'a>(&self, shaders: impl Iterator<Item = &'a Shader>) -> Result<()> {
        let mut missing: Vec<&Shader> =
            shaders.filter(|shader| !lock(&self.0.pipelines).contains_key(shader)).collect();
        // The longest are taken first, from the end, so that all threads finish together.
        missing.sort_by_key(|shader| (shader.text.len(), &shader.text));
        missing.dedup();
        let missing = Mutex::new(missing);
        let work =
            || std::iter::from_fn(|| lock(&missing).pop()).try_for_each(|shader| self.pipeline(shader).map(drop));
        #[cfg(target_family = "wasm")]
        return work();
        #[cfg(not(target_family = "wasm"))]
        std::thread::scope(|scope| {
            let threads = std::thread::available_parallelism().map_or(1, usize::from).min(lock(&missing).len());
            let spawn = |_| std::thread::Builder::new().stack_size(COMPILER_STACK).spawn_scoped(scope, work).ok();
            let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
            let joined = helpers
                .into_iter()
                .map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            joined.fold(work(), Result::and)
        })
    }
}
