//! Stable compaction.

pub(crate) mod kernels;

use crate::plan::core::{Dispatch, Planner, Source, Spec, Utility, View, power_of_two_floor, split};
use crate::wgsl::{Binding, LinkedSpec, NONE, Shader};
use crate::{Error, Result};
use kernels::Kept;

/// The leaves of a tile. Each takes a word of workgroup memory, for its marks or its count.
const MOST_LEAVES: u32 = 1024;
/// Those of an invocation that holds them all in registers. Zipped inputs share them.
const MOST_HELD_LEAVES: u32 = 4;
/// Those of an invocation that takes a turn of a loop for each kept element.
const MOST_WALKED_LEAVES: u32 = 32;

#[derive(Debug)]
pub(crate) struct Selector {
    pub linked: LinkedSpec,
    pub shader: Shader,
    /// Runs a predicate that rounds. A look-back may count a tile again by another copy of the code, which a compiler
    /// may round otherwise, and counts that disagree would corrupt the output.
    marker: Option<Shader>,
    /// The loop iterations of one of `shader`'s tiles.
    tile_steps: u64,
}

/// The scratch word that holds how many elements matched, whether or not they fitted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Matched {
    word: u32,
    /// A buffer of the plan's own that stands in for the scratch buffer.
    buffer: Option<View>,
}

impl Matched {
    pub fn in_scratch(word: u32) -> Self {
        Self { word, buffer: None }
    }

    /// The first word of `buffer`.
    pub fn heading(buffer: View) -> Self {
        Self { word: 0, buffer: Some(buffer) }
    }

    /// Writes how many fitted `capacity`.
    pub fn count(self, planner: &mut Planner, capacity: u64, view: View) -> Result<()> {
        planner.push(self.report(planner, capacity, view)?)
    }

    /// Writes 1 if any did not, else 0.
    pub fn overflow(self, planner: &mut Planner, capacity: u64, view: View) -> Result<()> {
        planner.push(self.report(planner, capacity, view)?.set("reports_overflow", 1u32))
    }

    fn report(self, planner: &Planner, capacity: u64, view: View) -> Result<Dispatch> {
        let (binding, start) = view.binding(&planner.limits);
        let report =
            planner.utility(Utility::Report, 1u32)?.bind(Binding::Output, binding).set("output_word", start / 4);
        let report = self.buffer.into_iter().fold(report, |report, own| report.whole(Binding::Scratch, own));
        Ok(report.set("scratch_word", self.word).set("capacity", capacity.min(NONE.into())))
    }
}

/// The scratch words of the matches before a window, of those through it, and of all.
#[derive(Clone, Copy)]
struct CountWords {
    before: u32,
    carry: u32,
    total: u32,
    /// Where the dispatch itself writes how many fitted.
    count: Option<View>,
}

impl Selector {
    /// `linked` holds an operator from `predicates::counting`.
    pub fn new(linked: LinkedSpec, kept: Kept) -> Result<Self> {
        let marker = linked.op.rounds.then(|| linked.marks()).transpose()?;
        let counter = match marker {
            Some(_) => {
                &Spec { source: linked.source, ..Spec::tallying_of(linked.inputs.clone()) }.link(&linked.platform)?
            }
            None => &linked,
        };
        let tuning = linked.platform.tuning();
        let mut geometry =
            counter.across(tuning.select_workgroup, counter.walk(tuning.select, counter.packet(), false));
        let own = if tuning.striped { MOST_HELD_LEAVES / linked.inputs.len() as u32 } else { MOST_WALKED_LEAVES };
        geometry.leaves = geometry.leaves.min(MOST_LEAVES / geometry.workgroup).min(own);
        let (shader, tile_steps) = (counter.select(kept, geometry, marker.as_ref())?, counter.tile_steps(geometry));
        Ok(Self { linked, shader, marker, tile_steps })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        self.marker.iter().chain([&self.shader]).collect()
    }

    /// Whether the last dispatch can write `count`. It must be sure to run, and may bind that buffer only once.
    fn writes_count(&self, planner: &Planner, sources: &[Source], output: View, count: View) -> bool {
        let read = sources.iter().flat_map(|source| &source.views).map(|view| view.buffer);
        let mut bound = read.chain(planner.resources.iter().map(|(_, range)| range.buffer)).chain([output.buffer]);
        self.shader.bindings.contains(&Binding::SecondOutput)
            && sources.iter().any(|source| !source.len.is_live() && source.len.capacity > 0)
            && output.len <= output.window(&planner.limits)
            && bound.all(|buffer| buffer != count.buffer)
    }

    /// Selects from each source in turn, as from one. `count` receives how many fitted `output`.
    pub fn plan(
        &self,
        planner: &mut Planner,
        sources: &[Source],
        output: View,
        count: Option<View>,
    ) -> Result<Matched> {
        if sources.iter().map(|source| source.len.capacity).sum::<u64>() >= NONE.into() {
            return Err(Error::Unsupported(
                "a select counts in 32 bits; split an input of 2³² - 1 elements or more".into(),
            ));
        }
        let geometry = self.shader.geometry;
        let tile = u64::from(geometry.tile());
        let mut largest = Planner::look_back_tiles(&self.linked, geometry, self.tile_steps) * tile;
        let mut marks = None;
        if let Some(marker) = &self.marker {
            let marked = u64::from(marker.geometry.tile());
            largest = largest.min(power_of_two_floor(planner.limits.workgroups.into()) * marked);
            let longest = sources.iter().map(|source| source.len.capacity).fold(1, u64::max).min(largest);
            marks = Some(planner.temporary(longest.next_multiple_of(marked) / 32)?);
        }
        let total = planner.scratch(3);
        let matched = Matched::in_scratch(total);
        // An empty input writes no total.
        if sources.iter().all(|source| source.len.is_live() || source.len.capacity == 0) {
            planner.clear(total, 1)?;
        }
        let own_count = count.filter(|&count| self.writes_count(planner, sources, output, count));
        let (mut before, mut seen) = (NONE, 0);
        for source in sources {
            let size = source.window(&planner.limits).min(largest);
            planner.scoped(|planner| {
                let slots = geometry.look_back().slots(size.div_ceil(tile));
                planner.clear_ahead(source.len.capacity.div_ceil(size), slots, 1)?;
                for (first, count) in split(source.len.capacity, size) {
                    let carry = if before == total + 1 { total + 2 } else { total + 1 };
                    seen += count;
                    let counts = CountWords { before, carry, total, count: own_count };
                    self.plan_window(
                        planner,
                        (&source.part(first, count), marks),
                        output,
                        output.len.min(seen),
                        counts,
                    )?;
                    before = carry;
                }
                Ok(())
            })?;
        }
        count.filter(|_| own_count.is_none()).map(|count| matched.count(planner, output.len, count)).transpose()?;
        Ok(matched)
    }

    /// One dispatch for each binding of the `reachable` places of `output` that this window could write.
    fn plan_window(
        &self,
        planner: &mut Planner,
        (window, marks): (&Source, Option<View>),
        output: View,
        reachable: u64,
        counts: CountWords,
    ) -> Result<()> {
        let mut select = Dispatch::new(&self.shader, 0u32).read(window, &planner.limits);
        if let Some((marker, marks)) = self.marker.as_ref().zip(marks) {
            let mark = Dispatch::new(marker, window.len.div_ceil(marker.geometry.tile()));
            planner.push(mark.read(window, &planner.limits).whole(Binding::Output, marks))?;
            select = select.whole(Binding::Table, marks);
        }
        if let Some(count) = counts.count {
            select = select.at_word(Binding::SecondOutput, "count_word", count, &planner.limits);
        }
        let tiles = window.len.div_ceil(self.shader.geometry.tile());
        for (lowest, places) in split(reachable.max(1), output.window(&planner.limits)) {
            let (binding, start) = output.part(lowest, places.min(reachable)).binding(&planner.limits);
            let dispatch = (select.clone().groups(tiles))
                .bind(Binding::Output, binding)
                .set("kept_start", start.wrapping_sub(lowest * output.stride))
                .set("kept_step", output.stride)
                .set("first_kept", lowest)
                .set("end_kept", if lowest + places >= reachable { NONE.into() } else { lowest + places })
                .set("capacity", reachable)
                .set("prefix.before", counts.before)
                .set("prefix.carry", counts.carry)
                .set("prefix.total", counts.total);
            planner.scoped(|planner| {
                let dispatch =
                    planner.with_protocol(dispatch, self.shader.geometry.look_back().slots(tiles.capacity), 1)?;
                planner.push(dispatch)
            })?;
        }
        Ok(())
    }
}
