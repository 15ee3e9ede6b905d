//! The sizes and algorithms that were fastest on one adapter, and their file.

use crate::{Error, Profile, Result};
use miniserde::{Deserialize, Serialize, json};
use std::collections::BTreeMap;

const FORMAT: &str = "wgpu-reduce tuning";
/// How many of [`KNOBS`] each version of the file has, from version 1 on. The others keep the table's values.
const KNOBS_OF_VERSION: [usize; 2] = [9, KNOBS.len()];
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
    SegmentRun,
    SortKeys,
    BinCopies,
    CountingGroups,
}

/// In the order in which they are tuned.
pub(crate) const KNOBS: [Knob; 13] = {
    use Knob::*;
    [
        ReduceWorkgroup,
        ReduceRun,
        LastBlock,
        OrderFreeRun,
        LookBack,
        ScanWorkgroup,
        ScanRun,
        SelectWorkgroup,
        SelectRun,
        SegmentRun,
        SortKeys,
        BinCopies,
        CountingGroups,
    ]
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
            Self::SegmentRun => ("segment-run", &[8, 4], &[256, 128, 512]),
            Self::SortKeys => ("sort-keys", &[11, 10, 7], &[16384, 8192, 4096]),
            Self::BinCopies => ("bin-copies", &[8, 2, 1], &[1]),
            Self::CountingGroups => ("counting-groups", &[512, 256, 2048], &[16, 256]),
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
        version: usize,
    },
    /// The file of another release, whose kernels and knobs may differ.
    Foreign(String),
}

/// What the file of any release holds.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: usize,
    release: String,
}

/// Further knobs need a new version. A candidate that a file may hold is never taken away.
#[derive(Serialize, Deserialize)]
struct File {
    format: String,
    version: usize,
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
        Self(Content::Own { adapter, profile, picks, version: KNOBS_OF_VERSION.len() })
    }

    /// The text to store.
    pub fn to_json(&self) -> String {
        match &self.0 {
            Content::Own { adapter, profile, picks, version } => {
                let knobs = &KNOBS[..KNOBS_OF_VERSION[version - 1]];
                let file = File {
                    format: FORMAT.into(),
                    version: *version,
                    release: RELEASE.into(),
                    adapter: adapter.clone(),
                    profile: profile.name().into(),
                    values: knobs.iter().zip(picks).map(|(knob, &value)| (knob.name().into(), value)).collect(),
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
        let knobs = KNOBS_OF_VERSION.get(header.version.wrapping_sub(1)).filter(|_| header.release == RELEASE);
        let Some(&knobs) = knobs else { return Ok(Self(Content::Foreign(text.into()))) };
        let file: File = json::from_str(text).map_err(|_| damaged("its `adapter`, `profile` or `values` is amiss"))?;
        let profile: Profile = file.profile.parse().map_err(|_| damaged("its `profile` is unknown"))?;
        let mut picks = KNOBS.map(|knob| knob.candidates(profile)[0]);
        for (knob, pick) in KNOBS.into_iter().zip(&mut picks).take(knobs) {
            let candidates = knob.candidates(profile);
            let value = file.values.get(knob.name()).filter(|value| candidates.contains(value));
            *pick = *value.ok_or_else(|| damaged(format!("`{}` is not one of {candidates:?}", knob.name())))?;
        }
        Ok(Self(Content::Own { adapter: file.adapter, profile, picks, version: header.version }))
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
