//! What a caller may choose for a whole context.

use crate::{Profile, Tuning};

/// Overrides of what an adapter would get by itself.
///
/// ```
/// use wgpu_reduce::{Options, Profile, blocking::Gpu, op::Sum};
///
/// let gpu = Gpu::open()?.with_options(&Options::new().profile(Profile::Hardware).subgroups(false));
/// assert_eq!(gpu.reduce(Sum, &[3u32, 1, 7])?, 11);
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) profile: Option<Profile>,
    pub(crate) no_subgroups: bool,
    pub(crate) tuning: Option<Tuning>,
    pub(crate) switches: Switches,
}

impl Options {
    /// No overrides.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses this tuning profile, whatever kind of adapter it is.
    #[must_use]
    pub fn profile(mut self, profile: Profile) -> Self {
        self.profile = Some(profile);
        self
    }

    /// With `false`, uses workgroup memory even where the device has subgroups.
    #[must_use]
    pub fn subgroups(mut self, allowed: bool) -> Self {
        self.no_subgroups = !allowed;
        self
    }

    /// Uses the sizes and algorithms that [`Gpu::tune`](crate::Gpu::tune) found. If they are of another adapter, profile
    /// or release they are passed over, with a warning through the `log` crate.
    #[must_use]
    pub fn tuning(mut self, tuning: &Tuning) -> Self {
        self.tuning = Some(tuning.clone());
        self
    }

    #[cfg(feature = "unstable")]
    #[doc(hidden)]
    #[must_use]
    pub fn switches(mut self, switches: Switches) -> Self {
        self.switches = switches;
        self
    }
}

/// What tests and conformance checks may bend.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Switches {
    /// Shrinks every tile and run, so that small inputs have several levels.
    pub tiny_tiles: bool,
    /// Lowers the binding size limit, in bytes, and with it a stream's chunk.
    pub binding_limit: Option<u64>,
    /// Lowers the workgroup and storage buffer limits to the smallest in use.
    pub least_limits: bool,
    /// Treats the device as having no f64.
    pub no_f64: bool,
    /// Plans work as for a driver that never cuts loops short.
    pub no_loop_limit: bool,
    /// Plays subgroups of this size through workgroup memory.
    pub emulated_lanes: Option<u32>,
    /// Works subgroup numbers out from the local index, as on DirectX 12.
    pub guess_subgroup_id: bool,
    /// Zeroes workgroup memory first, as on Metal.
    pub clear_workgroup_memory: bool,
    /// Deals emulated lanes to invocations out of order, or makes guessed subgroup numbers wrong.
    pub scrambled_lanes: bool,
    /// Slots whose number is a multiple of this are never published. 0 is off.
    pub withhold: u32,
    /// Slot `poison - 1` is published with the lowest bit flipped, and the check `broadcast` has a race. 0 is off.
    pub poison: u32,
    /// Every shuffle goes wrong, which shows whether a kernel used any.
    pub spoiled_shuffles: bool,
}
