//! Collects dispatches, and lays out their parameters and the plan's own buffers.

use super::count::Formula;
use super::{Access, BufferId, Count, Range, View};
use crate::element::Layout;
use crate::shader::kernels::Utility;
use crate::shader::tuning::LOOP_BUDGET;
use crate::shader::{Field, Limits, Parts, Shader, Slot, Target};
use crate::{Error, Result};

/// The words of one dispatch's parameters. The last three are its workgroup counts, for an indirect dispatch.
const RECORD_WORDS: usize = 64;
const GROUPS_WORD: usize = RECORD_WORDS - 3;
const _: () = assert!(Field::DEFAULTS.len() <= GROUPS_WORD);

/// Gives each utility shader. Whoever runs the steps keeps them.
pub(crate) type Utilities<'a> = &'a dyn Fn(Utility) -> Result<Shader>;

#[derive(Clone, Debug)]
pub(crate) struct Dispatch {
    pub shader: Shader,
    /// A slot that is missing or empty here is not used, and gets a placeholder.
    pub bindings: Vec<(Slot, Range)>,
    groups: Count,
    fields: Vec<(Field, Count)>,
    /// For a dispatch that reads a live length: the formulas of variables that follow from it.
    variables: Option<Vec<(u32, Formula)>>,
}

impl Dispatch {
    pub fn new(shader: &Shader, groups: impl Into<Count>) -> Self {
        Self {
            shader: shader.clone(),
            bindings: Vec::new(),
            groups: groups.into(),
            fields: Vec::new(),
            variables: None,
        }
    }

    /// Only the value's low 32 bits count, since addresses wrap.
    pub fn set(mut self, field: Field, value: impl Into<Count>) -> Self {
        self.fields.retain(|(known, _)| *known != field);
        self.fields.push((field, value.into()));
        self
    }

    /// Binds `range` if the shader has such a slot.
    pub fn bind(mut self, slot: Slot, range: Range) -> Self {
        self.bindings.retain(|(known, _)| *known != slot);
        if self.shader.slots.contains(&slot) && range.size >= if matches!(slot, Slot::Vectors(_)) { 16 } else { 1 } {
            self.bindings.push((slot, range));
        }
        self
    }

    pub fn groups(self, groups: Count) -> Self {
        Self { groups, ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Groups {
    Direct(u32),
    /// Read from this byte of the live parameters.
    Indirect(u64),
}

/// A finished plan. Dispatch `i` has its parameters at byte `i * params_stride`.
#[derive(Debug)]
pub(crate) struct Steps {
    pub dispatches: Vec<(Dispatch, Groups)>,
    pub params: Vec<u32>,
    pub params_stride: u64,
    /// Whether a second copy of the parameters is rewritten on the GPU. All dispatches read that copy,
    /// except those that write it.
    pub is_live: bool,
    pub scratch_bytes: u64,
    /// Sizes in bytes.
    pub temporaries: Vec<u64>,
}

impl Steps {
    pub const PARAMS_BYTES: u64 = RECORD_WORDS as u64 * 4;
}

pub(crate) struct Planner<'a> {
    pub limits: Limits,
    pub access: Access,
    /// The caller's uniforms and buffers, by their binding numbers.
    pub resources: Vec<(u32, Range)>,
    target: &'a Target,
    utilities: Utilities<'a>,
    dispatches: Vec<Dispatch>,
    temporaries: Vec<u64>,
    /// The temporaries that hold copies, which each dispatch may use afresh.
    copies: Vec<usize>,
    scratch_top: u64,
    scratch_peak: u64,
    /// Their first values. Variable 0 is the constant 1.
    variables: Vec<u32>,
}

impl<'a> Planner<'a> {
    pub fn new(target: &'a Target, utilities: Utilities<'a>) -> Self {
        Self {
            limits: target.limits,
            access: Access::default(),
            resources: Vec::new(),
            target,
            utilities,
            dispatches: Vec::new(),
            temporaries: Vec::new(),
            copies: Vec::new(),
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

    pub fn scratch_bytes(&self) -> u64 {
        self.scratch_peak * 4
    }

    /// Runs `work`, and then frees the scratch words that it reserved.
    pub fn scoped<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let top = self.scratch_top;
        let result = work(self);
        self.scratch_top = top;
        result
    }

    /// A buffer of the plan's own.
    pub fn temporary(&mut self, words: u64) -> Result<View> {
        self.temporaries.push(words * 4);
        let whole = Range { buffer: BufferId::Temporary(self.temporaries.len() - 1), offset: 0, size: words * 4 };
        View::new("temporary", whole, Layout::WORD, 0, None, None)
    }

    /// A dispatch of `utility` over `words` words.
    fn over_words(&self, utility: Utility, words: Count) -> Result<Dispatch> {
        let dispatch = self.utility(utility, 0u32)?;
        let workgroup = u64::from(dispatch.shader.geometry.workgroup);
        let rounds = words.capacity.div_ceil(workgroup * u64::from(self.limits.workgroups)).max(16);
        Ok(dispatch.groups(words.div_ceil(workgroup * rounds)).set(Field::Rounds, rounds).set(Field::Count, words))
    }

    /// Gives `dispatch` cleared words through which `tiles` workgroups publish accumulators.
    pub fn with_protocol(&mut self, dispatch: Dispatch, tiles: u64, acc_words: u32) -> Result<Dispatch> {
        if tiles <= 1 {
            return Ok(dispatch);
        }
        let words = 1 + tiles * 2 * u64::from(acc_words);
        let state = self.scratch(words);
        self.clear(state, words)?;
        Ok(dispatch.set(Field::State, state))
    }

    pub fn clear(&mut self, first: u32, words: u64) -> Result<()> {
        self.push(self.over_words(Utility::Clear, words.into())?.set(Field::State, first))
    }

    /// The most tiles that one dispatch may publish, if each costs `steps` loop iterations to recompute.
    pub fn protocol_tiles(parts: &Parts, steps: u64) -> u64 {
        super::power_of_two_floor((LOOP_BUDGET / steps).saturating_sub(2)).min(super::reduce::most_tiles(parts))
    }

    /// Reads a length from the first word of `view`, at this point of the plan.
    pub fn live(&mut self, view: View, capacity: u64) -> Result<Count> {
        let (binding, start) = view.part(0, 1).binding(&self.limits);
        let variable = self.new_variable(0);
        let patch = self.utility(Utility::Patch, 1u32)?.bind(Slot::Words(0), binding).set(Field::StartA, start / 4);
        self.dispatches.push(Dispatch { variables: Some(Vec::new()), ..patch.set(Field::TargetStart, variable) });
        Ok(Count::variable(variable, capacity))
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

    pub fn push(&mut self, mut dispatch: Dispatch) -> Result<()> {
        if dispatch.groups.capacity == 0 {
            return Ok(());
        }
        if dispatch.groups.capacity > self.limits.workgroups.into() {
            return Err(self.too_small("`max_compute_workgroups_per_dimension`"));
        }
        for slot in dispatch.shader.slots.clone() {
            if let Slot::Resource(resource) = slot
                && let Some(&(_, range)) = self.resources.iter().find(|(binding, _)| *binding == resource.binding)
            {
                dispatch = dispatch.bind(slot, range);
            }
        }
        self.copy_what_cannot_be_bound(&mut dispatch)?;
        let switches = self.target.switches;
        self.dispatches.push(dispatch.set(Field::Withhold, switches.withhold).set(Field::Poison, switches.poison));
        Ok(())
    }

    /// A dispatch cannot read a buffer that it also writes, even elsewhere, nor bind a misaligned range.
    /// Such ranges are copied first, and the copies read in their place.
    fn copy_what_cannot_be_bound(&mut self, dispatch: &mut Dispatch) -> Result<()> {
        let written = dispatch.bindings.iter().find(|(slot, _)| *slot == Slot::Output).map(|(_, range)| range.buffer);
        let mut copied: Vec<(Range, Range)> = Vec::new();
        for (slot, range) in &mut dispatch.bindings {
            let slack = range.offset % self.limits.alignment;
            if *slot == Slot::Output || (Some(range.buffer) != written && slack == 0) {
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
            let original = Range { offset: range.offset - slack, size: range.size + slack, ..*range };
            let step = self.over_words(Utility::Copy, (range.size / 4).into())?.set(Field::StartA, slack / 4);
            self.dispatches.push(step.bind(Slot::Words(0), original).bind(Slot::Output, copy));
            copied.push((std::mem::replace(range, copy), copy));
        }
        Ok(())
    }

    pub fn too_small(&self, limit: &str) -> Error {
        Error::Unsupported(format!(
            "this work does not fit the device's {limit}; request a higher limit, or split the input"
        ))
    }

    pub fn finish(mut self) -> Result<Steps> {
        self.access.check()?;
        let stride = RECORD_WORDS.max(self.limits.alignment as usize / 4);
        let variables = (self.dispatches.len() * stride) as u32;
        let mut params = vec![0; variables as usize];
        // Each formula is evaluated by the latest dispatch before it that reads a length.
        let mut formulas: Vec<(usize, Vec<(u32, Formula)>)> = Vec::new();
        let mut groups = Vec::new();
        for (index, dispatch) in self.dispatches.iter().enumerate() {
            let record = index * stride;
            params[record..][..Field::DEFAULTS.len()].copy_from_slice(Field::DEFAULTS);
            params[record + GROUPS_WORD..][..3].fill(1);
            let fields = dispatch.fields.iter().map(|&(field, count)| (record + field as usize, count));
            for (word, count) in fields.chain([(record + GROUPS_WORD, dispatch.groups)]) {
                params[word] = count.capacity as u32;
                if let Some((formula, (_, list))) = count.formula.zip(formulas.last_mut()) {
                    list.push((word as u32, formula));
                }
            }
            if let Some(own) = &dispatch.variables {
                params[record + Field::TargetStart as usize] += variables;
                formulas
                    .push((record, own.iter().map(|&(variable, formula)| (variables + variable, formula)).collect()));
            }
            groups.push(match dispatch.groups.is_live() {
                true => Groups::Indirect((record + GROUPS_WORD) as u64 * 4),
                false => Groups::Direct(dispatch.groups.capacity as u32),
            });
        }
        params.extend(&self.variables);
        for (record, list) in &formulas {
            params[record + Field::State as usize] = params.len() as u32;
            params[record + Field::Count as usize] = list.len() as u32;
            for &(word, Formula { variable, skip, cap, factor, divisor, least }) in list {
                params.extend([word, variables + variable, skip, cap, variables + factor.unwrap_or(0), divisor, least]);
            }
        }
        if formulas.iter().any(|(_, list)| list.len() as u64 > LOOP_BUDGET) {
            return Err(Error::Unsupported(
                "this work takes too many dispatches to follow a length on the GPU; lower the input's capacity, or \
                 declare how long the operator's loops are with `Wgsl::loop_steps`"
                    .into(),
            ));
        }
        let scratch_bytes = self.scratch_bytes();
        let bindings = self.dispatches.iter().flat_map(|dispatch| &dispatch.bindings).map(|(_, range)| range.size);
        if bindings.fold(scratch_bytes, u64::max) > self.limits.binding_bytes {
            return Err(self.too_small("`max_storage_buffer_binding_size`"));
        }
        let all_params = Range { buffer: BufferId::LiveParams, offset: 0, size: params.len() as u64 * 4 };
        for patch in self.dispatches.iter_mut().filter(|dispatch| dispatch.variables.is_some()) {
            patch.bindings.push((Slot::Output, all_params));
        }
        if self.temporaries.iter().chain([&all_params.size]).any(|&size| size > self.limits.buffer_bytes) {
            return Err(self.too_small("`max_buffer_size`"));
        }
        Ok(Steps {
            dispatches: self.dispatches.into_iter().zip(groups).collect(),
            params,
            params_stride: stride as u64 * 4,
            is_live: !formulas.is_empty(),
            scratch_bytes,
            temporaries: self.temporaries,
        })
    }
}
