//! The passes of the sort on hardware: one count for all, and then a dispatch each. See `shaders/kernels/sort.wgsl`.

use super::kernels::{DIGITS, Kernels};
use super::pass::Pass;
use crate::Result;
use crate::plan::core::{Planner, Utility, View, power_of_two_floor, split};
use crate::wgsl::{Binding, NONE};

const MOST_PASSES: u64 = 8;
/// The words of the buffer: a ticket counter for each pass, the first pass's starts and their end, each pass's totals, and
/// the tiles' reports in two passes.
const STARTS: u64 = MOST_PASSES;
const TOTALS: u64 = (STARTS + DIGITS + 1).next_multiple_of(32);
const REPORTS: u64 = TOTALS + MOST_PASSES * DIGITS;
/// The fewest tiles that one workgroup counts, so that merging its counts is worth while.
const COUNTED_TILES: u64 = 2;
/// The loop iterations of counting a tile again, beside its rows and the polls.
const RECOUNT_STEPS: u64 = 4;

/// What the passes' workgroups tell each other.
#[derive(Debug)]
pub(super) struct Sweep {
    words: View,
    tiles: u64,
}

impl Sweep {
    pub fn new(planner: &mut Planner, kernels: &Kernels, capacity: u64) -> Result<Self> {
        let tiles = capacity.div_ceil(kernels.scatter.geometry.tile().into());
        Ok(Self { words: planner.temporary(REPORTS + 2 * tiles * DIGITS)?, tiles })
    }

    /// Where the first pass put each digit's keys, and where they end.
    pub fn starts(&self) -> View {
        self.words.part(STARTS, DIGITS + 1)
    }

    fn reports(&self, pass: u32) -> u64 {
        REPORTS + u64::from(pass % 2) * self.tiles * DIGITS
    }

    fn count(&self, planner: &mut Planner, kernels: &Kernels, pass: &Pass) -> Result<()> {
        let cleared = TOTALS + u64::from(pass.digits.passes) * DIGITS;
        let clear = planner.over_words(Utility::Clear, cleared.into())?.set("scratch_word", 0u32);
        planner.push(clear.whole(Binding::Scratch, self.words))?;
        let share = self.tiles.div_ceil(planner.limits.workgroups.into()).max(COUNTED_TILES);
        let count = (pass.counting(&kernels.count, &planner.limits).whole(Binding::Scratch, self.words))
            .groups(pass.len.div_ceil(share * u64::from(kernels.count.geometry.tile())))
            .set("sweep.passes", pass.digits.passes)
            .set("sweep.digit_bits", pass.digits.width())
            .set("sweep.end_bit", pass.digits.bits.end)
            .set("sweep.share", share)
            .set("sweep.totals", TOTALS)
            .set("sweep.reports", self.reports(0));
        planner.push(count)
    }

    pub fn plan(&self, planner: &mut Planner, kernels: &Kernels, pass: &Pass) -> Result<()> {
        if pass.number == 0 {
            self.count(planner, kernels, pass)?;
        }
        let (geometry, next) = (kernels.scatter.geometry, pass.number + 1);
        let scatter = (pass.scattering(&kernels.scatter, &planner.limits).whole(Binding::Scratch, self.words))
            .set("protocol.counter", pass.number)
            .set("sweep.totals", TOTALS + u64::from(pass.number) * DIGITS)
            .set("sweep.reports", self.reports(pass.number))
            .set("sweep.next_reports", if next < pass.digits.passes { self.reports(next) } else { NONE.into() })
            .set("sweep.starts", if pass.number == 0 { STARTS } else { NONE.into() });
        // One workgroup must be able to count all the tiles of its dispatch again. The tickets go on from one to the next.
        let polls = u64::from(planner.platform.tuning().patience + 2) * DIGITS / u64::from(geometry.workgroup);
        let steps = polls + u64::from(geometry.leaves) + RECOUNT_STEPS;
        let most = power_of_two_floor(planner.platform.loop_budget() / steps).min(planner.limits.workgroups.into());
        split(pass.len.capacity, most * u64::from(geometry.tile())).try_for_each(|(first, count)| {
            planner.push(scatter.clone().groups(pass.len.window(first, count).div_ceil(geometry.tile())))
        })
    }
}
