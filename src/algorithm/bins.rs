//! A result for each bin, by one of two roads that give the same bits: integer atomics where the operator allows, and
//! otherwise a stable sort by bin and then the segments.

use super::groups::once_sorted;
use super::key_order::KeyOrder;
use super::lines::{LineTask, Lines};
use super::moves::Origins;
use super::segments::Offsets;
use super::sort::{Payload, Sorter, WordSort, holds_words};
use super::thresholds::Thresholds;
use super::{Dispatch, Planner, Source, Spec, View, power_of_two_floor, split};
use crate::element::Layout;
use crate::op::Role;
use crate::shader::kernels::LineShape;
use crate::shader::keyed::{DIGIT_BITS, Keying};
use crate::shader::{Binding, Limits, Parts, Shader, Target};
use crate::{Edges, Error, Result};

/// Before the accumulators: the 64-bit count of what was left out, padded as in `shaders/kernels/bins.wgsl`.
const HEAD_WORDS: u64 = 4;
/// So many keep a negative `i32` out of range.
const MOST_BINS: u64 = 1 << 31;
/// The loop iterations of a search through the most edges.
const SEARCH_STEPS: u32 = 26;
/// The loop iterations in which an invocation readies and empties its share of workgroup memory.
const LOCAL_STEPS: u64 = 1024;
/// The fewest elements of an invocation.
const SHORTEST_RUN: u64 = 16;

/// The elements, and what gives them their bins.
#[derive(Debug)]
pub(crate) struct Keyed<'a> {
    pub source: Source,
    /// The keys or the weights.
    pub side: Option<View>,
    /// Of one channel.
    pub bins: u32,
    pub edges: Option<&'a Edges>,
}

#[derive(Debug)]
enum Road {
    Atomics { few: Shader, many: Shader },
    Sort(Box<SortRoad>),
}

#[derive(Debug)]
struct SortRoad {
    write_bins: Shader,
    sorter: Sorter,
    bin_offsets: Shader,
    count_dropped: Shader,
    segments: Lines,
}

/// The shaders over accumulators that lie in a buffer.
#[derive(Debug)]
struct Cells {
    reset: Shader,
    append: Option<Shader>,
    finish: Shader,
}

#[derive(Debug)]
pub(crate) struct Binner {
    pub parts: Parts,
    pub keying: Keying,
    road: Road,
    cells: Option<Cells>,
    copy: Shader,
}

impl Binner {
    pub fn new(spec: &Spec, target: &Target, keying: Keying, streams: bool) -> Result<Self> {
        let op = spec.link(target)?.op;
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
        let link = |wgsl: crate::op::Wgsl| {
            let input = if let Role::Operator { input, .. } = spec.role { input } else { None };
            let wgsl = if let Some(key) = &spec.key { wgsl.with_key(key.clone(), input) } else { wgsl };
            Spec { wgsl, role: Role::Operator { input: None, output: None }, ..spec.clone() }.link(target)
        };
        let parts = link(wgsl.clone())?;
        let road = if merges {
            Road::Atomics { few: parts.merge_bins(keying, true)?, many: parts.merge_bins(keying, false)? }
        } else {
            let mut sorted = once_sorted(&if streams { link(wgsl.unfinished())? } else { parts.clone() })?;
            sorted.inputs = keying.side().filter(|_| keying.is_weighted()).map_or(sorted.inputs, |weight| vec![weight]);
            Road::Sort(Box::new(SortRoad {
                write_bins: parts.write_bins(keying)?,
                sorter: Sorter::new(parts.clone())?,
                bin_offsets: target.mover("bin_offsets")?,
                count_dropped: target.mover("count_dropped")?,
                segments: Lines::new(sorted, LineShape::Offsets, LineTask::Reduce)?,
            }))
        };
        let over_bins = |kernel: &str| parts.over_bins(kernel, merges);
        let cells = has_cells.then(|| {
            let append = (!merges).then(|| over_bins("append_bins")).transpose()?;
            Ok(Cells { reset: over_bins("reset_bins")?, append, finish: over_bins("finish_bins")? })
        });
        Ok(Self { road, cells: cells.transpose()?, copy: target.mover("gather")?, keying, parts })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        let road = match &self.road {
            Road::Atomics { few, many } => vec![few, many],
            Road::Sort(road) => {
                let own = vec![&road.write_bins, &road.bin_offsets, &road.count_dropped];
                [own, road.sorter.shaders(), road.segments.shaders()].concat()
            }
        };
        let cells = self.cells.iter().flat_map(|cells| [&cells.reset, &cells.finish].into_iter().chain(&cells.append));
        road.into_iter().chain(cells).chain([&self.copy]).collect()
    }

    /// The bins of all channels.
    pub fn all_bins(&self, bins: u32) -> Result<u64> {
        let all = u64::from(bins) * u64::from(self.keying.channels());
        if (1..=MOST_BINS).contains(&all) {
            return Ok(all);
        }
        Err(Error::Invalid(format!("there cannot be {all} bins; give 1 to 2³¹")))
    }

    /// The most bins that one buffer of accumulators holds.
    pub fn most_held(&self, limits: &Limits) -> u64 {
        (limits.binding_bytes / 4 - HEAD_WORDS) / u64::from(self.parts.op.acc_words)
    }

    /// The words of a buffer that holds `bins`.
    pub fn cell_words(&self, bins: u64) -> u64 {
        HEAD_WORDS + bins * u64::from(self.parts.op.acc_words)
    }

    pub fn plan(&self, planner: &mut Planner, keyed: &Keyed, output: View, left_out: Option<View>) -> Result<()> {
        let held = if self.cells.is_some() { output.len.min(self.most_held(&planner.limits)) } else { 0 };
        let (cells, thresholds) = (planner.temporary(self.cell_words(held))?, self.thresholds(planner, keyed));
        match &self.road {
            Road::Sort(road) => self.plan_sorted(planner, road, (keyed, &thresholds), output, (cells, false))?,
            // Bins that no one binding holds take a further read.
            Road::Atomics { .. } => {
                for (first, count) in split(output.len, held) {
                    self.reset(planner, cells, count)?;
                    self.merge(planner, (keyed, &thresholds), cells, (first, count))?;
                    self.finish(planner, cells, first, output.part(first, count))?;
                }
            }
        }
        let Some(view) = left_out else { return Ok(()) };
        let (binding, start) = view.binding(&planner.limits);
        let copy = Dispatch::new(&self.copy, 0u32).shared_out(planner, 1u32.into(), 1).whole(Binding::Words(0), cells);
        planner.push(copy.set("units", 1u32).set("bound", 1u32).bind(Binding::Output, binding).set("to", start))
    }

    /// Adds one chunk of a stream to all its bins.
    pub fn add(&self, planner: &mut Planner, keyed: &Keyed, cells: View) -> Result<()> {
        let (bins, thresholds) = (self.all_bins(keyed.bins)?, self.thresholds(planner, keyed));
        let Road::Sort(road) = &self.road else { return self.merge(planner, (keyed, &thresholds), cells, (0, bins)) };
        let chunk = planner.temporary_of(Layout { size: 4 * self.parts.op.acc_words, ..Layout::WORD }, bins)?;
        self.plan_sorted(planner, road, (keyed, &thresholds), chunk, (cells, true))?;
        let append = self.cells.iter().flat_map(|cells| &cells.append);
        for dispatch in append.flat_map(|append| over_bins(append, bins, u64::MAX, planner.limits)).collect::<Vec<_>>()
        {
            planner.push(dispatch.0.whole(Binding::Table, chunk).whole(Binding::Output, cells))?;
        }
        Ok(())
    }

    pub fn reset(&self, planner: &mut Planner, cells: View, bins: u64) -> Result<()> {
        let Some(Cells { reset, .. }) = &self.cells else { return Ok(()) };
        over_bins(reset, bins, u64::MAX, planner.limits)
            .try_for_each(|(dispatch, _)| planner.push(dispatch.whole(Binding::Output, cells)))
    }

    pub fn finish(&self, planner: &mut Planner, cells: View, first_bin: u64, output: View) -> Result<()> {
        let (Some(Cells { finish, .. }), limits) = (&self.cells, planner.limits) else { return Ok(()) };
        over_bins(finish, output.len, output.window(&limits), limits).try_for_each(|(dispatch, (first, count))| {
            let dispatch = dispatch.whole(Binding::Table, cells).set("first_bin", first_bin);
            planner.push(dispatch.write(output.part(first, count), &limits))
        })
    }

    fn thresholds(&self, planner: &mut Planner, keyed: &Keyed) -> Option<Thresholds> {
        keyed.edges.map(|edges| Thresholds::new(planner, edges, self.parts.inputs[0].scalar))
    }

    /// The most elements that one invocation may take.
    fn longest_run(&self) -> u64 {
        let op = &self.parts.op;
        // An element is lifted, combined, packed and merged.
        let search = if matches!(self.keying, Keying::Edges { .. }) { SEARCH_STEPS } else { 0 };
        let each = 4 * u64::from(op.steps) + u64::from(op.key_steps) + u64::from(search + self.parts.merge_steps());
        let steps = 1 + u64::from(self.keying.channels()) * each;
        let local = LOCAL_STEPS + u64::from(op.steps) * 64;
        power_of_two_floor(self.parts.target.loop_budget().saturating_sub(local) / steps)
    }

    /// A dispatch of `shader` for each window of the input, with `run` elements to an invocation.
    fn over_input(
        &self,
        shader: &Shader,
        (keyed, thresholds): Described,
        run: u64,
        limits: &Limits,
    ) -> Vec<(Dispatch, (u64, u64))> {
        let share = run * u64::from(shader.geometry.workgroup);
        let most = power_of_two_floor(limits.workgroups.into()) * share;
        let window =
            keyed.side.iter().map(|side| side.window(limits)).fold(keyed.source.window(limits).min(most), u64::min);
        let dispatch = |(first, count): (u64, u64)| {
            let part = keyed.source.part(first, count);
            let mut dispatch = Dispatch::new(shader, part.len.div_ceil(share)).read(&part, limits);
            if let Some(side) = keyed.side.map(|side| side.part(first, count)) {
                let (binding, start) = side.binding(limits);
                let has_vectors = part.views.iter().chain([&side]).all(|view| view.has_vectors());
                dispatch = dispatch
                    .bind(Binding::Words(Binding::SIDE), binding)
                    .bind(Binding::Vectors(Binding::SIDE), binding);
                dispatch = dispatch
                    .set("side_start", start)
                    .set("side_step", side.stride)
                    .set("input.has_vectors", has_vectors);
            }
            let dispatch = dispatch.set("share", share).set("bins", keyed.bins);
            (thresholds.iter().fold(dispatch, |dispatch, thresholds| thresholds.describe(dispatch)), (first, count))
        };
        split(keyed.source.len.capacity, window).map(dispatch).collect()
    }

    /// Merges the input into the `held` bins from `first_bin` on.
    fn merge(
        &self,
        planner: &mut Planner,
        described: Described,
        cells: View,
        (first_bin, held): (u64, u64),
    ) -> Result<()> {
        let Road::Atomics { few, many } = &self.road else { return Ok(()) };
        let (tuning, len) = (self.parts.target.tuning(), described.0.source.len.capacity);
        let (words, workgroup) = (held * u64::from(self.parts.op.acc_words | 1), u64::from(few.geometry.workgroup));
        let fitting = u64::from(self.parts.local_bin_words()) / words;
        let copies = power_of_two_floor(fitting.min(tuning.bin_copies.into()));
        // Readying and emptying workgroup memory should cost less than the elements do.
        let least =
            SHORTEST_RUN.max(if fitting > 0 { (4 * words * copies / workgroup).next_power_of_two() } else { 0 });
        let run = power_of_two_floor(len / workgroup / u64::from(tuning.enough_groups))
            .max(least)
            .min(tuning.counting_run.into());
        let shader = if fitting > 0 { few } else { many };
        for (dispatch, _) in self.over_input(shader, described, run.min(self.longest_run()), &planner.limits) {
            let dispatch = dispatch.set("first_bin", first_bin).set("held", held).set("copies", copies);
            planner.push(dispatch.whole(Binding::Output, cells))?;
        }
        Ok(())
    }

    /// `dropped` is the buffer that counts what is left out, and whether that goes on from an earlier plan.
    fn plan_sorted(
        &self,
        planner: &mut Planner,
        road: &SortRoad,
        described: Described,
        output: View,
        dropped: (View, bool),
    ) -> Result<()> {
        let (keyed, sorter, limits, bins) = (described.0, &road.sorter, planner.limits, output.len);
        let channels = u64::from(self.keying.channels());
        Sorter::check_len(keyed.source.len.capacity * channels, &limits)?;
        let len =
            if channels > 1 { planner.settled_product(keyed.source.len, channels.into()) } else { keyed.source.len };
        let space = &mut sorter.workspace(planner, len)?;
        let keys = match keyed.side.filter(|&side| !self.keying.is_weighted() && holds_words(side, &limits)) {
            Some(keys) => keys,
            None => {
                let (keys, run) = (space.plane(planner)?, SHORTEST_RUN.min(self.longest_run()));
                for (dispatch, (first, count)) in self.over_input(&road.write_bins, described, run, &limits) {
                    planner.push(dispatch.write(keys.part(first * channels, count * channels), &limits))?;
                }
                keys
            }
        };
        let values = match keyed.side.filter(|_| self.keying.is_weighted()) {
            Some(weights) => vec![weights],
            None => sorter.mover.buffered(planner, &keyed.source)?,
        };
        let sorted =
            values.iter().map(|view| planner.temporary_of(view.layout, len.capacity)).collect::<Result<Vec<_>>>()?;
        let (payload, sorted_payload) = match values[..] {
            [only] if channels == 1 && holds_words(only, &limits) => (Payload::Words(only), sorted[0]),
            _ => (Payload::Positions, space.plane(planner)?),
        };
        // Only the bits in use are sorted. After a single pass its table holds the offsets.
        let bits = 0..bins.next_power_of_two().ilog2();
        let sorted_keys = (bits.end > DIGIT_BITS).then(|| space.plane(planner)).transpose()?;
        let (order, greatest) = (KeyOrder::PLAIN, bins as u32 - 1);
        let sort = WordSort { keys, order, bits, greatest, payload, sorted_keys, sorted_payload: Some(sorted_payload) };
        let kept = sorter.sort_word(planner, space, sort)?;

        let count = Dispatch::new(&road.count_dropped, 1u32).at_word(Binding::Table, "positions", kept, &limits);
        planner.push(count.set("count", len).set("continues", dropped.1).whole(Binding::Output, dropped.0))?;
        let offsets = match sorted_keys {
            None => space.digit_offsets(bins),
            Some(keys) => {
                let offsets = planner.temporary(bins + 1)?;
                let search = Dispatch::new(&road.bin_offsets, 0u32).shared_out(planner, offsets.len.into(), 1);
                planner.push(
                    search.set("bound", space.len).whole(Binding::Words(0), keys).whole(Binding::Output, offsets),
                )?;
                offsets
            }
        };
        if matches!(payload, Payload::Positions) {
            // Positions past the kept ones are stale, and move elements that no segment holds.
            let origins = Origins {
                divisor: (if channels > 1 { channels } else { 0 }).into(),
                ..Origins::at(Some(sorted_payload), space.len)
            };
            values.iter().zip(&sorted).try_for_each(|(&from, &to)| sorter.mover.gather(planner, from, origins, to))?;
        }
        let offsets = Offsets { view: offsets, stored: offsets.len.into(), segments: bins.into() };
        road.segments.plan_segments(planner, &Source::of(sorted, space.len), offsets, output)
    }
}

type Described<'a> = (&'a Keyed<'a>, &'a Option<Thresholds>);

/// Dispatches of an invocation a bin, each with its bins, of which it has at most `most`.
fn over_bins(shader: &Shader, bins: u64, most: u64, limits: Limits) -> impl Iterator<Item = (Dispatch, (u64, u64))> {
    let workgroup = u64::from(shader.geometry.workgroup);
    split(bins, most.min(workgroup * u64::from(limits.workgroups))).map(move |(first, count)| {
        (Dispatch::new(shader, count.div_ceil(workgroup)).set("first_cell", first).set("count", count), (first, count))
    })
}
