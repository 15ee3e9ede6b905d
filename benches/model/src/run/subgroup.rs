//! Runs a program for the lanes of one subgroup, in step.

use super::buffers::{Access, Buffers};
use super::registers::{Mask, Registers, lanes_of};
use super::workgroup_memory::WorkgroupMemory;
use crate::fault::Result;
use crate::program::{Address, Label, Memory, Op, Program, Reg};
use crate::{Counts, Fault};
use naga::CollectiveOperation;

/// Far more than any kernel needs, and about what a driver's watchdog allows.
const MOST_INSTRUCTIONS: u64 = 1 << 27;
/// What a shuffle takes from a lane that is not active. WGSL allows any value.
const JUNK: u32 = 0xbad0_bad1;

/// What the subgroups of a dispatch share.
pub struct Machine<'a> {
    pub buffers: Buffers<'a>,
    pub workgroup_memory: WorkgroupMemory,
    pub counts: Counts,
}

pub struct Subgroup {
    pub registers: Registers,
    pub instructions: u64,
    next: Label,
    all: Mask,
    active: Mask,
    waiting: Vec<Mask>,
}

impl Subgroup {
    pub fn new(program: &Program, registers: Registers) -> Self {
        Self { registers, instructions: 0, next: 0, all: 0, active: 0, waiting: vec![0; program.waiting_sets] }
    }

    pub fn start(&mut self, invocations: u32) {
        self.all = Mask::MAX >> (64 - invocations);
        (self.active, self.next, self.instructions) = (self.all, 0, 0);
    }

    /// The barrier at which it waits, or nothing at the end of the program.
    pub fn run_to_barrier(&mut self, program: &Program, machine: &mut Machine<'_>) -> Result<Option<Label>> {
        while let Some(op) = program.ops.get(self.next) {
            let here = self.next;
            self.next += 1;
            self.execute(op, machine).map_err(|fault| fault.at(&program.place_of(here)))?;
            if let Op::Barrier = op {
                return Ok(Some(here));
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn execute(&mut self, op: &Op, machine: &mut Machine<'_>) -> Result<()> {
        let is_free = matches!(
            op,
            Op::Copy { .. } | Op::Assign { .. } | Op::Else { .. } | Op::Leave(_) | Op::Join(_) | Op::SkipIfIdle(_)
        );
        self.instructions += u64::from(!is_free);
        match *op {
            Op::Copy { to, from } => self.registers.copy(to, from),
            Op::Assign { to, from } => self.registers.assign(to, from, self.active),
            Op::Alu { alu, to, from } => self.registers.compute(alu, to, from),
            Op::Index { to, base, index, stride, len } => self.index(to, base, index, stride, len)?,
            Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. } => self.access(op, machine)?,
            Op::Shuffle { .. } | Op::Collective { .. } | Op::Ballot { .. } => self.across_lanes(op),
            Op::Barrier if self.active == self.all => {}
            Op::Barrier => {
                let absent = self.all & !self.active;
                return Err(Fault::MissedBarrier(format!("lanes {absent:#x} of a subgroup are elsewhere")));
            }
            Op::If { condition, waiting, otherwise } => {
                let truth = self.registers.truth(condition);
                (self.waiting[waiting], self.active) = (self.active & !truth, self.active & truth);
                machine.counts.divergent += u64::from(self.active != 0 && self.waiting[waiting] != 0);
                self.skip_if_idle(otherwise);
            }
            Op::Else { waiting, end } => {
                std::mem::swap(&mut self.active, &mut self.waiting[waiting]);
                self.skip_if_idle(end);
            }
            Op::Leave(waiting) => self.waiting[waiting] |= std::mem::take(&mut self.active),
            Op::Join(waiting) => self.active |= std::mem::take(&mut self.waiting[waiting]),
            Op::SkipIfIdle(target) => self.skip_if_idle(target),
            Op::RepeatIfActive(_) if self.instructions > MOST_INSTRUCTIONS => {
                return Err(Fault::Endless("it may wait for another workgroup, which WGSL does not allow".into()));
            }
            Op::RepeatIfActive(start) if self.active != 0 => self.next = start,
            Op::RepeatIfActive(_) => {}
        }
        Ok(())
    }

    fn skip_if_idle(&mut self, target: Label) {
        if self.active == 0 {
            self.next = target;
        }
    }

    fn index(&mut self, to: Reg, base: Reg, index: Reg, stride: u32, len: Reg) -> Result<()> {
        let len = self.registers.of(len)[0];
        for lane in lanes_of(self.active) {
            let index = self.registers.of(index)[lane];
            if index >= len {
                return Err(Fault::OutOfBounds(format!("index {index} into {len} elements")));
            }
            self.registers.of_mut(to)[lane] = self.registers.of(base)[lane] + index * stride;
        }
        Ok(())
    }

    fn access(&mut self, op: &Op, machine: &mut Machine<'_>) -> Result<()> {
        let (at, words, access) = match *op {
            Op::Load { at, words, .. } => (at, words, Access::Load),
            Op::Store { at, words, .. } => (at, words, Access::Store),
            Op::Atomic { at, .. } => (at, 1, Access::Atomic),
            _ => unreachable!("{op:?} touches no memory"),
        };
        let Address { memory, offset, dynamic } = at;
        for lane in lanes_of(self.active) {
            let first = offset + self.registers.of(dynamic)[lane];
            for (word, i) in (first..first + words).zip(0..) {
                let (loaded_to, stored) = match *op {
                    Op::Store { from, .. } => (None, Some(self.registers.of(from[i as usize])[lane])),
                    Op::Load { to, .. } => (Some((to + i, self.read(memory, word, lane, machine)?)), None),
                    Op::Atomic { update, operands, to, .. } => {
                        let old = self.read(memory, word, lane, machine)?;
                        let [a, b] = operands.map(|reg| self.registers.of(reg)[lane]);
                        (Some((to, old)), Some((update.one_lane)(old, a, b)))
                    }
                    _ => (None, None),
                };
                if let Some((to, value)) = loaded_to {
                    self.registers.of_mut(to)[lane] = value;
                }
                if let Some(value) = stored {
                    self.write(memory, word, lane, value, machine)?;
                }
            }
        }
        let starts = lanes_of(self.active).map(|lane| offset + self.registers.of(dynamic)[lane]);
        match memory {
            Memory::Storage(binding) => machine.buffers.count(binding, starts, access, &mut machine.counts),
            Memory::Workgroup => {
                let all = starts.flat_map(|first| first..first + words);
                machine.workgroup_memory.count(all, access, &mut machine.counts);
            }
            // Uniforms have a cache of their own.
            Memory::Registers | Memory::Uniform(_) => {}
        }
        Ok(())
    }

    #[inline(always)]
    fn read(&self, memory: Memory, word: u32, lane: usize, machine: &mut Machine<'_>) -> Result<u32> {
        match memory {
            Memory::Registers => Ok(self.registers.of(word as Reg)[lane]),
            Memory::Workgroup => machine.workgroup_memory.read(word),
            Memory::Uniform(binding) | Memory::Storage(binding) => machine.buffers.word(binding, word).copied(),
        }
    }

    #[inline(always)]
    fn write(&mut self, memory: Memory, word: u32, lane: usize, value: u32, machine: &mut Machine<'_>) -> Result<()> {
        match memory {
            Memory::Registers => self.registers.of_mut(word as Reg)[lane] = value,
            Memory::Workgroup => machine.workgroup_memory.write(word, value),
            Memory::Uniform(binding) | Memory::Storage(binding) => *machine.buffers.word(binding, word)? = value,
        }
        Ok(())
    }

    fn across_lanes(&mut self, op: &Op) {
        let (registers, active) = (&mut self.registers, self.active);
        match *op {
            Op::Ballot { to, from } => {
                let ballot = registers.truth(from) & active;
                registers.of_mut(to).fill(ballot as u32);
                registers.of_mut(to + 1).fill((ballot >> 32) as u32);
            }
            Op::Shuffle { source, operand, to, from } => {
                for lane in lanes_of(active) {
                    let source = (source.one_lane)(lane as u32, registers.of(operand)[lane], active.trailing_zeros());
                    let is_active = active.checked_shr(source).is_some_and(|rest| rest & 1 == 1);
                    registers.of_mut(to)[lane] = if is_active { registers.of(from)[source as usize] } else { JUNK };
                }
            }
            Op::Collective { combine, identity, kind, to, from } => {
                let mut total = None;
                for lane in lanes_of(active) {
                    let (before, own) = (total, registers.of(from)[lane]);
                    total = Some(before.map_or(own, |before| (combine.one_lane)(before, own, 0)));
                    let scanned = if kind == CollectiveOperation::ExclusiveScan { before } else { total };
                    registers.of_mut(to)[lane] = scanned.unwrap_or(identity);
                }
                if kind == CollectiveOperation::Reduce {
                    registers.of_mut(to).fill(total.unwrap_or(identity));
                }
            }
            _ => unreachable!("{op:?} stays within its lane"),
        }
    }
}
