//! A shader as a flat list of operations on 32-bit registers, with every call inlined.

/// One word for each lane. Those below 0 hold the [`Fixed`] values.
pub type Reg = i32;
/// The number of a set of inactive lanes, which wait for a branch, loop or function to end. Outside that construct the
/// set is empty.
pub type WaitingSet = usize;
/// An index into the operations.
pub type Label = usize;

/// A register of 32 lanes, or half of one of 64.
pub type Chunk = [u32; 32];

/// Arithmetic on up to three words.
#[derive(Clone, Copy, Debug)]
pub struct Alu {
    pub one_lane: fn(u32, u32, u32) -> u32,
    /// The same for a whole chunk, so that the compiler can vectorise it.
    pub all_lanes: fn(&mut [Chunk], usize, [usize; 3]),
}

/// A value that is the same for all invocations of a dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fixed {
    Constant(u32),
    Uniform { binding: usize, word: u32 },
    ArrayLength { binding: usize, start: u32, stride: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// An invocation's own variables.
    Registers,
    Workgroup,
    /// An index into [`Program::bindings`].
    Uniform(usize),
    Storage(usize),
}

/// The word `offset + dynamic` of a memory.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub memory: Memory,
    pub offset: u32,
    pub dynamic: Reg,
}

#[derive(Clone, Copy, Debug)]
pub enum Op {
    /// For all lanes. Copies are free, since a compiler's register allocation removes them.
    Copy {
        to: Reg,
        from: Reg,
    },
    /// For the active lanes alone.
    Assign {
        to: Reg,
        from: Reg,
    },
    Alu {
        alu: Alu,
        to: Reg,
        from: [Reg; 3],
    },
    /// `base + index * stride`, for an index below `len`.
    Index {
        to: Reg,
        base: Reg,
        index: Reg,
        stride: u32,
        len: Reg,
    },
    /// A scalar or a vector, into adjacent registers.
    Load {
        at: Address,
        to: Reg,
        words: u32,
    },
    Store {
        at: Address,
        from: [Reg; 4],
        words: u32,
    },
    /// Stores `update(old, operands…)`, and gives the old word.
    Atomic {
        at: Address,
        update: Alu,
        operands: [Reg; 2],
        to: Reg,
    },
    /// Takes from lane `source(own lane, operand, first active lane)`.
    Shuffle {
        source: Alu,
        operand: Reg,
        to: Reg,
        from: Reg,
    },
    Collective {
        combine: Alu,
        identity: u32,
        kind: naga::CollectiveOperation,
        to: Reg,
        from: Reg,
    },
    /// Gives two words.
    Ballot {
        to: Reg,
        from: Reg,
    },
    Barrier,
    /// The lanes whose condition is false wait. If none is left, it goes to `otherwise`.
    If {
        condition: Reg,
        waiting: WaitingSet,
        otherwise: Label,
    },
    /// The active lanes and the waiting ones change places. If none is left, it goes to `end`.
    Else {
        waiting: WaitingSet,
        end: Label,
    },
    /// All active lanes wait: a `break`, `continue` or `return`.
    Leave(WaitingSet),
    /// The waiting lanes are active again.
    Join(WaitingSet),
    SkipIfIdle(Label),
    RepeatIfActive(Label),
}

#[derive(Debug, Default)]
pub struct Program {
    pub label: String,
    pub source: String,
    pub ops: Vec<Op>,
    /// Where in the source each operation comes from.
    pub spans: Vec<naga::Span>,
    /// What registers -1, -2 and so on hold.
    pub fixed: Vec<Fixed>,
    pub registers: usize,
    pub waiting_sets: usize,
    /// The first of three registers for each.
    pub built_ins: Vec<(naga::BuiltIn, Reg)>,
    pub bindings: Vec<naga::ResourceBinding>,
    pub workgroup_size: [u32; 3],
    pub workgroup_words: u32,
    pub zeroes_workgroup_memory: bool,
}

impl Program {
    /// Where an operation is, for a message.
    pub fn place_of(&self, op: Label) -> String {
        let line = self.spans[op].location(&self.source).line_number as usize;
        let text = self.source.lines().nth(line - 1).unwrap_or_default().trim();
        format!("in `{}` at line {line}: {text}", self.label)
    }
}
