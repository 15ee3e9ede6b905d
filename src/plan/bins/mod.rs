//! A result for each bin, by one of two methods that give the same bits: integer atomics where the operator allows, and
//! otherwise a stable sort by bin and then the segments.

mod cells;
pub(crate) mod input;
pub(crate) mod kernels;
mod sorted;
pub(crate) mod thresholds;

use crate::config::platform::{Limits, Platform};
use crate::op::{Role, RustType, Wgsl};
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
/// Up to so many elements an invocation, one workgroup does all.
const LONE_RUN: u64 = 16;

#[derive(Debug)]
struct Merging {
    /// Each with the words of workgroup memory that it has for bins, the fewest first.
    local: Vec<(Shader, u64)>,
    global: Shader,
    /// For an input of one workgroup.
    lone: Shader,
}

#[derive(Debug)]
enum Method {
    Atomics(Merging),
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
            let wgsl =
                if let Some(key) = &spec.key { wgsl.with_key(key.clone(), input, RustType::of::<u32>()) } else { wgsl };
            Spec { wgsl, output, role: Role::Operator { input: None, output: None }, ..spec.clone() }.link(platform)
        };
        let linked = link(wgsl.clone(), spec.output)?;
        let method = if merges {
            let sizes = linked.local_bin_words();
            let local = sizes.iter().map(|&words| Ok((linked.merge_bins(keying, words)?, words.into())));
            let (global, lone) = (linked.merge_bins(keying, 0)?, linked.lone_bins(keying, sizes[0])?);
            Method::Atomics(Merging { local: local.collect::<Result<_>>()?, global, lone })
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
            Method::Atomics(Merging { local, global, lone }) => {
                local.iter().map(|(shader, _)| shader).chain([global, lone]).collect()
            }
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
        if left_out.is_none() && self.plan_alone(planner, keyed, output)? {
            return Ok(());
        }
        let held = if self.cells.is_some() { output.len.min(self.most_held(&planner.limits)) } else { 0 };
        let cells = planner.temporary(self.cell_words(held))?;
        match &self.method {
            Method::Sort(method) => method.plan(planner, keyed, output, left_out.map(|_| (cells, false)))?,
            // Bins that no one binding holds take a further read.
            Method::Atomics(_) => {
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

    /// Returns false, with nothing planned, unless one workgroup can do all.
    fn plan_alone(&self, planner: &mut Planner, keyed: &BinInput, output: View) -> Result<bool> {
        let Method::Atomics(Merging { local, lone, .. }) = &self.method else { return Ok(false) };
        let (limits, run) = (planner.limits, LONE_RUN.min(longest_run(&self.linked, self.keying)));
        // An invocation finishes some bins too.
        let steps = output.len.div_ceil(lone.geometry.workgroup.into()) * u64::from(self.linked.op.finish_steps);
        let suits = keyed.source.len.capacity <= run * u64::from(lone.geometry.workgroup)
            && self.local_words(output.len) <= local[0].1
            && steps <= planner.platform.loop_budget() / 2
            && output.fits_binding(&limits);
        let dispatches = if suits { keyed.dispatches(lone, run, &limits) } else { Vec::new() };
        let Ok([(dispatch, _)]) = <[_; 1]>::try_from(dispatches) else { return Ok(false) };
        let dispatch = dispatch.groups(1u32.into()).set("first_bin", 0u32).set("held", output.len).set("copies", 1u32);
        planner.push(dispatch.write(output, &limits)).map(|()| true)
    }

    /// The workgroup memory of one copy of so many bins.
    fn local_words(&self, bins: u64) -> u64 {
        bins * u64::from(self.linked.op.acc_words | 1)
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
        method.plan(planner, keyed, chunk, Some((cells, true)))?;
        self.cells.iter().try_for_each(|own| own.append(planner, chunk, cells))
    }

    /// Merges the input into the `held` bins from `first_bin` on.
    fn merge(&self, planner: &mut Planner, keyed: &BinInput, cells: View, (first_bin, held): (u64, u64)) -> Result<()> {
        let Method::Atomics(Merging { local, global, .. }) = &self.method else { return Ok(()) };
        let (tuning, len) = (self.linked.platform.tuning(), keyed.source.len.capacity);
        let (words, workgroup) = (self.local_words(held), u64::from(global.geometry.workgroup));
        // More workgroup memory means fewer workgroups at a time, so it takes the least that will do.
        let local = local.iter().find(|&&(_, room)| words <= room);
        let (shader, fitting) = local.map_or((global, 0), |(shader, room)| (shader, room / words));
        let copies = power_of_two_floor(fitting.min(tuning.bin_copies.into()));
        // Readying and emptying workgroup memory should cost less than the elements do.
        let least =
            SHORTEST_RUN.max(if fitting > 0 { (4 * words * copies / workgroup).next_power_of_two() } else { 0 });
        let run = power_of_two_floor(len / workgroup / u64::from(tuning.enough_groups))
            .max(least)
            .min(tuning.counting_run.into());
        for (dispatch, _) in keyed.dispatches(shader, run.min(longest_run(&self.linked, self.keying)), &planner.limits)
        {
            let dispatch = dispatch.set("first_bin", first_bin).set("held", held).set("copies", copies);
            planner.push(dispatch.whole(Binding::Output, cells))?;
        }
        Ok(())
    }
}
