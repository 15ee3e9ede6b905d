//! Collects dispatches, and hands out the scratch memory and buffers that they need.

use super::count::Formula;
use super::{Access, BufferId, Count, Dispatch, Range, Utility, View, power_of_two_floor};
use crate::config::platform::{Limits, Platform};
use crate::types::Layout;
use crate::wgsl::{Binding, Geometry, LinkedSpec, Shader};
use crate::{Error, Result};

/// Gives each utility shader. Whoever runs the steps keeps them.
pub(crate) type Utilities<'a> = &'a dyn Fn(Utility) -> Result<Shader>;

pub(crate) struct Planner<'a> {
    pub limits: Limits,
    pub access: Access,
    /// The caller's uniforms and buffers, by their binding numbers.
    pub resources: Vec<(u32, Range)>,
    pub platform: &'a Platform,
    utilities: Utilities<'a>,
    pub(super) dispatches: Vec<Dispatch>,
    pub(super) temporaries: Vec<u64>,
    pub(super) constants: Vec<Vec<u32>>,
    /// The temporaries that hold copies, which each dispatch may use afresh.
    copies: Vec<usize>,
    /// Scratch words that are cleared, and that no dispatch has been given yet.
    cleared: std::ops::Range<u64>,
    scratch_top: u64,
    scratch_peak: u64,
    /// Their first values. Variable 0 is the constant 1.
    pub(super) variables: Vec<u32>,
}

/// The fewest words that an invocation clears or copies, so that starting it is worth while.
const LEAST_ROUNDS: u64 = 16;
/// The fewest words that an invocation moves, so that starting it is worth while.
const LEAST_MOVES: u64 = 8;
/// The tiles' worth of the loop budget that a workgroup keeps for its own tile and its last stage.
const OWN_TILES: u64 = 2;

/// A counter, and each slot's accumulator at 16 bits a word.
fn protocol_words(slots: u64, acc_words: u32) -> u64 {
    1 + slots * 2 * u64::from(acc_words)
}

/// The most tiles whose totals one dispatch may leave in the scratch buffer.
pub(crate) fn most_tiles(linked: &LinkedSpec) -> u64 {
    // At four bytes a word, they take a quarter of a binding.
    let limits = &linked.platform.limits;
    power_of_two_floor(u64::from(limits.workgroups).min(limits.binding_bytes / (16 * u64::from(linked.op.acc_words))))
}

impl Dispatch {
    /// Deals `count` places, of `units` turns each, to workgroups.
    pub fn shared_out(self, planner: &Planner, count: Count, units: u32) -> Self {
        let wanted = (LEAST_MOVES * u64::from(self.shader.geometry.workgroup)).div_ceil(units.into());
        let share = wanted.max(count.capacity.div_ceil(planner.limits.workgroups.into()));
        self.groups(count.div_ceil(share)).set("count", count).set("share", share)
    }
}

impl<'a> Planner<'a> {
    pub fn new(platform: &'a Platform, utilities: Utilities<'a>) -> Self {
        Self {
            limits: platform.limits,
            access: Access::default(),
            resources: Vec::new(),
            platform,
            utilities,
            dispatches: Vec::new(),
            temporaries: Vec::new(),
            constants: Vec::new(),
            copies: Vec::new(),
            cleared: 0..0,
            scratch_top: 0,
            scratch_peak: 0,
            variables: vec![1],
        }
    }

    pub fn utility(&self, utility: Utility, groups: impl Into<Count>) -> Result<Dispatch> {
        Ok(Dispatch::new(&(self.utilities)(utility)?, groups))
    }

    /// Reserves words of the scratch buffer, and returns the first.
    pub fn scratch(&mut self, words: u64) -> u32 {
        let first = self.scratch_top;
        self.scratch_top += words;
        self.scratch_peak = self.scratch_peak.max(self.scratch_top);
        first as u32
    }

    /// Whether some dispatch may raise an alarm, in a last word of the scratch buffer.
    pub fn has_alarms(&self) -> bool {
        self.dispatches.iter().any(|dispatch| dispatch.shader.has_alarms)
    }

    pub fn scratch_bytes(&self) -> u64 {
        (self.scratch_peak + u64::from(self.has_alarms())) * 4
    }

    /// Runs `work`, and then frees the scratch words that it reserved.
    pub fn scoped<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let top = self.scratch_top;
        let result = work(self);
        self.scratch_top = top;
        if self.cleared.end > top {
            self.cleared = 0..0;
        }
        result
    }

    /// A buffer of the plan's own.
    pub fn temporary(&mut self, words: u64) -> Result<View> {
        self.temporary_of(Layout::WORD, words)
    }

    pub fn temporary_of(&mut self, layout: Layout, len: u64) -> Result<View> {
        let size = (len * u64::from(layout.size)).next_multiple_of(16).max(16);
        self.temporaries.push(size);
        let whole = Range { buffer: BufferId::Temporary(self.temporaries.len() - 1), offset: 0, size };
        View::new("temporary", whole, layout, 0, None, Some(len))
    }

    /// One that holds `words`, and is only read.
    pub fn constant(&mut self, words: Vec<u32>) -> Range {
        let range = Range { buffer: BufferId::Constant(self.constants.len()), offset: 0, size: words.len() as u64 * 4 };
        self.constants.push(words);
        range
    }

    /// A dispatch of `utility` over `words` words.
    pub fn over_words(&self, utility: Utility, words: Count) -> Result<Dispatch> {
        let dispatch = self.utility(utility, 0u32)?;
        let workgroup = u64::from(dispatch.shader.geometry.workgroup);
        let rounds = words.capacity.div_ceil(workgroup * u64::from(self.limits.workgroups)).max(LEAST_ROUNDS);
        Ok(dispatch.groups(words.div_ceil(workgroup * rounds)).set("rounds", rounds).set("words", words))
    }

    /// Clears at once the words that [`with_protocol`](Self::with_protocol) will give to `dispatches` dispatches
    /// of up to `slots` slots.
    pub fn clear_ahead(&mut self, dispatches: u64, slots: u64, acc_words: u32) -> Result<()> {
        if dispatches <= 1 || slots <= 1 {
            return Ok(());
        }
        // Most of the scratch buffer is left for other uses. Dispatches beyond that clear their own words.
        let words = (dispatches * protocol_words(slots, acc_words)).min(self.limits.binding_bytes / 16);
        let first = self.scratch(words);
        self.cleared = first.into()..u64::from(first) + words;
        self.clear(first, words)
    }

    /// Gives `dispatch` cleared words through which its workgroups publish accumulators.
    pub fn with_protocol(&mut self, dispatch: Dispatch, slots: u64, acc_words: u32) -> Result<Dispatch> {
        if slots <= 1 {
            return Ok(dispatch);
        }
        let words = protocol_words(slots, acc_words);
        if self.cleared.start + words <= self.cleared.end {
            self.cleared.start += words;
            return Ok(dispatch.set("protocol.counter", self.cleared.start - words));
        }
        let state = self.scratch(words);
        self.clear(state, words)?;
        Ok(dispatch.set("protocol.counter", state))
    }

    pub fn clear(&mut self, first: u32, words: u64) -> Result<()> {
        self.push(self.over_words(Utility::Clear, words.into())?.set("scratch_word", first))
    }

    /// The most tiles that one dispatch may publish, if each costs `steps` loop iterations to recompute.
    pub fn protocol_tiles(linked: &LinkedSpec, steps: u64) -> u64 {
        power_of_two_floor((linked.platform.loop_budget() / steps).saturating_sub(OWN_TILES)).min(most_tiles(linked))
    }

    /// The same for a look-back, where a tile may have as many nodes above it to rebuild.
    pub fn look_back_tiles(linked: &LinkedSpec, geometry: Geometry, steps: u64) -> u64 {
        // Published words are twice as many, and so at most are the slots.
        let fitting = power_of_two_floor(linked.platform.limits.binding_bytes / (32 * u64::from(linked.op.acc_words)));
        Self::protocol_tiles(linked, 2 * steps).min(fitting).min(geometry.look_back().most_tiles())
    }

    /// Reads a length from the first word of `view`, at this point of the plan, and clamps it to `most`.
    pub fn live(&mut self, view: View, most: impl Into<Count>) -> Result<Count> {
        let (most, (binding, start)) = (most.into(), view.part(0, 1).binding(&self.limits));
        let bound = most.is_live().then(|| self.variable_of(most));
        let variable = self.new_variable(0);
        let patch = (self.utility(Utility::FollowLength, 1u32)?.bind(Binding::Words(0), binding))
            .set("input_word", start / 4)
            .set("output_word", variable)
            .set("bound_back", bound.map_or(0, |bound| variable - bound));
        self.dispatches.push(Dispatch { variables: Some(Vec::new()), ..patch });
        Ok(Count::variable(variable, most.capacity))
    }

    fn new_variable(&mut self, value: u32) -> u32 {
        self.variables.push(value);
        self.variables.len() as u32 - 1
    }

    fn variable_of(&mut self, count: Count) -> u32 {
        let variable = self.new_variable(count.capacity as u32);
        let latest = self.dispatches.iter_mut().rev().find_map(|dispatch| dispatch.variables.as_mut());
        if let Some((formula, formulas)) = count.formula.zip(latest) {
            formulas.push((variable, formula));
        }
        variable
    }

    /// The product must be below 2³².
    pub fn product(&mut self, a: Count, b: Count) -> Count {
        let capacity = a.capacity * b.capacity;
        if !a.is_live() && !b.is_live() {
            return capacity.into();
        }
        let (left, factor) = (Count::variable(self.variable_of(a), a.capacity), Some(self.variable_of(b)));
        Count { capacity, formula: left.formula.map(|formula| Formula { factor, ..formula }) }
    }

    /// The same, as a number of which windows can be taken.
    pub fn settled_product(&mut self, a: Count, b: Count) -> Count {
        let product = self.product(a, b);
        if product.is_live() { Count::variable(self.variable_of(product), product.capacity) } else { product }
    }

    pub fn push(&mut self, mut dispatch: Dispatch) -> Result<()> {
        if dispatch.groups.capacity == 0 {
            return Ok(());
        }
        if dispatch.groups.capacity > self.limits.workgroups.into() {
            return Err(self.too_small("`max_compute_workgroups_per_dimension`"));
        }
        for binding in dispatch.shader.bindings.clone() {
            if let Binding::Resource(resource) = binding
                && let Some(&(_, range)) = self.resources.iter().find(|(binding, _)| *binding == resource.binding)
            {
                dispatch = dispatch.bind(binding, range);
            }
        }
        self.copy_what_cannot_be_bound(&mut dispatch)?;
        let switches = self.platform.switches;
        if dispatch.shader.family.word("protocol.poison").is_some() {
            dispatch = dispatch.set("protocol.withhold", switches.withhold).set("protocol.poison", switches.poison);
        }
        self.dispatches.push(dispatch);
        Ok(())
    }

    /// A dispatch cannot read a buffer that it also writes, even elsewhere, nor bind a misaligned range.
    /// Such ranges are copied first, and the copies read in their place.
    fn copy_what_cannot_be_bound(&mut self, dispatch: &mut Dispatch) -> Result<()> {
        let outputs = dispatch.bindings.iter().filter(|(binding, _)| binding.is_output());
        let written: Vec<BufferId> = outputs.map(|(_, range)| range.buffer).collect();
        let mut copied: Vec<(Range, Range)> = Vec::new();
        for (binding, range) in &mut dispatch.bindings {
            let slack = range.offset % self.limits.alignment;
            if binding.is_output() || (!written.contains(&range.buffer) && slack == 0) {
                continue;
            }
            if let Some((_, copy)) = copied.iter().find(|(original, _)| original == range) {
                *range = *copy;
                continue;
            }
            if self.copies.len() == copied.len() {
                self.copies.push(self.temporaries.len());
                self.temporaries.push(0);
            }
            let temporary = self.copies[copied.len()];
            self.temporaries[temporary] = self.temporaries[temporary].max(range.size);
            let copy = Range { buffer: BufferId::Temporary(temporary), offset: 0, size: range.size };
            self.copy(*range, copy)?;
            copied.push((std::mem::replace(range, copy), copy));
        }
        Ok(())
    }

    fn copy(&mut self, from: Range, to: Range) -> Result<()> {
        let slack = from.offset % self.limits.alignment;
        let bound = Range { offset: from.offset - slack, size: from.size + slack, ..from };
        let step = self.over_words(Utility::Copy, (from.size / 4).into())?.set("input_word", slack / 4);
        self.dispatches.push(step.bind(Binding::Words(0), bound).bind(Binding::Output, to));
        Ok(())
    }

    /// Has all later dispatches read the resource at `binding` as it is at this point of the plan.
    pub fn keep_as_it_is(&mut self, binding: u32) -> Result<()> {
        let Some(place) = self.resources.iter().position(|(own, _)| *own == binding) else { return Ok(()) };
        let (_, range) = self.resources[place];
        let copy = Range { buffer: self.temporary(range.size / 4)?.buffer, offset: 0, size: range.size };
        self.resources[place].1 = copy;
        self.copy(range, copy)
    }

    pub fn too_small(&self, limit: &str) -> Error {
        Error::Unsupported(format!(
            "this work does not fit the device's {limit}; request a higher limit, or split the input"
        ))
    }
}
