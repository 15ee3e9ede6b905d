//! How a check is declared: its name, its promise, the suites that have it, what it needs and what it runs.
//!
//! `exact("sort/keys", NONE, BOTH).run(…)` is a check at the exact level of promise, which the quick suite lacks and
//! the full one runs under both profiles. Each setup compiles new pipelines, so the quick suite has few.

use super::trial::{Stop, Trial};
use crate::verify::report::Promise;
use std::pin::Pin;

/// The options that a check runs under. They give the last part of its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setup {
    /// What the caller's own work gets.
    Own,
    Hardware,
    Software,
    NoSubgroups,
    /// Tiles and bindings so small that short inputs have many levels and windows.
    SmallHardware,
    SmallSoftware,
    /// Small, and every third tile publishes nothing, as if its workgroup had stalled.
    Stalled,
}

/// A suite runs a check once under each of these.
pub(super) type Setups = &'static [Setup];

pub(super) const NONE: Setups = &[];
pub(super) const OWN: Setups = &[Setup::Own];
pub(super) const HARDWARE: Setups = &[Setup::Hardware];
pub(super) const BOTH: Setups = &[Setup::Hardware, Setup::Software];
pub(super) const MOST: Setups =
    &[Setup::Hardware, Setup::Software, Setup::NoSubgroups, Setup::SmallHardware, Setup::SmallSoftware];

impl Setup {
    fn name(self) -> &'static str {
        match self {
            Self::Own => "own",
            Self::Hardware => "hardware",
            Self::Software => "software",
            Self::NoSubgroups => "no-subgroups",
            Self::SmallHardware => "small-hardware",
            Self::SmallSoftware => "small-software",
            Self::Stalled => "stalled",
        }
    }
}

/// What a device must have, or else the check is skipped.
#[derive(Clone, Copy)]
pub(super) enum Need {
    F64,
    RoundingToNearest,
    Textures,
}

// `Gpu::verify`'s future is `Send` wherever wgpu's types are.
#[cfg(not(target_family = "wasm"))]
type Running<'a> = Pin<Box<dyn Future<Output = Result<(), Stop>> + Send + 'a>>;
#[cfg(target_family = "wasm")]
type Running<'a> = Pin<Box<dyn Future<Output = Result<(), Stop>> + 'a>>;
type Step = Box<dyn Fn(&mut Trial) -> Running<'_> + Send + Sync>;

pub(super) struct Check {
    name: String,
    pub promise: Promise,
    /// Whether every device runs it on the same data, so that its results belong in a digest.
    pub is_comparable: bool,
    pub emulates_f64: bool,
    quick: Setups,
    full: Setups,
    need: Option<Need>,
    steps: Vec<Step>,
}

pub(super) fn exact(name: &str, quick: Setups, full: Setups) -> Check {
    let (name, promise) = (name.into(), Promise::Exact);
    Check { name, promise, is_comparable: true, emulates_f64: false, quick, full, need: None, steps: Vec::new() }
}

pub(super) fn fixed_tree(name: &str, quick: Setups, full: Setups) -> Check {
    Check { promise: Promise::FixedTree, ..exact(name, quick, full) }
}

pub(super) fn bounded(name: &str, quick: Setups, full: Setups) -> Check {
    Check { promise: Promise::Bounded, ..exact(name, quick, full) }
}

impl Check {
    pub fn needs(self, need: Need) -> Self {
        Self { need: Some(need), ..self }
    }

    /// Leaves its results out of the digests, since its data, or whether it runs at all, depends on the device.
    pub fn varies_by_device(self) -> Self {
        Self { is_comparable: false, ..self }
    }

    /// Hides the device's own f64 from it.
    pub fn emulating_f64(self) -> Self {
        Self { emulates_f64: true, ..self }
    }

    /// Adds a step. Steps run in order and draw their data from one generator, which the check's name seeds.
    pub fn run(mut self, step: impl Fn(&mut Trial) -> Running<'_> + Send + Sync + 'static) -> Self {
        self.steps.push(Box::new(step));
        self
    }

    /// Its setups in one suite, each with the name that it has there.
    pub fn setups(&self, is_quick: bool) -> impl Iterator<Item = (String, Setup)> {
        let setups = if is_quick { self.quick } else { self.full };
        setups.iter().map(|&setup| (format!("{}/{}", self.name, setup.name()), setup))
    }

    pub async fn perform(&self, trial: &mut Trial) -> Result<(), Stop> {
        let has_textures = trial.gpu.device().limits().max_sampled_textures_per_shader_stage > 0;
        match self.need {
            Some(Need::F64) if !trial.gpu.context().has_f64() => Err(Stop::Skipped("the device has no f64")),
            Some(Need::RoundingToNearest) if !trial.floats.rounds_to_nearest() => {
                Err(Stop::Skipped("the CPU rounds otherwise"))
            }
            Some(Need::Textures) if !has_textures => Err(Stop::Skipped("the device has no textures")),
            _ => Ok(()),
        }?;
        for step in &self.steps {
            step(trial).await?;
        }
        Ok(())
    }
}
