//! A result for each bin, by one of two methods that give the same bits: integer atomics where the operator allows, and
//! otherwise a stable sort by bin and then the segments.

mod cells;
pub(crate) mod input;
pub(crate) mod kernels;
mod sorted;
pub(crate) mod thresholds;

use crate::config::platform::{Limits, Platform};
use crate::op::{Role, Wgsl};
use crate::plan::core::{Dispatch, Planner, Spec, View, power_of_two_floor, split};
use crate::types::Layout;
use crate::wgsl::{Binding, LinkedSpec, Shader};
use crate::{Error, Result};
use cells::Cells;
use input::{BinInput, SHORTEST_RUN, longest_run};
use kernels::Keying;
use sorted::SortedBins;

/// Before the accumulators: the 64-bit count of what was left out, padded as in `shaders/kernels/bins.wgsl`.
const HEAD_WORDS: u64 = 4;
/// So many keep a negative `i32` out of range.
const MOST_BINS: u64 = 1 << 31;
#[derive(Debug)]
enum Method {
    Atomics { few: Shader, many: Shader },
    Sort(Box<SortedBins>),
}

#[derive(Debug)]
pub(crate) struct Binner {
    pub linked: LinkedSpec,
    pub keying: Keying,
    method: Method,
    cells: Option<Cells>,
    copy: Shader,
}

impl Binner {
    pub fn new(spec: &Spec, platform: &Platform, keying: Keying, streams: bool) -> Result<Self> {
        let op = spec.link(platform)?.op;
        // An element's index is its place within its bin, which only a sort finds.
        let regroups = op.exact && !op.reads_index;
        let merges = regroups && op.commutative && op.atomics.len() == op.acc_words as usize;
        if streams && !regroups {
            return Err(Error::Refused(format!(
                "`{}` depends on the grouping or the places of a bin's elements, so bins cannot take them in portions; \
                 use an exact operator such as `Exact(Sum)`, or pass the whole input at once",
                op.name
            )));
        }
        let has_cells = merges || streams;
        let wgsl = if has_cells && op.reads_count { spec.wgsl.clone().counted(op.in_words) } else { spec.wgsl.clone() };
        let link = |wgsl: Wgsl, output: Layout| {
            let input = if let Role::Operator { input, .. } = &spec.role { input.clone() } else { None };
            let wgsl = if let Some(key) = &spec.key { wgsl.with_key(key.clone(), input) } else { wgsl };
            Spec { wgsl, output, role: Role::Operator { input: None, output: None }, ..spec.clone() }.link(platform)
        };
        let linked = link(wgsl.clone(), spec.output)?;
        let method = if merges {
            Method::Atomics { few: linked.merge_bins(keying, true)?, many: linked.merge_bins(keying, false)? }
        } else {
            let reduced = if streams { link(wgsl.unfinished(), Layout::WORD)? } else { linked.clone() };
            Method::Sort(Box::new(SortedBins::new(&linked, &reduced, keying)?))
        };
        Ok(Self {
            method,
            cells: has_cells.then(|| Cells::new(&linked, merges)).transpose()?,
            copy: platform.mover("gather")?,
            keying,
            linked,
        })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        let method = match &self.method {
            Method::Atomics { few, many } => vec![few, many],
            Method::Sort(method) => method.shaders(),
        };
        let cells = self.cells.iter().flat_map(Cells::shaders);
        method.into_iter().chain(cells).chain([&self.copy]).collect()
    }

    /// The bins of all channels.
    pub fn all_bins(&self, bins: u32) -> Result<u64> {
        let all = u64::from(bins) * u64::from(self.keying.channels());
        if (1..=MOST_BINS).contains(&all) {
            return Ok(all);
        }
        Err(Error::Invalid(format!("there cannot be {all} bins; give 1 to 2³¹")))
    }

    pub fn plan(&self, planner: &mut Planner, keyed: &BinInput, output: View, left_out: Option<View>) -> Result<()> {
        let held = if self.cells.is_some() { output.len.min(self.most_held(&planner.limits)) } else { 0 };
        let cells = planner.temporary(self.cell_words(held))?;
        match &self.method {
            Method::Sort(method) => method.plan(planner, keyed, output, (cells, false))?,
            // Bins that no one binding holds take a further read.
            Method::Atomics { .. } => {
                for (first, count) in split(output.len, held) {
                    self.reset(planner, cells, count)?;
                    self.merge(planner, keyed, cells, (first, count))?;
                    self.finish(planner, cells, first, output.part(first, count))?;
                }
            }
        }
        let Some(view) = left_out else { return Ok(()) };
        let (binding, start) = view.binding(&planner.limits);
        let copy = Dispatch::new(&self.copy, 0u32).shared_out(planner, 1u32.into(), 1).whole(Binding::Words(0), cells);
        let zeros = ["input.start_a", "input.step_a", "first_bound", "first_place", "divisor", "to_step"];
        let copy = zeros.into_iter().fold(copy, |copy, field| copy.set(field, 0u32));
        planner.push(copy.set("units", 1u32).set("bound", 1u32).bind(Binding::Output, binding).set("to", start))
    }

    /// The most bins that one buffer of accumulators holds.
    pub fn most_held(&self, limits: &Limits) -> u64 {
        (limits.binding_bytes / 4 - HEAD_WORDS) / u64::from(self.linked.op.acc_words)
    }

    /// The words of a buffer that holds `bins`.
    pub fn cell_words(&self, bins: u64) -> u64 {
        HEAD_WORDS + bins * u64::from(self.linked.op.acc_words)
    }

    pub fn reset(&self, planner: &mut Planner, buffer: View, bins: u64) -> Result<()> {
        self.cells.iter().try_for_each(|cells| cells.reset(planner, buffer, bins))
    }

    pub fn finish(&self, planner: &mut Planner, buffer: View, first_bin: u64, output: View) -> Result<()> {
        self.cells.iter().try_for_each(|cells| cells.finish(planner, buffer, first_bin, output))
    }

    /// Adds one chunk of a stream to all its bins.
    pub fn add(&self, planner: &mut Planner, keyed: &BinInput, cells: View) -> Result<()> {
        let bins = self.all_bins(keyed.bins)?;
        let Method::Sort(method) = &self.method else { return self.merge(planner, keyed, cells, (0, bins)) };
        let chunk = planner.temporary_of(Layout { size: 4 * self.linked.op.acc_words, ..Layout::WORD }, bins)?;
        method.plan(planner, keyed, chunk, (cells, true))?;
        self.cells.iter().try_for_each(|own| own.append(planner, chunk, cells))
    }

    /// Merges the input into the `held` bins from `first_bin` on.
    fn merge(&self, planner: &mut Planner, keyed: &BinInput, cells: View, (first_bin, held): (u64, u64)) -> Result<()> {
        let Method::Atomics { few, many } = &self.method else { return Ok(()) };
        let (tuning, len) = (self.linked.platform.tuning(), keyed.source.len.capacity);
        let (words, workgroup) = (held * u64::from(self.linked.op.acc_words | 1), u64::from(few.geometry.workgroup));
        let fitting = u64::from(self.linked.local_bin_words()) / words;
        let copies = power_of_two_floor(fitting.min(tuning.bin_copies.into()));
        // Readying and emptying workgroup memory should cost less than the elements do.
        let least =
            SHORTEST_RUN.max(if fitting > 0 { (4 * words * copies / workgroup).next_power_of_two() } else { 0 });
        let run = power_of_two_floor(len / workgroup / u64::from(tuning.enough_groups))
            .max(least)
            .min(tuning.counting_run.into());
        let shader = if fitting > 0 { few } else { many };
        for (dispatch, _) in keyed.dispatches(shader, run.min(longest_run(&self.linked, self.keying)), &planner.limits)
        {
            let dispatch = dispatch.set("first_bin", first_bin).set("held", held).set("copies", copies);
            planner.push(dispatch.whole(Binding::Output, cells))?;
        }
        Ok(())
    }
}
