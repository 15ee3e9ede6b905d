//! The k best elements of each line, in order.

use crate::config::platform::Limits;
use crate::plan::core::{Count, Dispatch, KeyOrder, Planner, Source, Spec, View};
use crate::plan::lines::batch::Strides;
use crate::plan::lines::line_array::{LineArray, LineGroup};
use crate::plan::order_statistics::keys::widened;
use crate::plan::order_statistics::short::{Best, Second, ShortLines};
use crate::plan::order_statistics::{RadixSelect, Searching, check_results};
use crate::plan::sort::moves::Origins;
use crate::plan::sort::radix::{RadixSort, Workspace};
use crate::types::Layout;
use crate::wgsl::{Binding, LinkedSpec, Shader};
use crate::{Extreme, Result};

#[derive(Debug)]
pub(crate) struct TopFinder {
    pub radix: RadixSelect,
    /// Of the widened elements.
    pub wide: Layout,
    tally: Shader,
    collect: Shader,
    /// For as many candidates as a tile holds. More go through the radix sort.
    few: ShortLines,
    take_sorted: Shader,
    sorter: RadixSort,
}

/// Values and their positions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ranking {
    pub values: View,
    pub positions: View,
}

impl From<Ranking> for Best {
    fn from(Ranking { values, positions }: Ranking) -> Self {
        Self { values: Some(values), positions: Some(positions) }
    }
}

impl TopFinder {
    pub fn new(linked: LinkedSpec, extreme: Extreme) -> Result<Self> {
        let (descending, nan_first) = (extreme != Extreme::Least, extreme == Extreme::Greatest);
        let scalar = widened(linked.inputs[0].scalar).scalar;
        let wide = Layout { size: scalar.size() as u32, scalar };
        let candidates = Spec::tallying_of(vec![wide]).link(&linked.platform)?;
        Ok(Self {
            wide,
            tally: linked.statistic(true).finish("top::tally_spans")?,
            collect: linked.statistic(true).with("COLLECTS", true).finish("top::collect")?,
            few: ShortLines::taking_best(&candidates, true)?,
            take_sorted: candidates.statistic(true).finish("top::take_sorted")?,
            sorter: RadixSort::new(candidates, Layout::WORD)?,
            radix: RadixSelect::new(linked, true, KeyOrder { scalar, descending, nan_first })?,
        })
    }

    /// All that a k of up to a tile needs, unless the input or the positions must be copied.
    pub fn shaders_for_few(&self) -> Vec<&Shader> {
        [vec![&self.tally, &self.collect, &self.few.shader], self.radix.selecting_shaders()].concat()
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        let own = vec![&self.tally, &self.collect, &self.few.shader, &self.take_sorted];
        [own, self.radix.shaders(), self.sorter.shaders(), self.sorter.mover.of_words()].concat()
    }

    pub fn plan(&self, planner: &mut Planner, array: &LineArray, k: u64, wanted: Ranking) -> Result<()> {
        if wanted.values.len == 0 {
            return Ok(());
        }
        [wanted.values, wanted.positions].into_iter().try_for_each(|view| check_results(planner, view))?;
        if wanted.positions.buffer != wanted.values.buffer {
            return self.plan_apart(planner, array, k, wanted);
        }
        // One buffer cannot be both outputs of a dispatch. The positions are then copied out and back, which
        // keeps those that a short length on the GPU leaves unwritten.
        let (mover, all) = (&self.sorter.mover, Origins::at(None, wanted.positions.len.into()));
        let positions = planner.temporary(wanted.positions.len)?;
        mover.gather(planner, wanted.positions, all, positions)?;
        self.plan_apart(planner, array, k, Ranking { positions, ..wanted })?;
        mover.gather(planner, positions, all, wanted.positions)
    }

    fn plan_apart(&self, planner: &mut Planner, array: &LineArray, k: u64, best: Ranking) -> Result<()> {
        let limits = planner.limits;
        let results = |dispatch: Dispatch, group| {
            dispatch.set("k", k).second(Second::Positions, &limits).write_best(best.into(), array, group, k, &limits)
        };
        if let Some(groups) = self.radix.short_groups(planner, array) {
            let sorted = |group| results(self.radix.short.over(group, self.radix.order, &limits), group);
            return groups.iter().try_for_each(|group| planner.push(sorted(group)));
        }
        let (search, groups) = self.radix.line_groups(planner, array, 1, k * u64::from(self.wide.words()))?;
        let most = groups[0].lines.capacity * k;
        let candidates =
            Ranking { values: planner.temporary_of(self.wide, most)?, positions: planner.temporary(most)? };
        let mut space = (k > self.few.longest()).then(|| self.sorter.workspace(planner, most.into())).transpose()?;
        for group in &groups {
            planner.scoped(|planner| {
                let (search, taken) = (self.radix.reserve(planner, search, group), group.length.window(0, k));
                // The radix sort knows no positions, and keeps equal candidates in the order that they come in.
                let (pitch, keeps_order) = (if space.is_some() { taken } else { k.into() }, space.is_some());
                let aim =
                    &|dispatch: Dispatch| dispatch.set("k", k).set("candidates", pitch).set("keeps_order", keeps_order);
                self.collect(planner, Searching { search, group, aim }, candidates)?;
                let last = match &mut space {
                    Some(space) => self.sort(planner, group, space, taken, candidates.values)?,
                    None => self.sort_few(group, taken, candidates.values, &limits),
                };
                let last = last.set("candidates", pitch).whole(Binding::Words(Binding::SIDE), candidates.positions);
                planner.push(results(last, group))
            })?;
        }
        Ok(())
    }

    /// Leaves each line's k best in `candidates`.
    fn collect(&self, planner: &mut Planner, searching: Searching, candidates: Ranking) -> Result<()> {
        self.radix.select(planner, searching)?;
        let rounds = searching.search.digits.rounds();
        if searching.search.picks_first() {
            self.radix.over_spans(planner, searching, &self.radix.dispatch(&self.tally, searching, rounds))?;
        }
        let collect = self.radix.dispatch(&self.collect, searching, rounds + 1);
        self.radix.over_spans(planner, searching, &collect.bind_best(candidates.into(), &planner.limits))
    }

    /// The dispatch that orders few candidates, as short lines.
    fn sort_few(&self, group: &LineGroup, taken: Count, candidates: View, limits: &Limits) -> Dispatch {
        let row = taken.capacity * candidates.stride;
        let across = (group.lines.capacity - 1) * row;
        let strides = Strides { outer: group.width.capacity * row, inner: row, across, ..Strides::flat(candidates) };
        self.few.over(
            &LineGroup { inputs: vec![strides], texels: None, length: taken, ..*group },
            self.radix.order,
            limits,
        )
    }

    /// Sorts many candidates by key and then by line, and returns the dispatch that writes them out.
    fn sort(
        &self,
        planner: &mut Planner,
        group: &LineGroup,
        space: &mut Workspace,
        taken: Count,
        candidates: View,
    ) -> Result<Dispatch> {
        let (lines, order) = (group.lines, self.radix.order);
        space.len = planner.settled_product(lines, taken);
        let mut sorted = space.plane(planner)?;
        self.sorter.sort_numbers(planner, space, (candidates, order), 0..order.bits(), sorted)?;
        if lines.capacity > 1 {
            let (numbers, by_line) = (space.plane(planner)?, space.plane(planner)?);
            let origins = Origins { divisor: taken, ..Origins::at(Some(sorted), space.len) };
            self.sorter.mover.write_origins(planner, origins, numbers)?;
            let bits = 0..lines.capacity.next_power_of_two().ilog2();
            self.sorter.sort_plane(planner, space, numbers, bits, Some(sorted), by_line)?;
            space.release(std::mem::replace(&mut sorted, by_line));
        }
        // Nothing takes it before the dispatch below has read it.
        space.release(sorted);
        let dispatch = Dispatch::new(&self.take_sorted, 0u32).shaped_as(group).whole(Binding::Table, sorted);
        Ok(dispatch.read(&Source::of(vec![candidates], space.len), &planner.limits).shared_out(planner, space.len, 1))
    }
}
