//! The choices that decide how work runs: kernel, grid strategy, scan algorithm and tuning profile.

use crate::Error;
use std::{fmt, str::FromStr};

/// An enum whose variants have the names that the command line uses.
macro_rules! named_choices {
    ($(#[$doc:meta])* $choice:ident, $noun:literal { $($(#[$meta:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $choice { $($(#[$meta])* $variant,)* }

        impl $choice {
            /// Every choice.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that `Display` prints and `FromStr` reads.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }

        impl fmt::Display for $choice {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $choice {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self, Error> {
                Self::ALL.iter().copied().find(|choice| choice.name() == name).ok_or_else(|| {
                    Error::Invalid(format!("there is no {} `{name}`; choose from {}", $noun, [$($name),*].join(", ")))
                })
            }
        }
    };
}

named_choices! {
    /// How a workgroup reduces its tile. All but `Tuned` are the classic steps towards it, kept for comparison.
    Kernel, "kernel" {
        /// A doubling stride, with the working invocations picked by a modulo.
        Interleaved = "interleaved",
        /// The same pairs, with the working invocations packed together.
        InterleavedCompact = "interleaved-compact",
        /// A halving stride over adjacent addresses. Reorders.
        Sequential = "sequential",
        /// As `Sequential`, with the first combine made during the load. Reorders.
        FirstAdd = "first-add",
        /// As `FirstAdd`, with the loop written out. Reorders.
        Unrolled = "unrolled",
        /// As `FirstAdd`, finishing with shuffles. Reorders.
        Subgroup = "subgroup",
        /// Vector loads and many elements an invocation.
        #[default]
        Tuned = "tuned",
    }
}

impl Kernel {
    /// Whether it evaluates the carry tree. The others need a commutative operator.
    pub const fn keeps_tree(self) -> bool {
        matches!(self, Self::Interleaved | Self::InterleavedCompact | Self::Tuned)
    }
}

named_choices! {
    /// How the totals of a reduce's tiles come together.
    Grid, "grid strategy" {
        /// Whichever of `MultiPass` and `LastBlock` suits the device and the size. Both keep the tree.
        #[default]
        Auto = "auto",
        /// A dispatch for each level of tiles.
        MultiPass = "multi-pass",
        /// One reducing dispatch, whose last workgroup joins the totals in order.
        LastBlock = "last-block",
        /// Workgroups merge into the result with atomics, in any order. Only for some built-in operators.
        Atomic = "atomic",
    }
}

named_choices! {
    /// How a scan runs. Only `ReduceThenScan` keeps the fixed scan order; all keep the operands' order.
    ScanAlgorithm, "scan algorithm" {
        /// `LookBack` for exact operators on hardware, otherwise `ReduceThenScan`.
        #[default]
        Auto = "auto",
        /// The step-efficient workgroup scan, joined across tiles as in `Propagate`.
        HillisSteele = "hillis-steele",
        /// The work-efficient up-sweep and down-sweep, joined across tiles as in `Propagate`.
        Blelloch = "blelloch",
        /// Scans the tiles, scans their totals, and adds those back.
        Propagate = "propagate",
        /// Reduces the tiles, scans their totals, and scans each tile from its prefix.
        ReduceThenScan = "reduce-then-scan",
        /// A single pass, by decoupled look-back with a fallback.
        LookBack = "look-back",
    }
}

named_choices! {
    /// A row of the tuning table. It changes speed, never a promised result.
    Profile, "profile" {
        /// For GPUs: wide workgroups whose neighbouring invocations load neighbouring vectors.
        #[default]
        Hardware = "hardware",
        /// For adapters that run on the CPU: small workgroups whose invocations walk long runs.
        Software = "software",
    }
}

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
    /// Plays subgroups of this size through workgroup memory.
    pub emulated_lanes: Option<u32>,
    /// Works subgroup numbers out from the local index, as on DirectX 12.
    pub guess_subgroup_id: bool,
    /// Deals emulated lanes to invocations out of order, or makes guessed subgroup numbers wrong.
    pub scrambled_lanes: bool,
    /// Tiles whose number is a multiple of this publish nothing. 0 is off.
    pub withhold: u32,
    /// Tile `poison - 1` publishes its total with the lowest bit flipped, and emulated shuffles go wrong. 0 is off.
    pub poison: u32,
}
