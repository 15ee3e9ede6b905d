//! Where the words of a value lie. Buffers have WGSL's layout, and all other memory is packed.

use crate::program::Memory;
use naga::{ArraySize, Module, TypeInner};

/// One field of a struct, element of an array, column of a matrix or component of a vector.
pub struct Member {
    pub ty: TypeInner,
    /// In words, from the start of the whole.
    pub offset: u32,
}

#[derive(Clone, Copy)]
pub struct Layout<'a> {
    module: &'a Module,
    is_packed: bool,
}

impl<'a> Layout<'a> {
    pub fn of(module: &'a Module, memory: Memory) -> Self {
        Self { module, is_packed: matches!(memory, Memory::Registers | Memory::Workgroup) }
    }

    /// How many members `ty` has. A scalar has none, and nor has an array whose length is the binding's.
    pub fn members(self, ty: &TypeInner) -> u32 {
        match *ty {
            TypeInner::Vector { size, .. } | TypeInner::Matrix { columns: size, .. } => size as u32,
            TypeInner::Array { size: ArraySize::Constant(len), .. } => len.get(),
            TypeInner::Struct { ref members, .. } => members.len() as u32,
            _ => 0,
        }
    }

    pub fn member(self, ty: &TypeInner, index: u32) -> Member {
        let inner = |ty| self.module.types[ty].inner.clone();
        let (member, stride) = match *ty {
            TypeInner::Struct { ref members, .. } => {
                let (before, member) = (&members[..index as usize], &members[index as usize]);
                let packed = || before.iter().map(|member| self.words(&inner(member.ty))).sum();
                return Member {
                    ty: inner(member.ty),
                    offset: if self.is_packed { packed() } else { member.offset / 4 },
                };
            }
            TypeInner::Array { base, stride, .. } => (inner(base), stride / 4),
            TypeInner::Matrix { rows, scalar, .. } => {
                (TypeInner::Vector { size: rows, scalar }, (rows as u32).next_power_of_two())
            }
            TypeInner::Vector { scalar, .. } => (TypeInner::Scalar(scalar), 1),
            _ => unreachable!("the validator lets nothing else be indexed"),
        };
        let stride = if self.is_packed { self.words(&member) } else { stride };
        Member { ty: member, offset: index.saturating_mul(stride) }
    }

    /// The words of a value, without padding.
    pub fn words(self, ty: &TypeInner) -> u32 {
        match *ty {
            TypeInner::Struct { ref members, .. } => {
                members.iter().map(|member| self.words(&self.module.types[member.ty].inner)).sum()
            }
            TypeInner::Array { base, .. } => self.members(ty) * self.words(&self.module.types[base].inner),
            TypeInner::Matrix { columns, rows, .. } => columns as u32 * rows as u32,
            _ => self.members(ty).max(1),
        }
    }

    /// The offset and the words of each scalar or vector of a value. Each is one access to memory.
    pub fn accesses(self, ty: &TypeInner) -> Vec<(u32, u32)> {
        if matches!(ty, TypeInner::Scalar(_) | TypeInner::Atomic(_) | TypeInner::Vector { .. }) {
            return vec![(0, self.words(ty))];
        }
        let within =
            |member: Member| self.accesses(&member.ty).into_iter().map(move |(at, words)| (member.offset + at, words));
        (0..self.members(ty)).flat_map(|index| within(self.member(ty, index))).collect()
    }
}
