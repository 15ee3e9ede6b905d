//! What quantiles and top-k share: a radix select, which finds the keys at given places ("targets") of each line's sorted
//! order. It counts one digit a round, from the most significant, and needs no sort of a long line and no readback.

pub(crate) mod kernels;
pub(crate) mod keys;
pub(crate) mod search;
pub(crate) mod short;

use crate::plan::core::{Dispatch, KeyOrder, Planner, View, power_of_two_floor, split};
use crate::plan::lines::array::Shaped;
use crate::plan::lines::batch::{Strides, read_lines};
use crate::plan::lines::copier::Copier;
use crate::plan::lines::line_array::{LineArray, LineGroup};
use crate::plan::lines::strided::Strided;
use crate::wgsl::{LinkedSpec, NONE, Shader};
use crate::{Error, Result};
use keys::widened;
use search::{Digits, LineSize, Search};
use short::ShortLines;

/// A workgroup may read its line in each of eight rounds, and that may take half of its loop budget.
const RUNS_IN_BUDGET: u64 = 16;
/// With fewer elements an invocation, clearing and merging a workgroup's histogram would outweigh the counting.
const SHORTEST_RUN: u64 = 16;
/// A workgroup's counters have 16 bits.
const LONGEST_SPAN: u64 = 1 << 15;
/// A batch's states take at most this share of the input's words, or else `LEAST_STATE_WORDS`.
const STATE_SHARE: u64 = 16;
const LEAST_STATE_WORDS: u64 = 1 << 20;
/// The most that a kernel takes: the counters, and the sums beside them.
const WORKGROUP_BYTES: u32 = 10 << 10;

#[derive(Debug)]
pub(crate) struct RadixSelect {
    pub linked: LinkedSpec,
    /// Of the widened elements.
    pub order: KeyOrder,
    pub short: ShortLines,
    select_line: Shader,
    count_round: Shader,
    /// A top-k has none.
    pick_round: Option<Shader>,
    copier: Copier,
}

/// A search in a group of lines.
#[derive(Clone, Copy)]
pub(crate) struct Searching<'a> {
    pub search: Search,
    pub group: &'a LineGroup,
    /// Sets the parameters that say which places are wanted.
    pub aim: &'a dyn Fn(Dispatch) -> Dispatch,
}

pub(crate) fn check_length(length: u64) -> Result<()> {
    if length < NONE.into() {
        return Ok(());
    }
    Err(Error::Unsupported("order statistics count in 32 bits; take them of fewer than 2³² - 1 elements".into()))
}

impl RadixSelect {
    /// `order` is that of the widened elements.
    pub fn new(linked: LinkedSpec, finds_top: bool, order: KeyOrder) -> Result<Self> {
        let allowed = linked.platform.limits.workgroup_bytes;
        if allowed < WORKGROUP_BYTES {
            return Err(Error::Unsupported(format!(
                "quantiles and top-k need {WORKGROUP_BYTES} bytes of workgroup memory, and the device allows {allowed}; \
                 request a higher `max_compute_workgroup_storage_size`"
            )));
        }
        let kernel = || linked.statistic(finds_top);
        Ok(Self {
            order,
            short: if finds_top {
                ShortLines::taking_best(&linked, false)
            } else {
                ShortLines::finding_quantiles(&linked)
            }?,
            select_line: kernel().with("PICKS_OWN", true).finish("radix_select::select_line")?,
            count_round: kernel().finish("radix_select::count_round")?,
            pick_round: (!finds_top).then(|| kernel().finish("radix_select::pick_round")).transpose()?,
            copier: Copier::new(&linked)?,
            linked,
        })
    }

    pub fn selecting_shaders(&self) -> Vec<&Shader> {
        [&self.short.shader, &self.select_line, &self.count_round].into_iter().chain(&self.pick_round).collect()
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        [self.selecting_shaders(), vec![&self.copier.0[0]]].concat()
    }

    /// The lines of `shaped`, or of a copy where they have too many axes, or lie too far apart for a binding.
    pub fn lines_of(&self, planner: &mut Planner, shaped: &Shaped) -> Result<LineArray> {
        let limits = planner.limits;
        let is_readable = |array: &LineArray| {
            array.lines() <= 1 || array.reach(&limits) >= array.length.capacity.min(self.shortest_span())
        };
        let of_view = |view: &Strided| view.three_axes().map(|axes| LineArray::of_view(view, axes, None));
        let view = Strided::new(shaped);
        let direct =
            shaped.array.plain_axis().map(|axis| LineArray::new(shaped, axis, None)).or_else(|| of_view(&view));
        match direct.filter(is_readable) {
            Some(array) => Ok(array),
            None => Ok(of_view(&self.copier.copy(planner, &view)?).expect("a copy has three axes")),
        }
    }

    fn shortest_span(&self) -> u64 {
        SHORTEST_RUN * u64::from(self.count_round.geometry.workgroup)
    }

    fn longest_span(&self) -> u64 {
        let platform = &self.linked.platform;
        let run =
            power_of_two_floor(platform.loop_budget() / RUNS_IN_BUDGET).min(platform.tuning().counting_run.into());
        (run * u64::from(self.count_round.geometry.workgroup)).min(LONGEST_SPAN)
    }

    /// One workgroup's elements of a long line: few enough to keep the device busy, and within the `reach` of a binding.
    pub fn span_for(&self, elements: u64, reach: u64) -> u64 {
        let wanted = (elements / u64::from(self.linked.platform.tuning().enough_groups)).max(self.shortest_span());
        power_of_two_floor(wanted.min(self.longest_span()).min(reach))
    }

    /// The digits for spans of so many elements. Where that is not known, they suit the longest.
    pub fn digits(&self, span: Option<u64>, targets: u32) -> Digits {
        // A small binding must hold the histograms too.
        let span = span.unwrap_or(LONGEST_SPAN).min(self.linked.platform.limits.binding_bytes / 128);
        Digits::new(widened(self.linked.inputs[0].scalar).bits, span, targets)
    }

    /// The groups of `array`'s lines, if they are short enough to be sorted.
    pub fn short_groups(&self, planner: &mut Planner, array: &LineArray) -> Option<Vec<LineGroup>> {
        let (limits, length) = (planner.limits, array.length.capacity);
        let longest =
            self.short.longest().min(self.linked.platform.tuning().short_line.into()).min(array.reach(&limits));
        (length <= longest).then(|| array.line_groups(planner, self.short.most_lines(length, &limits)))
    }

    /// Chooses the kernels by the lines' length, and splits the lines into groups that are searched one after another.
    ///
    /// A group is as large as three limits allow: the scratch memory for its states, the workgroups of one dispatch, and
    /// a binding that holds `spare` more words for each line.
    pub fn line_groups(
        &self,
        planner: &mut Planner,
        array: &LineArray,
        targets: u32,
        spare: u64,
    ) -> Result<(Search, Vec<LineGroup>)> {
        let (limits, length) = (planner.limits, array.length.capacity);
        check_length(length)?;
        let (reach, elements) = (array.reach(&limits), length * array.lines());
        // A few lines alone would leave most of a device idle.
        let are_few = 4 * array.lines() < self.linked.platform.tuning().enough_groups.into();
        let longest = if are_few { self.longest_span().min(2 * self.shortest_span()) } else { self.longest_span() };
        let (size, span) = match self.span_for(elements, reach) {
            span if length > reach.min(longest) => (LineSize::Long(span), span),
            _ => (LineSize::Medium, length),
        };
        let search = Search::new(size, length, (targets, self.pick_round.is_none()), self.digits(Some(span), targets));
        let room = (elements / STATE_SHARE).max(LEAST_STATE_WORDS).min(limits.binding_bytes / 8);
        let by_groups = u64::from(limits.workgroups) / search.spans;
        let most = (room / search.line_words()).min(by_groups).min(limits.binding_bytes / 4 / spare.max(1));
        Ok((search, array.line_groups(planner, most.max(1))))
    }

    /// `search` with the scratch words of `group`.
    pub fn reserve(&self, planner: &mut Planner, search: Search, group: &LineGroup) -> Search {
        search.reserved(planner, group.lines.capacity, group.length.capacity, self.order.bits() / 32)
    }

    /// A dispatch of `shader` in a round, with a workgroup for each line.
    pub fn dispatch(&self, shader: &Shader, Searching { search, group, aim }: Searching, round: u32) -> Dispatch {
        let dispatch = Dispatch::new(shader, group.lines).keyed(self.linked.inputs[0].scalar, self.order);
        aim(search.describe(dispatch.shaped_as(group), round))
    }

    /// Runs `dispatch` with a workgroup for each span of each line.
    pub fn over_spans(&self, planner: &mut Planner, searching: Searching, dispatch: &Dispatch) -> Result<()> {
        let (group, limits, length) = (searching.group, planner.limits, searching.group.length.capacity);
        let LineSize::Long(span) = searching.search.size else {
            let dispatch = read_lines(dispatch.clone(), &group.inputs, group.texels, &(0..length), &limits);
            return planner.push(dispatch.set("share", length));
        };
        let reach = group.inputs.iter().map(|strides| strides.reach(&limits)).fold(u64::MAX, u64::min);
        let spans = if reach >= length { length.div_ceil(span) } else { reach / span };
        let window = spans.min(u64::from(limits.workgroups) / group.lines.capacity).max(1) * span;
        for (first, count) in split(length, window) {
            let groups = planner.product(group.lines, group.length.window(first, count).div_ceil(span));
            let dispatch = read_lines(dispatch.clone(), &group.inputs, group.texels, &(first..first + count), &limits);
            // Spans shorter than a packet would not begin on a vector.
            let has_vectors = span.is_multiple_of(16) && group.inputs.iter().all(Strides::has_vectors);
            let dispatch = dispatch.groups(groups).set("input.has_vectors", has_vectors).set("share", span);
            planner.push(dispatch.set("first_span", first / span))?;
        }
        Ok(())
    }

    pub fn count(&self, planner: &mut Planner, searching: Searching, round: u32) -> Result<()> {
        self.over_spans(planner, searching, &self.dispatch(&self.count_round, searching, round))
    }

    pub fn pick(&self, planner: &mut Planner, searching: Searching, round: u32) -> Result<()> {
        self.pick_round.iter().try_for_each(|pick| planner.push(self.dispatch(pick, searching, round)))
    }

    /// Leaves the targets' keys in the lines' states. For a top-k of long lines, the last digit has yet to be picked.
    pub fn select(&self, planner: &mut Planner, searching: Searching) -> Result<()> {
        let Searching { search, group, .. } = searching;
        if search.size == LineSize::Medium {
            return self.over_spans(planner, searching, &self.dispatch(&self.select_line, searching, 0));
        }
        planner.clear(search.start, group.lines.capacity * search.line_words())?;
        (0..search.digits.rounds()).try_for_each(|round| {
            self.count(planner, searching, round)?;
            self.pick(planner, searching, round)
        })
    }
}

pub(crate) fn check_results(planner: &Planner, output: View) -> Result<()> {
    if output.fits_binding(&planner.limits) {
        return Ok(());
    }
    Err(Error::Unsupported(format!(
        "these {} results pass the device's bindings of {} bytes; ask for fewer at a time, or request a higher \
         `max_storage_buffer_binding_size`",
        output.len, planner.limits.binding_bytes
    )))
}
