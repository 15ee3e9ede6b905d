//! Writes a program: hands out its registers, and works out what is constant.

use super::layout::Layout;
use crate::program::{Address, Alu, Fixed, Label, Memory, Op, Program, Reg, WaitingSet};
use naga::{Module, TypeInner};
use std::collections::HashMap;

pub struct Emitter<'a> {
    pub module: &'a Module,
    pub program: Program,
    /// Where the next operation comes from.
    pub span: naga::Span,
    /// The first free register. Registers are a stack, so lowering this frees those above.
    pub top: Reg,
    /// The same for the sets of waiting lanes.
    pub top_waiting: WaitingSet,
    fixed: HashMap<Fixed, Reg>,
}

impl<'a> Emitter<'a> {
    pub fn new(module: &'a Module, program: Program) -> Self {
        Self { module, program, span: naga::Span::UNDEFINED, top: 0, top_waiting: 0, fixed: HashMap::new() }
    }

    pub fn layout(&self, memory: Memory) -> Layout<'a> {
        Layout::of(self.module, memory)
    }

    pub fn words(&self, ty: &TypeInner) -> u32 {
        self.layout(Memory::Registers).words(ty)
    }

    pub fn push(&mut self, op: Op) -> Label {
        self.program.ops.push(op);
        self.program.spans.push(self.span);
        self.program.ops.len() - 1
    }

    /// Makes the operation at `jump` lead to the next one that is pushed.
    pub fn land(&mut self, jump: Label) {
        let here = self.program.ops.len();
        match &mut self.program.ops[jump] {
            Op::If { otherwise: target, .. } | Op::Else { end: target, .. } | Op::SkipIfIdle(target) => *target = here,
            other => unreachable!("{other:?} does not jump ahead"),
        }
    }

    /// The first of `count` adjacent registers.
    pub fn registers(&mut self, count: u32) -> Reg {
        self.top += count as Reg;
        self.program.registers = self.program.registers.max(self.top as usize);
        self.top - count as Reg
    }

    pub fn waiting_set(&mut self) -> WaitingSet {
        self.top_waiting += 1;
        self.program.waiting_sets = self.program.waiting_sets.max(self.top_waiting);
        self.top_waiting - 1
    }

    pub fn fixed(&mut self, value: Fixed) -> Reg {
        *self.fixed.entry(value).or_insert_with(|| {
            self.program.fixed.push(value);
            -(self.program.fixed.len() as Reg)
        })
    }

    pub fn constant(&mut self, word: u32) -> Reg {
        self.fixed(Fixed::Constant(word))
    }

    pub fn constant_in(&self, reg: Reg) -> Option<u32> {
        match self.program.fixed.get(usize::try_from(-1 - reg).ok()?) {
            Some(&Fixed::Constant(word)) => Some(word),
            _ => None,
        }
    }

    /// The register that `op` writes.
    pub fn result_of(&mut self, op: impl FnOnce(Reg) -> Op) -> Reg {
        let to = self.registers(1);
        self.push(op(to));
        to
    }

    pub fn alu(&mut self, alu: Alu, operands: &[Reg]) -> Reg {
        let from = std::array::from_fn(|i| *operands.get(i).unwrap_or(&operands[0]));
        match from.map(|reg| self.constant_in(reg)) {
            [Some(a), Some(b), Some(c)] => self.constant((alu.one_lane)(a, b, c)),
            _ => self.result_of(|to| Op::Alu { alu, to, from }),
        }
    }

    pub fn address(&mut self, memory: Memory, offset: u32) -> Address {
        Address { memory, offset, dynamic: self.constant(0) }
    }

    /// A new variable that holds `value`.
    pub fn variable(&mut self, value: &[Reg]) -> Address {
        let first = self.registers(value.len() as u32);
        for (to, &from) in (first..).zip(value) {
            self.push(Op::Copy { to, from });
        }
        self.address(Memory::Registers, first as u32)
    }

    /// The member of the `ty` at `whole` that `index` names.
    pub fn index(&mut self, whole: Address, ty: &TypeInner, index: Reg) -> Address {
        let layout = self.layout(whole.memory);
        let len = layout.members(ty);
        if let Some(index) = self.constant_in(index).filter(|&index| index < len) {
            return Address { offset: whole.offset + layout.member(ty, index).offset, ..whole };
        }
        let (base, stride) = (whole.dynamic, layout.member(ty, 1).offset);
        let len = if len == 0 { self.array_length(whole, ty) } else { self.constant(len) };
        Address { dynamic: self.result_of(|to| Op::Index { to, base, index, stride, len }), ..whole }
    }

    pub fn array_length(&mut self, array: Address, ty: &TypeInner) -> Reg {
        let Memory::Storage(binding) = array.memory else { unreachable!("all other arrays have a constant length") };
        let stride = self.layout(array.memory).member(ty, 1).offset;
        self.fixed(Fixed::ArrayLength { binding, start: array.offset, stride })
    }

    pub fn load(&mut self, whole: Address, ty: &TypeInner) -> Vec<Reg> {
        let (mut value, is_static) = (Vec::new(), self.constant_in(whole.dynamic).is_some());
        for (offset, words) in self.layout(whole.memory).accesses(ty) {
            let at = Address { offset: whole.offset + offset, ..whole };
            let each = at.offset..at.offset + words;
            match at.memory {
                Memory::Uniform(binding) if is_static => {
                    value.extend(each.map(|word| self.fixed(Fixed::Uniform { binding, word })));
                }
                Memory::Registers if is_static => {
                    value.extend(each.map(|word| self.result_of(|to| Op::Copy { to, from: word as Reg })));
                }
                _ => {
                    let to = self.registers(words);
                    self.push(Op::Load { at, to, words });
                    value.extend(to..to + words as Reg);
                }
            }
        }
        value
    }

    pub fn store(&mut self, whole: Address, ty: &TypeInner, mut value: &[Reg]) {
        if whole.memory == Memory::Registers && self.constant_in(whole.dynamic).is_some() {
            for (to, &from) in (whole.offset as Reg..).zip(value) {
                self.push(Op::Assign { to, from });
            }
            return;
        }
        for (offset, words) in self.layout(whole.memory).accesses(ty) {
            let from = std::array::from_fn(|i| value[i % words as usize]);
            self.push(Op::Store { at: Address { offset: whole.offset + offset, ..whole }, from, words });
            value = &value[words as usize..];
        }
    }
}
