//! Fills a [`Suite`] from the checks in `gpu/verify/`. That folder is compiled for each wgpu version, and this once.

use crate::verify::Suite;
use crate::{Error, Result};

#[cfg(feature = "wgpu-31")]
const NAMES: fn(bool) -> Vec<String> = crate::wgpu_31::Gpu::check_names;
#[cfg(all(feature = "wgpu-30", not(feature = "wgpu-31")))]
const NAMES: fn(bool) -> Vec<String> = crate::wgpu_30::Gpu::check_names;
#[cfg(not(any(feature = "wgpu-30", feature = "wgpu-31")))]
const NAMES: fn(bool) -> Vec<String> = |_| Vec::new();

impl Suite {
    /// Every reduce kernel, grid strategy and scan algorithm, and the commonest operations and operators, on short
    /// inputs. Most run under one profile only. Scans in place, segments of rows, groups, and most types of keys
    /// are left to [`full`](Self::full).
    pub fn quick() -> Self {
        Self { is_quick: true, names: NAMES(true), has_planted_fault: false }
    }

    /// Every check, under more profiles and options, on longer inputs and with more repeats.
    pub fn full() -> Self {
        Self { is_quick: false, names: NAMES(false), has_planted_fault: false }
    }

    /// Keeps the check called `name`, in either suite, or if there is none those whose names hold it. A check gets
    /// the same data whichever others run.
    pub fn only(mut self, name: &str) -> Result<Self> {
        match [true, false].into_iter().flat_map(NAMES).find(|known| known == name) {
            Some(known) => self.names = vec![known],
            None => self.names.retain(|known| known.contains(name)),
        }
        if self.names.is_empty() {
            return Err(Error::Invalid(format!(
                "no check of this suite has `{name}` in its name; give part of a name, such as `scan` or `sum/f32`"
            )));
        }
        Ok(self)
    }
}
