//! The k best elements of each line, in order.

use crate::config::platform::Limits;
use crate::op::predicates;
use crate::plan::core::{Count, Dispatch, KeyOrder, Planner, Source, Spec, View};
use crate::plan::lines::batch::Strides;
use crate::plan::lines::line_array::{LineArray, LineGroup};
use crate::plan::order_statistics::{LineSize, RadixSelect, Search, check_results, over_short_lines};
use crate::plan::sort::moves::Origins;
use crate::plan::sort::{Sorter, Workspace};
use crate::types::Layout;
use crate::wgsl::{Binding, LinkedSpec, Shader};
use crate::{Extreme, Result};

/// More candidates than this go through the radix sort.
const MOST_COUNTED: u64 = 256;

#[derive(Debug)]
pub(crate) struct TopFinder {
    pub radix: RadixSelect,
    /// Of the widened elements.
    pub wide: Layout,
    tally: Shader,
    collect: Shader,
    take_candidates: Shader,
    take_sorted: Shader,
    sorter: Sorter,
}

/// Values and their positions, each within a binding and in different buffers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Best {
    pub values: View,
    pub positions: View,
}

impl Dispatch {
    fn write_best(self, best: Best, limits: &Limits) -> Self {
        (self.at_word(Binding::Output, "best.values_start", best.values, limits))
            .at_word(Binding::SecondOutput, "best.positions_start", best.positions, limits)
            .set("best.values_step", best.values.stride / 4)
            .set("best.positions_step", best.positions.stride / 4)
    }
}

impl TopFinder {
    pub fn new(linked: LinkedSpec, extreme: Extreme) -> Result<Self> {
        let (descending, nan_first) = (extreme != Extreme::Least, extreme == Extreme::Greatest);
        let radix = RadixSelect::new(linked, true, "short_lines::take_best", |scalar| KeyOrder {
            scalar,
            descending,
            nan_first,
        })?;
        let (linked, scalar) = (&radix.linked, radix.order.scalar);
        let wide = Layout { size: scalar.size() as u32, scalar };
        let candidates = Spec::counting(predicates::tally(wide.words()), vec![wide]).link(&linked.platform)?;
        Ok(Self {
            wide,
            tally: linked.statistic_kernel("top::tally_spans", true)?,
            collect: linked.statistic_kernel("top::collect", true)?,
            take_candidates: candidates.statistic_kernel("short_lines::take_best", true)?,
            take_sorted: candidates.statistic_kernel("top::take_sorted", true)?,
            sorter: Sorter::new(candidates)?,
            radix,
        })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        let own = vec![&self.tally, &self.collect, &self.take_candidates, &self.take_sorted];
        [own, self.radix.shaders(), self.sorter.shaders()].concat()
    }

    pub fn plan(&self, planner: &mut Planner, array: &LineArray, k: u64, wanted: Best) -> Result<()> {
        if wanted.values.len == 0 {
            return Ok(());
        }
        [wanted.values, wanted.positions].into_iter().try_for_each(|view| check_results(planner, view))?;
        // One buffer cannot be both outputs of a dispatch. The positions are then copied out and back, which
        // keeps those that a short length on the GPU leaves unwritten.
        let (mut best, all) = (wanted, Origins::at(None, wanted.positions.len.into()));
        if wanted.positions.buffer == wanted.values.buffer {
            best.positions = planner.temporary(wanted.positions.len)?;
            self.sorter.mover.gather(planner, wanted.positions, all, best.positions)?;
        }
        let (size, line_groups) = self.radix.line_groups(planner, array, 1, k * u64::from(self.wide.words()))?;
        let most = if size == LineSize::Short { 0 } else { line_groups[0].lines.capacity * k };
        let candidates = Best { values: planner.temporary_of(self.wide, most)?, positions: planner.temporary(most)? };
        let needs_sort = size != LineSize::Short && k > MOST_COUNTED;
        let mut space = needs_sort.then(|| self.sorter.workspace(planner, most.into())).transpose()?;
        for group in &line_groups {
            let (limits, along) = (planner.limits, array.side_by_side);
            let first = group.first_line / along * along * k + group.first_line % along;
            // Where a pitch splits the lines that lie side by side into rows, a group has only those of one slab.
            let outer = if array.inner.capacity < along { array.inner.capacity } else { along * k };
            let results = |dispatch: Dispatch| {
                let dispatch = dispatch.write_best(best, &limits).set("axis.output_outer_step", outer);
                dispatch.set("best.first", first).set("best.along", along)
            };
            planner.scoped(|planner| {
                let state = planner.scratch(group.lines.capacity * size.line_words(1));
                let search = &Search { group, size, targets: 1, state, aim: &|dispatch| dispatch.set("k", k) };
                if size == LineSize::Short {
                    let short = self.radix.dispatch(&self.radix.short, search);
                    return planner.push(results(over_short_lines(short, group, &limits)));
                }
                let taken = group.length.window(0, k);
                self.collect(planner, search, if space.is_some() { taken } else { k.into() }, candidates)?;
                let last = match &mut space {
                    Some(space) => self.sort(planner, search, space, taken, candidates)?,
                    None => self.count_places(search, taken, candidates, &limits),
                };
                planner.push(results(last.whole(Binding::Words(Binding::SIDE), candidates.positions)))
            })?;
        }
        if best.positions == wanted.positions {
            Ok(())
        } else {
            self.sorter.mover.gather(planner, best.positions, all, wanted.positions)
        }
    }

    /// Leaves each line's k best in input order, `pitch` from one line's to the next.
    fn collect(&self, planner: &mut Planner, search: &Search, pitch: Count, candidates: Best) -> Result<()> {
        self.radix.select(planner, search)?;
        let spans = search.size.spans(search.group.length.capacity);
        let tallies = planner.scratch(2 * spans * search.group.lines.capacity);
        let dispatch = |shader: &Shader| self.radix.dispatch(shader, search).set("tallies", tallies);
        if spans > 1 {
            self.radix.over_spans(planner, search, &dispatch(&self.tally))?;
        }
        let collect = dispatch(&self.collect).write_best(candidates, &planner.limits).set("candidates", pitch);
        self.radix.over_spans(planner, search, &collect)
    }

    /// The dispatch that orders few candidates, as short lines.
    fn count_places(&self, search: &Search, taken: Count, candidates: Best, limits: &Limits) -> Dispatch {
        let (group, row) = (search.group, taken.capacity * candidates.values.stride);
        let across = (group.lines.capacity - 1) * row;
        let strides =
            Strides { outer: group.width.capacity * row, inner: row, across, ..Strides::flat(candidates.values) };
        let group = &LineGroup { inputs: vec![strides], texels: None, length: taken, ..*group };
        let dispatch = self.radix.describe(&self.take_candidates, &Search { group, ..*search }, self.wide.scalar);
        over_short_lines(dispatch, group, limits).set("candidates", taken.capacity)
    }

    /// Sorts many candidates by key and then by line, and returns the dispatch that writes them out.
    fn sort(
        &self,
        planner: &mut Planner,
        search: &Search,
        space: &mut Workspace,
        taken: Count,
        candidates: Best,
    ) -> Result<Dispatch> {
        let (lines, order) = (search.group.lines, self.radix.order);
        space.len = planner.settled_product(lines, taken);
        let mut sorted = space.plane(planner)?;
        self.sorter.sort_numbers(planner, space, (candidates.values, order), 0..order.bits(), sorted)?;
        if lines.capacity > 1 {
            let (numbers, by_line) = (space.plane(planner)?, space.plane(planner)?);
            self.sorter.mover.write_origins(
                planner,
                Origins { divisor: taken, ..Origins::at(Some(sorted), space.len) },
                numbers,
            )?;
            self.sorter.sort_plane(
                planner,
                space,
                numbers,
                0..lines.capacity.next_power_of_two().ilog2(),
                Some(sorted),
                by_line,
            )?;
            space.release(std::mem::replace(&mut sorted, by_line));
        }
        // Nothing takes it before the dispatch below has read it.
        space.release(sorted);
        let dispatch = self.radix.describe(&self.take_sorted, search, self.wide.scalar).whole(Binding::Table, sorted);
        let dispatch = dispatch.read(&Source::of(vec![candidates.values], space.len), &planner.limits);
        Ok(dispatch.shared_out(planner, space.len, 1).set("candidates", taken))
    }
}
