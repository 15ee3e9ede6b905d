//! The sizes and algorithms that were fastest on one adapter, and their file.

use crate::{Error, Profile, Result};
use miniserde::{Deserialize, Serialize, json};
use std::collections::BTreeMap;

const FORMAT: &str = "wgpu-reduce tuning";
const VERSION: u64 = 1;
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// An entry of the tuning table that may be tuned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Knob {
    ReduceWorkgroup,
    ReduceRun,
    LastBlock,
    OrderFreeRun,
    LookBack,
    ScanWorkgroup,
    ScanRun,
    SelectWorkgroup,
    SelectRun,
}

/// In the order in which they are tuned.
pub(crate) const KNOBS: [Knob; 9] = {
    use Knob::*;
    [ReduceWorkgroup, ReduceRun, LastBlock, OrderFreeRun, LookBack, ScanWorkgroup, ScanRun, SelectWorkgroup, SelectRun]
};

/// A value for each of [`KNOBS`].
pub(crate) type Picks = [u32; KNOBS.len()];

impl Knob {
    /// Its name in the file, and its candidates in the hardware and the software profile.
    fn row(self) -> (&'static str, &'static [u32], &'static [u32]) {
        match self {
            Self::ReduceWorkgroup => ("reduce-workgroup", &[256, 128, 512], &[32, 16, 64]),
            Self::ReduceRun => ("reduce-run", &[32, 16], &[2048, 1024, 4096]),
            Self::LastBlock => ("last-block", &[0, 1], &[0]),
            Self::OrderFreeRun => ("order-free-run", &[32, 64, 128], &[4096, 2048, 8192]),
            Self::LookBack => ("look-back", &[1, 0], &[0]),
            Self::ScanWorkgroup => ("scan-workgroup", &[256, 128, 512], &[32, 16, 64]),
            Self::ScanRun => ("scan-run", &[16, 32, 8], &[4096, 1024, 512]),
            Self::SelectWorkgroup => ("select-workgroup", &[256, 128], &[32, 16, 64]),
            Self::SelectRun => ("select-run", &[16, 8], &[512, 256]),
        }
    }

    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// The only values that it can have, so that tests can try them all. The first is the table's own.
    pub fn candidates(self, profile: Profile) -> &'static [u32] {
        if profile == Profile::Hardware { self.row().1 } else { self.row().2 }
    }
}

/// The workgroup sizes, run lengths and algorithms that were fastest on one adapter. They change speed, and never a
/// promised result.
///
/// ```no_run
/// use wgpu_reduce::{Options, Tuning, blocking::Gpu};
///
/// // Once, on the user's machine:
/// std::fs::write("tuning.json", Gpu::open()?.tune()?.to_json())?;
/// // At each start:
/// let tuning = Tuning::from_json(&std::fs::read_to_string("tuning.json")?)?;
/// let gpu = Gpu::open()?.with_options(&Options::new().tuning(&tuning));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tuning(Content);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Content {
    Own {
        adapter: String,
        profile: Profile,
        picks: Picks,
    },
    /// The file of another release, whose kernels and knobs may differ.
    Foreign(String),
}

/// What the file of any release holds.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
    release: String,
}

/// A change to the knobs or their candidates needs a new `VERSION`, so that older files are passed over and not refused.
#[derive(Serialize, Deserialize)]
struct File {
    format: String,
    version: u64,
    release: String,
    adapter: String,
    profile: String,
    values: BTreeMap<String, u32>,
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("this is not a whole tuning file: {cause}; tune again to get a new one"))
}

impl Tuning {
    pub(crate) fn new(adapter: String, profile: Profile, picks: Picks) -> Self {
        Self(Content::Own { adapter, profile, picks })
    }

    /// The text to store.
    pub fn to_json(&self) -> String {
        match &self.0 {
            Content::Own { adapter, profile, picks } => {
                let file = File {
                    format: FORMAT.into(),
                    version: VERSION,
                    release: RELEASE.into(),
                    adapter: adapter.clone(),
                    profile: profile.name().into(),
                    values: KNOBS.iter().zip(picks).map(|(knob, &value)| (knob.name().into(), value)).collect(),
                };
                json::to_string(&file) + "\n"
            }
            Content::Foreign(text) => text.clone(),
        }
    }

    /// Reads what [`to_json`](Self::to_json) wrote, in this release or any other.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if it is damaged, or holds a value that tuning never tries.
    pub fn from_json(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let header = json::from_str::<Header>(text).ok().filter(|header| header.format == FORMAT);
        let header =
            header.ok_or_else(|| damaged("it is not JSON with a tuning's `format`, `version` and `release`"))?;
        if (header.version, header.release.as_str()) != (VERSION, RELEASE) {
            return Ok(Self(Content::Foreign(text.into())));
        }
        let file: File = json::from_str(text).map_err(|_| damaged("its `adapter`, `profile` or `values` is amiss"))?;
        let profile: Profile = file.profile.parse().map_err(|_| damaged("its `profile` is unknown"))?;
        let mut picks = [0; KNOBS.len()];
        for (knob, pick) in KNOBS.into_iter().zip(&mut picks) {
            let candidates = knob.candidates(profile);
            let value = file.values.get(knob.name()).filter(|value| candidates.contains(value));
            *pick = *value.ok_or_else(|| damaged(format!("`{}` is not one of {candidates:?}", knob.name())))?;
        }
        Ok(Self::new(file.adapter, profile, picks))
    }

    /// Its values, unless they are to be passed over.
    pub(crate) fn picks_for(&self, own_adapter: &str, own_profile: Profile) -> Option<Picks> {
        let other = match &self.0 {
            Content::Own { adapter, .. } if adapter != own_adapter => format!("the adapter {adapter}"),
            Content::Own { profile, .. } if *profile != own_profile => format!("the {profile} profile"),
            Content::Own { picks, .. } => return Some(*picks),
            Content::Foreign(_) => "another release".into(),
        };
        log::warn!("a tuning for {other} is passed over; tune again on this adapter");
        None
    }
}
