//! A finished plan: its dispatches, with their parameters laid out in one buffer.

use super::count::Formula;
use super::{BufferId, Dispatch, Planner, Range};
use crate::wgsl::Binding;
use crate::{Error, Result};

/// The words of one dispatch's parameters. The last three are its workgroup counts, for an indirect dispatch.
const RECORD_WORDS: usize = 96;
const GROUPS_WORD: usize = RECORD_WORDS - 3;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Workgroups {
    Direct(u32),
    /// Read from this byte of the live parameters.
    Indirect(u64),
}

/// A finished plan. Dispatch `i` has its parameters at byte `i * params_stride`.
#[derive(Debug)]
pub(crate) struct Steps {
    pub dispatches: Vec<(Dispatch, Workgroups)>,
    pub params: Vec<u32>,
    pub params_stride: u64,
    /// Whether a second copy of the parameters is rewritten on the GPU. All dispatches read that copy,
    /// except those that write it.
    pub is_live: bool,
    pub scratch_bytes: u64,
    pub has_alarms: bool,
    /// Sizes in bytes.
    pub temporaries: Vec<u64>,
    pub constants: Vec<Vec<u32>>,
}

impl Steps {
    pub const PARAMS_BYTES: u64 = RECORD_WORDS as u64 * 4;
}

impl Planner<'_> {
    pub fn finish(mut self) -> Result<Steps> {
        self.access.check()?;
        let stride = RECORD_WORDS.next_multiple_of(self.limits.alignment as usize / 4);
        let variables = (self.dispatches.len() * stride) as u32;
        let mut params = vec![0; variables as usize];
        let word_of = |index: usize, field: &str| {
            let shader = &self.dispatches[index].shader;
            let missing =
                || Error::Wgsl { name: shader.label.clone(), message: format!("it has no parameter `{field}`") };
            shader.family.word(field).map(|word| index * stride + word).ok_or_else(missing)
        };
        // Each formula is evaluated by the latest dispatch before it that reads a length.
        let mut formulas: Vec<(usize, Vec<(u32, Formula)>)> = Vec::new();
        let mut groups = Vec::new();
        for (index, dispatch) in self.dispatches.iter().enumerate() {
            dispatch.check_fields();
            let record = index * stride;
            let defaults = &dispatch.shader.family.defaults;
            params[record..][..GROUPS_WORD][..defaults.len()].copy_from_slice(defaults);
            params[record + GROUPS_WORD..][..3].fill(1);
            let fields = dispatch.fields.iter().map(|&(field, count)| Ok((word_of(index, field)?, count)));
            let fields = fields.collect::<Result<Vec<_>>>()?.into_iter();
            for (word, count) in fields.chain([(record + GROUPS_WORD, dispatch.groups)]) {
                params[word] = count.capacity as u32;
                if let Some((formula, (_, list))) = count.formula.zip(formulas.last_mut()) {
                    list.push((word as u32, formula));
                }
            }
            if let Some(own) = &dispatch.variables {
                params[word_of(index, "output_word")?] += variables;
                formulas
                    .push((index, own.iter().map(|&(variable, formula)| (variables + variable, formula)).collect()));
            }
            groups.push(match dispatch.groups.is_live() {
                true => Workgroups::Indirect((record + GROUPS_WORD) as u64 * 4),
                false => Workgroups::Direct(dispatch.groups.capacity as u32),
            });
        }
        params.extend(&self.variables);
        for (index, list) in &formulas {
            params[word_of(*index, "first_formula")?] = params.len() as u32;
            params[word_of(*index, "formulas")?] = list.len() as u32;
            for &(word, Formula { variable, skip, cap, factor, divisor, least }) in list {
                params.extend([word, variables + variable, skip, cap, variables + factor.unwrap_or(0), divisor, least]);
            }
        }
        if formulas.iter().any(|(_, list)| list.len() as u64 > self.platform.loop_budget()) {
            return Err(Error::Unsupported(
                "this work takes too many dispatches to follow a length on the GPU; lower the input's capacity, or \
                 declare how long the operator's loops are with `Wgsl::loop_steps`"
                    .into(),
            ));
        }
        let (scratch_bytes, has_alarms) = (self.scratch_bytes(), self.has_alarms());
        let bindings = self.dispatches.iter().flat_map(|dispatch| &dispatch.bindings).map(|(_, range)| range.size);
        if bindings.fold(scratch_bytes, u64::max) > self.limits.binding_bytes {
            return Err(self.too_small("`max_storage_buffer_binding_size`"));
        }
        let all_params = Range { buffer: BufferId::LiveParams, offset: 0, size: params.len() as u64 * 4 };
        for patch in self.dispatches.iter_mut().filter(|dispatch| dispatch.variables.is_some()) {
            patch.bindings.push((Binding::Output, all_params));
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
            has_alarms,
            temporaries: self.temporaries,
            constants: self.constants,
        })
    }
}
