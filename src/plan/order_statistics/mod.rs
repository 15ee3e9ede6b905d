//! What quantiles and top-k share: a radix select, which finds the keys at given places ("targets") of each line's sorted
//! order. It counts one digit a round, from the most significant, and needs no sort of a long line and no readback.

pub(crate) mod kernels;

use crate::config::platform::Limits;
use crate::plan::core::{Dispatch, KeyOrder, Planner, View, power_of_two_floor, split};
use crate::plan::lines::array::Shaped;
use crate::plan::lines::batch::{Strides, read_lines};
use crate::plan::lines::copier::Copier;
use crate::plan::lines::line_array::{LineArray, LineGroup};
use crate::plan::lines::strided::Strided;
use crate::plan::sort::kernels::DIGIT_BITS;
use crate::wgsl::{LinkedSpec, NONE, Shader};
use crate::{Error, Result, Scalar};
use kernels::{STAGED, TARGETS};

const DIGITS: u64 = 1 << DIGIT_BITS;
/// A workgroup may read its line in each of eight rounds, and that may take half of its loop budget.
const RUNS_IN_BUDGET: u64 = 16;
/// With fewer elements an invocation, clearing and merging a workgroup's histogram would outweigh the counting.
const SHORTEST_RUN: u64 = 16;
/// A batch's states take at most this share of the input's words, or else `LEAST_STATE_WORDS`.
const STATE_SHARE: u64 = 16;
const LEAST_STATE_WORDS: u64 = 1 << 16;
/// The most that a kernel takes: short lines stage two words of key and a position for each element.
const WORKGROUP_BYTES: u32 = 12 * STAGED;

/// How lines of some length are dealt to workgroups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LineSize {
    /// Many to a workgroup.
    Short,
    /// One to a workgroup.
    Medium,
    /// In spans of so many elements.
    Long(u64),
}

#[derive(Debug)]
pub(crate) struct RadixSelect {
    pub linked: LinkedSpec,
    /// Of the widened elements.
    pub order: KeyOrder,
    pub short: Shader,
    select_line: Shader,
    count_round: Shader,
    pick_round: Shader,
    copier: Copier,
}

/// The search for some targets in a group of lines.
pub(crate) struct Search<'a> {
    pub group: &'a LineGroup,
    pub size: LineSize,
    pub targets: u32,
    /// The first word of the first line's state.
    pub state: u32,
    /// Sets the parameters that say which places are wanted.
    pub aim: &'a dyn Fn(Dispatch) -> Dispatch,
}

/// The wide type of `scalar`, the bits of its key that can differ, and those by which an integer is first shifted.
pub(crate) fn widened(scalar: Scalar) -> (Scalar, u32, u32) {
    match scalar {
        Scalar::Bool | Scalar::U8 => (Scalar::U32, 8, 24),
        Scalar::I8 => (Scalar::I32, 8, 24),
        Scalar::U16 => (Scalar::U32, 16, 16),
        Scalar::I16 => (Scalar::I32, 16, 16),
        Scalar::Bf16 => (Scalar::F32, 16, 0),
        Scalar::F16 => (Scalar::F32, 24, 0),
        wide => (wide, 8 * wide.size() as u32, 0),
    }
}

pub(crate) fn check_length(length: u64) -> Result<()> {
    if length < NONE.into() {
        return Ok(());
    }
    Err(Error::Unsupported("order statistics count in 32 bits; take them of fewer than 2³² - 1 elements".into()))
}

impl LineSize {
    /// The scratch words of one line's state: two counts, and for each target its key so far in two words and its
    /// place among the elements that still match. A long line's workgroups also share a histogram for each target.
    pub fn line_words(self, targets: u32) -> u64 {
        let counts = if matches!(self, Self::Long(_)) { DIGITS } else { 0 };
        2 + (3 + counts) * u64::from(targets)
    }

    pub fn spans(self, length: u64) -> u64 {
        if let Self::Long(span) = self { length.div_ceil(span).max(1) } else { 1 }
    }
}

/// The lines that a workgroup takes, if they are short.
pub(crate) fn short_share(length: u64) -> u64 {
    u64::from(STAGED) / (length | 1)
}

impl RadixSelect {
    /// `short` is the kernel for short lines.
    pub fn new(
        linked: LinkedSpec,
        finds_top: bool,
        short: &str,
        direct: impl FnOnce(Scalar) -> KeyOrder,
    ) -> Result<Self> {
        let allowed = linked.platform.limits.workgroup_bytes;
        if allowed < WORKGROUP_BYTES {
            return Err(Error::Unsupported(format!(
                "quantiles and top-k need {WORKGROUP_BYTES} bytes of workgroup memory, and the device allows {allowed}; \
                 request a higher `max_compute_workgroup_storage_size`"
            )));
        }
        let kernel = |name: &str| linked.statistic_kernel(name, finds_top);
        Ok(Self {
            order: direct(widened(linked.inputs[0].scalar).0),
            short: kernel(short)?,
            select_line: kernel("radix_select::select_line")?,
            count_round: kernel("radix_select::count_round")?,
            pick_round: kernel("radix_select::pick_round")?,
            copier: Copier::new(&linked)?,
            linked,
        })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        vec![&self.short, &self.select_line, &self.count_round, &self.pick_round, &self.copier.0[0]]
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

    pub fn rounds(&self) -> u32 {
        widened(self.linked.inputs[0].scalar).1 / DIGIT_BITS
    }

    fn shortest_span(&self) -> u64 {
        SHORTEST_RUN * u64::from(self.count_round.geometry.workgroup)
    }

    fn longest_span(&self) -> u64 {
        let platform = &self.linked.platform;
        let run =
            power_of_two_floor(platform.loop_budget() / RUNS_IN_BUDGET).min(platform.tuning().counting_run.into());
        run * u64::from(self.count_round.geometry.workgroup)
    }

    /// One workgroup's elements of a long line: few enough to keep the device busy, and within the `reach` of a binding.
    pub fn span_for(&self, elements: u64, reach: u64) -> u64 {
        let wanted = (elements / u64::from(self.linked.platform.tuning().enough_groups)).max(self.shortest_span());
        power_of_two_floor(wanted.min(self.longest_span()).min(reach))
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
    ) -> Result<(LineSize, Vec<LineGroup>)> {
        let (limits, length) = (planner.limits, array.length.capacity);
        check_length(length)?;
        let (reach, elements) = (array.reach(&limits), length * array.lines());
        let size = match length {
            _ if length > reach.min(self.longest_span()) => LineSize::Long(self.span_for(elements, reach)),
            _ if length > self.linked.platform.tuning().short_line.into() => LineSize::Medium,
            _ => LineSize::Short,
        };
        let words = size.line_words(targets) + 2 * size.spans(length);
        let room = (elements / STATE_SHARE).max(LEAST_STATE_WORDS).min(limits.binding_bytes / 8);
        let each =
            if size == LineSize::Short { short_share(length).min(self.short.geometry.workgroup.into()) } else { 1 };
        let by_groups = u64::from(limits.workgroups) * each / size.spans(length);
        let most = (room / words).min(by_groups).min(limits.binding_bytes / 4 / spare.max(1));
        Ok((size, array.line_groups(planner, most.max(1))))
    }

    /// A dispatch of `shader` with the parameters of `search`, and those that turn elements of `scalar` into keys.
    pub fn describe(&self, shader: &Shader, search: &Search, scalar: Scalar) -> Dispatch {
        let ((_, bits, spare_bits), group) = (widened(scalar), search.group);
        let slots = search.targets.next_power_of_two();
        let is_long = group.length.capacity >= self.longest_span() / 4;
        let cells = if is_long { slots.max(self.linked.platform.tuning().bin_copies.min(TARGETS)) } else { slots };
        (search.aim)(Dispatch::new(shader, group.lines).ordered(self.order))
            .set("spare_bits", spare_bits)
            .set("significant", NONE << 32u32.saturating_sub(bits))
            .set("lines", group.lines)
            .set("axis.length", group.length)
            .set("axis.width", group.width)
            .set("state", search.state)
            .set("line_words", search.size.line_words(search.targets))
            .set("targets", search.targets)
            .set("cells", cells)
            .set("copies", cells / slots)
    }

    pub fn dispatch(&self, shader: &Shader, search: &Search) -> Dispatch {
        self.describe(shader, search, self.linked.inputs[0].scalar)
    }

    /// Runs `dispatch` with a workgroup for each span of each line.
    pub fn over_spans(&self, planner: &mut Planner, search: &Search, dispatch: &Dispatch) -> Result<()> {
        let (group, limits, length) = (search.group, planner.limits, search.group.length.capacity);
        let LineSize::Long(span) = search.size else {
            return planner.push(whole_lines(dispatch.clone(), group, &limits).set("share", length).set("spans", 1u32));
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
            planner.push(dispatch.set("first_span", first / span).set("spans", search.size.spans(length)))?;
        }
        Ok(())
    }

    pub fn count(&self, planner: &mut Planner, search: &Search, round: u32) -> Result<()> {
        self.over_spans(planner, search, &self.dispatch(&self.count_round, search).set("round", round))
    }

    pub fn pick(&self, planner: &mut Planner, search: &Search, round: u32) -> Result<()> {
        planner.push(self.dispatch(&self.pick_round, search).set("round", round))
    }

    /// Leaves the targets' keys in the states of lines that are not short.
    pub fn select(&self, planner: &mut Planner, search: &Search) -> Result<()> {
        if search.size == LineSize::Medium {
            return self.over_spans(
                planner,
                search,
                &self.dispatch(&self.select_line, search).set("rounds", self.rounds()),
            );
        }
        planner.clear(search.state, search.group.lines.capacity * search.size.line_words(search.targets))?;
        (0..self.rounds()).try_for_each(|round| {
            self.count(planner, search, round)?;
            self.pick(planner, search, round)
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

fn whole_lines(dispatch: Dispatch, group: &LineGroup, limits: &Limits) -> Dispatch {
    read_lines(dispatch, &group.inputs, group.texels, &(0..group.length.capacity), limits)
}

/// Points a dispatch of `shaders/kernels/short_lines.wgsl` at `group`.
pub(crate) fn over_short_lines(dispatch: Dispatch, group: &LineGroup, limits: &Limits) -> Dispatch {
    let share = short_share(group.length.capacity);
    whole_lines(dispatch, group, limits).groups(group.lines.div_ceil(share)).set("share", share)
}
