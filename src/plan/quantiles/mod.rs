//! The quantiles of each line or segment.

use crate::config::platform::Limits;
use crate::plan::core::{Count, Dispatch, KeyOrder, Planner, Range, Source, Spec, View, split};
use crate::plan::lines::array::{Array, Shaped};
use crate::plan::lines::batch::{Strides, read_lines};
use crate::plan::lines::line_array::{LineArray, LineGroup};
use crate::plan::lines::segments::Offsets;
use crate::plan::order_statistics::kernels::TARGETS;
use crate::plan::order_statistics::keys::widened;
use crate::plan::order_statistics::search::{Digits, LineSize, Search};
use crate::plan::order_statistics::{RadixSelect, Searching, check_results};
use crate::plan::sort::lines::{LineSorter, Segments};
use crate::plan::sort::radix::check_sort_len;
use crate::plan::sort::sorter::Sorting;
use crate::quantile::sealed::Rule;
use crate::quantile::{Rounded, no_integers};
use crate::wgsl::{Binding, LinkedSpec, Shader};
use crate::{Error, Result};

/// Beyond so many targets, a sort of one line moves fewer bytes than the searches read.
const MOST_SOUGHT: u64 = 64;
/// The loop iterations of reading one quantile off a sorted line.
const QUANTILE_STEPS: u64 = 64;

#[derive(Debug)]
pub(crate) struct Quantiler {
    pub radix: RadixSelect,
    rule: Rule,
    from_states: Shader,
    /// A device with few storage buffers cannot sort, and can still search.
    by_sort: Result<BySort>,
}

/// What sorts lines or segments, and reads their quantiles off.
#[derive(Debug)]
struct BySort {
    sorter: LineSorter,
    of_lines: Shader,
    of_segments: Shader,
}

impl BySort {
    fn new(linked: &LinkedSpec) -> Result<Self> {
        let sorted = Spec::tallying_of(linked.inputs.clone()).link(&linked.platform)?;
        let of_sorted =
            |by_offsets| sorted.statistic(false).with("BY_OFFSETS", by_offsets).finish("quantiles::of_sorted_lines");
        Ok(Self {
            sorter: LineSorter::new(linked.clone())?,
            of_lines: of_sorted(false)?,
            of_segments: of_sorted(true)?,
        })
    }

    fn shaders(&self) -> Vec<&Shader> {
        [vec![&self.of_lines, &self.of_segments], self.sorter.shaders()].concat()
    }
}

/// All that is asked for. `output` has all the lines' first quantiles, then their second, and so on.
#[derive(Clone, Copy)]
struct Asked {
    /// As f64.
    fractions: Range,
    count: u64,
    lines: u64,
    output: Option<View>,
}

impl Asked {
    fn new(planner: &mut Planner, fractions: &[f64], lines: u64, output: Option<View>) -> Self {
        let table = planner.constant(bytemuck::pod_collect_to_vec(fractions));
        Self { fractions: table, count: fractions.len() as u64, lines, output }
    }
}

impl Quantiler {
    pub fn new(linked: LinkedSpec, rule: Rule) -> Result<Self> {
        let order = KeyOrder::of(widened(linked.inputs[0].scalar).scalar, false);
        Ok(Self {
            from_states: linked.statistic(false).finish("quantiles::from_states")?,
            by_sort: BySort::new(&linked),
            radix: RadixSelect::new(linked, false, order)?,
            rule,
        })
    }

    pub fn shaders_for_few(&self) -> Vec<&Shader> {
        [vec![&self.from_states], self.radix.shaders()].concat()
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        self.shaders_for_few().into_iter().chain(self.by_sort.iter().flat_map(BySort::shaders)).collect()
    }

    fn by_sort(&self) -> Result<&BySort> {
        self.by_sort.as_ref().map_err(Error::clone)
    }

    /// The sorted copy of segments is read through one binding.
    pub fn check_segments(&self, len: u64, limits: &Limits) -> Result<()> {
        self.by_sort().and(check_sort_len(len, limits))?;
        let most = limits.binding_bytes / u64::from(self.radix.order.bits() / 8);
        if len <= most {
            return Ok(());
        }
        Err(Error::Unsupported(format!(
            "the quantiles of segments need all {len} elements in one binding, which holds {most}; split the input, or \
             request a higher `max_storage_buffer_binding_size`"
        )))
    }

    fn targets_each(&self) -> u64 {
        if self.rule.rounded.is_some() { 1 } else { 2 }
    }

    /// The first and the number of the quantiles that each search finds.
    fn shares(&self, asked: Asked) -> impl Iterator<Item = (u64, u64)> {
        split(asked.count, u64::from(TARGETS) / self.targets_each())
    }

    /// Has `dispatch` take some of the quantiles, of the lines from `first_line` on.
    fn aimed(&self, dispatch: Dispatch, asked: Asked, (first, count): (u64, u64), first_line: u64) -> Dispatch {
        let method = match self.rule.rounded {
            None => 0u32,
            Some(Rounded::Lower) => 1,
            Some(Rounded::Higher) => 2,
            Some(Rounded::Nearest) => 3,
        };
        let dispatch = (dispatch.bind(Binding::Words(Binding::SIDE), asked.fractions))
            .set("first_quantile", first)
            .set("quantiles", count)
            .set("method", method)
            .set("skips_nan", self.rule.skips_nan);
        let Some(output) = asked.output else { return dispatch };
        (dispatch.at_word(Binding::Output, "best.values_start", output, &self.radix.linked.platform.limits))
            .set("best.values_step", output.stride / 4)
            .set("best.first", first * asked.lines + first_line)
            .set("best.along", asked.lines)
    }

    /// Refuses an empty line where the result is an integer, which has no NaN to give.
    pub fn check_length(&self, length: u64) -> Result<()> {
        let has_nan = self.rule.rounded.is_none() || self.radix.order.scalar.is_float();
        if length > 0 || has_nan { Ok(()) } else { Err(no_integers()) }
    }

    pub fn plan(&self, planner: &mut Planner, shaped: &Shaped, fractions: &[f64], output: View) -> Result<()> {
        let counts = shaped.array.counts()?;
        if output.len == 0 {
            return Ok(());
        }
        self.check_length(counts.length)?;
        check_results(planner, output)?;
        let asked = Asked::new(planner, fractions, counts.lines, Some(output));
        if self.should_sort(planner, shaped, asked) {
            return self.plan_by_sorting(planner, shaped, asked);
        }
        let array = &self.radix.lines_of(planner, shaped)?;
        if let Some(groups) = self.radix.short_groups(planner, array) {
            return groups.iter().try_for_each(|group| self.plan_short(planner, group, asked));
        }
        let targets = (asked.count * self.targets_each()).min(TARGETS.into()) as u32;
        let (search, groups) = self.radix.line_groups(planner, array, targets, 0)?;
        for (group, share) in groups.iter().flat_map(|group| self.shares(asked).map(move |share| (group, share))) {
            planner.scoped(|planner| {
                let search = self.radix.reserve(planner, search.seeking(share.1 * self.targets_each()), group);
                let searching =
                    Searching { search, group, aim: &|own| self.aimed(own, asked, share, group.first_line) };
                self.radix.select(planner, searching)?;
                self.write(planner, searching)
            })?;
        }
        Ok(())
    }

    fn write(&self, planner: &mut Planner, searching: Searching) -> Result<()> {
        let groups = searching.group.lines.div_ceil(self.from_states.geometry.workgroup);
        planner.push(self.radix.dispatch(&self.from_states, searching, 0).groups(groups))
    }

    fn plan_short(&self, planner: &mut Planner, group: &LineGroup, asked: Asked) -> Result<()> {
        let (short, limits) = (&self.radix.short, planner.limits);
        let each = planner.platform.loop_budget() / QUANTILE_STEPS * u64::from(short.shader.geometry.workgroup);
        let dispatch = short.over(group, self.radix.order, &limits);
        split(asked.count, (each / short.share(group.length.capacity)).max(1))
            .try_for_each(|share| planner.push(self.aimed(dispatch.clone(), asked, share, group.first_line)))
    }

    /// Whether many quantiles of long lines can be read off a sorted copy.
    fn should_sort(&self, planner: &Planner, Shaped { source, array, .. }: &Shaped, asked: Asked) -> bool {
        let (Ok(counts), limits) = (array.counts(), &planner.limits) else { return false };
        let bytes = counts.elements * u64::from(self.radix.linked.inputs[0].size);
        // Several lines are also sorted by their numbers, and gathered.
        let most = if counts.lines > 1 { 3 * MOST_SOUGHT } else { MOST_SOUGHT };
        asked.count * self.targets_each() > most
            && self.by_sort.is_ok()
            && counts.length > planner.platform.tuning().short_line.into()
            && (array.axes.len() == 1 || counts.lines == 1)
            && (source.texels.is_none() || !array.is_strided())
            && check_sort_len(counts.elements, limits).is_ok()
            && bytes <= limits.binding_bytes
    }

    fn plan_by_sorting(&self, planner: &mut Planner, shaped: &Shaped, asked: Asked) -> Result<()> {
        let BySort { sorter, of_lines, .. } = self.by_sort()?;
        let keys = sorter.in_row_major_order(planner, shaped)?;
        let sorted = planner.temporary_of(keys.layout, keys.len)?;
        let sorting = |len: Count| Sorting { sorted_keys: Some(sorted), ..Sorting::of(keys, len) };
        // Only one line has several axes here, and only a matrix or a whole input has a length on the GPU.
        let array = if shaped.array.axes.len() != 1 || shaped.array.shape.len() == 1 {
            let len = shaped.live[1].unwrap_or(keys.len.into());
            sorter.sorter.plan(planner, &sorting(len))?;
            LineArray::new(&Shaped::whole(Source::of(vec![sorted], len)), 0, None)
        } else {
            sorter.plan_axis(planner, &sorting(keys.len.into()), shaped)?;
            let Array { shape, axes, .. } = shaped.array.clone();
            let (axis, source) = (axes[0], Source::of(vec![sorted], keys.len.into()));
            LineArray::new(
                &Shaped { source, array: Array { shape, axes, ..Array::default() }, live: shaped.live },
                axis,
                None,
            )
        };
        let group = array.as_one_group(planner);
        let dispatch = Dispatch::new(of_lines, 0u32).shaped_as(&group);
        let dispatch = read_lines(dispatch, &group.inputs, None, &(0..group.length.capacity), &planner.limits);
        self.read_off(planner, dispatch, group.lines, asked)
    }

    pub fn plan_segments(
        &self,
        planner: &mut Planner,
        (source, offsets): (&Source, Offsets),
        fractions: &[f64],
        output: View,
    ) -> Result<()> {
        if output.len == 0 {
            return Ok(());
        }
        check_results(planner, output)?;
        self.check_segments(source.len.capacity, &planner.limits)?;
        let asked = Asked::new(planner, fractions, offsets.segments.capacity, Some(output));
        let BySort { sorter, of_segments, .. } = self.by_sort()?;
        let keys = sorter.sorter.radix.mover.buffered(planner, source)?[0];
        let (segments, sorted) =
            (Segments::new(planner, offsets, source.len)?, planner.temporary_of(keys.layout, keys.len)?);
        sorter.plan_segments(
            planner,
            &Sorting { sorted_keys: Some(sorted), ..Sorting::of(keys, source.len) },
            &segments,
        )?;
        let dispatch = segments.describe(Dispatch::new(of_segments, 0u32), planner);
        let dispatch = read_lines(dispatch, &[Strides::flat(sorted)], None, &(0..sorted.len), &planner.limits);
        self.read_off(planner, dispatch, segments.count(), asked)
    }

    fn read_off(&self, planner: &mut Planner, dispatch: Dispatch, lines: Count, asked: Asked) -> Result<()> {
        let results = planner.settled_product(lines, asked.count.into());
        let dispatch =
            dispatch.keyed(self.radix.linked.inputs[0].scalar, self.radix.order).shared_out(planner, results, 8);
        planner.push(self.aimed(dispatch, asked, (0, asked.count), 0))
    }

    fn stream_digits(&self) -> Digits {
        self.radix.digits(None, TARGETS)
    }

    /// The passes that a stream takes.
    pub fn stream_rounds(&self) -> u32 {
        self.stream_digits().rounds()
    }

    /// A stream keeps nothing apart, so its words do not depend on the spans.
    fn stream_search(&self, span: u64) -> Search {
        Search::new(LineSize::Long(span), 0, (TARGETS, false), self.stream_digits())
    }

    /// The words that a stream keeps at the start of its scratch buffer.
    pub fn stream_words(&self, fractions: usize) -> u64 {
        (fractions as u64 * self.targets_each()).div_ceil(TARGETS.into()) * self.stream_search(1).line_words()
    }

    /// Counts the digit `round` of one chunk of a stream. A pass's last chunk comes with an output in `ends`: the digit is
    /// then picked, and after the last digit the results are written.
    pub fn plan_chunk(
        &self,
        planner: &mut Planner,
        chunk: &Source,
        (fractions, round): (&[f64], u32),
        ends: Option<View>,
    ) -> Result<()> {
        let array = LineArray::new(&Shaped::whole(chunk.clone()), 0, None);
        let search = self.stream_search(self.radix.span_for(chunk.len.capacity, array.reach(&planner.limits)));
        let (group, asked) = (&array.line_groups(planner, 1)[0], Asked::new(planner, fractions, 1, ends));
        for (share, start) in self.shares(asked).zip((0..).step_by(search.line_words() as usize)) {
            let search = search.seeking(share.1 * self.targets_each()).starting_at(start);
            let searching = Searching { search, group, aim: &|own| self.aimed(own, asked, share, 0) };
            self.radix.count(planner, searching, round)?;
            if ends.is_some() {
                self.radix.pick(planner, searching, round)?;
            }
            if ends.is_some() && round + 1 == self.stream_rounds() {
                self.write(planner, searching)?;
            }
        }
        Ok(())
    }
}
