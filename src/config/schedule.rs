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
        /// `MultiPass`, unless a [`Tuning`](crate::Tuning) found `LastBlock` faster. Both keep the tree.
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
    /// How a scan runs. `ReduceThenScan` and `LookBack` keep the fixed scan order; all keep the operands' order.
    ScanAlgorithm, "scan algorithm" {
        /// `LookBack` on hardware, for short operators that are exact or built in. Otherwise `ReduceThenScan`.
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
        /// A single pass. Its bits repeat if the operator is exact, or pins every rounding.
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
