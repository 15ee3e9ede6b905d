//! WGSL's arithmetic on one word. A `bool` is 0 or 1.

use crate::Fault;
use crate::fault::Result;
use crate::program::Alu;
use naga::ScalarKind::{self, Bool, Float, Sint, Uint};
use naga::{AtomicFunction, BinaryOperator, GatherMode, MathFunction, SubgroupOperation, UnaryOperator};

trait Word {
    fn from_word(word: u32) -> Self;
    fn to_word(self) -> u32;
}

macro_rules! word {
    ($($type:ty: $from:expr, $to:expr;)*) => {$(
        impl Word for $type {
            fn from_word(word: u32) -> Self { $from(word) }
            fn to_word(self) -> u32 { $to(self) }
        }
    )*};
}
word! {
    u32: u32::from, u32::from;
    i32: u32::cast_signed, i32::cast_unsigned;
    f32: f32::from_bits, f32::to_bits;
    bool: |word| word != 0, u32::from;
}

/// An [`Alu`] from a closure whose arguments all have the given type.
macro_rules! alu {
    ($type:ty, |$($argument:ident),*| $body:expr) => {{
        #[inline(always)]
        fn one_lane(a: u32, b: u32, c: u32) -> u32 {
            let [$($argument,)* ..] = [a, b, c].map(<$type>::from_word);
            Word::to_word($body)
        }
        let all_lanes = |chunks: &mut [[u32; 32]], to: usize, [a, b, c]: [usize; 3]| {
            let (a, b, c) = (&chunks[a], &chunks[b], &chunks[c]);
            chunks[to] = std::array::from_fn(|lane| one_lane(a[lane], b[lane], c[lane]));
        };
        Alu { one_lane, all_lanes }
    }};
}

/// The same for whichever type `kind` is.
macro_rules! by_kind {
    ($kind:expr, $($closure:tt)*) => {
        match $kind {
            Float => alu!(f32, $($closure)*),
            Sint => alu!(i32, $($closure)*),
            _ => alu!(u32, $($closure)*),
        }
    };
}

pub const SELECT: Alu = alu!(u32, |reject, accept, condition| if condition != 0 { accept } else { reject });

pub fn unary(op: UnaryOperator, kind: ScalarKind) -> Alu {
    match (op, kind) {
        (UnaryOperator::Negate, Float) => alu!(f32, |a| -a),
        (UnaryOperator::Negate, _) => alu!(u32, |a| a.wrapping_neg()),
        (UnaryOperator::LogicalNot, _) => alu!(bool, |a| !a),
        (UnaryOperator::BitwiseNot, _) => alu!(u32, |a| !a),
    }
}

pub fn binary(op: BinaryOperator, kind: ScalarKind) -> Alu {
    use BinaryOperator::*;
    match (op, kind) {
        (Add, Float) => alu!(f32, |a, b| a + b),
        (Subtract, Float) => alu!(f32, |a, b| a - b),
        (Multiply, Float) => alu!(f32, |a, b| a * b),
        (Divide, Float) => alu!(f32, |a, b| a / b),
        (Modulo, Float) => alu!(f32, |a, b| a % b),
        (Add, _) => alu!(u32, |a, b| a.wrapping_add(b)),
        (Subtract, _) => alu!(u32, |a, b| a.wrapping_sub(b)),
        (Multiply, _) => alu!(u32, |a, b| a.wrapping_mul(b)),
        (Divide, Sint) => alu!(i32, |a, b| a.checked_div(b).unwrap_or(a)),
        (Divide, _) => alu!(u32, |a, b| a.checked_div(b).unwrap_or(a)),
        (Modulo, Sint) => alu!(i32, |a, b| a.checked_rem(b).unwrap_or(0)),
        (Modulo, _) => alu!(u32, |a, b| a.checked_rem(b).unwrap_or(0)),
        (Equal, _) => by_kind!(kind, |a, b| a == b),
        (NotEqual, _) => by_kind!(kind, |a, b| a != b),
        (Less, _) => by_kind!(kind, |a, b| a < b),
        (LessEqual, _) => by_kind!(kind, |a, b| a <= b),
        (Greater, _) => by_kind!(kind, |a, b| a > b),
        (GreaterEqual, _) => by_kind!(kind, |a, b| a >= b),
        (And | LogicalAnd, _) => alu!(u32, |a, b| a & b),
        (InclusiveOr | LogicalOr, _) => alu!(u32, |a, b| a | b),
        (ExclusiveOr, _) => alu!(u32, |a, b| a ^ b),
        (ShiftLeft, _) => alu!(u32, |a, b| a.wrapping_shl(b)),
        (ShiftRight, Sint) => alu!(i32, |a, b| a.wrapping_shr(b as u32)),
        (ShiftRight, _) => alu!(u32, |a, b| a.wrapping_shr(b)),
    }
}

/// The functions that work on each component alone.
pub fn math(function: MathFunction, kind: ScalarKind) -> Result<Alu> {
    use MathFunction::*;
    Ok(match (function, kind) {
        (Min, _) => by_kind!(kind, |a, b| a.min(b)),
        (Max, _) => by_kind!(kind, |a, b| a.max(b)),
        (Clamp, _) => by_kind!(kind, |a, low, high| a.max(low).min(high)),
        (Abs, Float) => alu!(f32, |a| a.abs()),
        (Abs, Sint) => alu!(i32, |a| a.wrapping_abs()),
        (Floor, _) => alu!(f32, |a| a.floor()),
        (Ceil, _) => alu!(f32, |a| a.ceil()),
        (Sqrt, _) => alu!(f32, |a| a.sqrt()),
        (Exp, _) => alu!(f32, |a| a.exp()),
        (Log, _) => alu!(f32, |a| a.ln()),
        (Fma, _) => alu!(f32, |a, b, c| a.mul_add(b, c)),
        (CountOneBits, _) => alu!(u32, |a| a.count_ones()),
        (CountLeadingZeros, _) => alu!(u32, |a| a.leading_zeros()),
        (CountTrailingZeros, _) => alu!(u32, |a| a.trailing_zeros()),
        (ReverseBits, _) => alu!(u32, |a| a.reverse_bits()),
        (FirstTrailingBit, _) => alu!(u32, |a| if a == 0 { u32::MAX } else { a.trailing_zeros() }),
        (FirstLeadingBit, Sint) => alu!(i32, |a| 31 - (a ^ (a >> 31)).leading_zeros() as i32),
        (FirstLeadingBit, _) => alu!(u32, |a| 31 - a.leading_zeros() as i32),
        _ => return Err(Fault::lacks((function, kind))),
    })
}

/// Nothing, if the bits stay as they are.
pub fn conversion(from: ScalarKind, to: ScalarKind) -> Option<Alu> {
    Some(match (from, to) {
        (Float, Bool) => alu!(f32, |a| a != 0.0),
        (Sint | Uint, Bool) => alu!(u32, |a| a != 0),
        // WGSL clamps to the greatest integer that a float can hold.
        (Float, Uint) => alu!(f32, |a| (a as u32).min(0xffff_ff00)),
        (Float, Sint) => alu!(f32, |a| (a as i32).min(0x7fff_ff80)),
        (Sint, Float) => alu!(i32, |a| a as f32),
        (Uint | Bool, Float) => alu!(u32, |a| a as f32),
        _ => return None,
    })
}

pub fn atomic(function: AtomicFunction, kind: ScalarKind) -> Result<Alu> {
    Ok(match function {
        AtomicFunction::Add => binary(BinaryOperator::Add, kind),
        AtomicFunction::Subtract => binary(BinaryOperator::Subtract, kind),
        AtomicFunction::And => binary(BinaryOperator::And, kind),
        AtomicFunction::InclusiveOr => binary(BinaryOperator::InclusiveOr, kind),
        AtomicFunction::ExclusiveOr => binary(BinaryOperator::ExclusiveOr, kind),
        AtomicFunction::Min => math(MathFunction::Min, kind)?,
        AtomicFunction::Max => math(MathFunction::Max, kind)?,
        AtomicFunction::Exchange { compare: None } => alu!(u32, |_old, new| new),
        AtomicFunction::Exchange { .. } => alu!(u32, |old, new, expected| if old == expected { new } else { old }),
    })
}

/// The operation and its identity. WGSL scans only by sums and products, so no other identity is ever seen.
pub fn collective(op: SubgroupOperation, kind: ScalarKind) -> Result<(Alu, u32)> {
    use SubgroupOperation::*;
    Ok(match op {
        Add => (binary(BinaryOperator::Add, kind), 0),
        Mul => (binary(BinaryOperator::Multiply, kind), if kind == Float { 1f32.to_bits() } else { 1 }),
        All | And => (binary(BinaryOperator::And, kind), 0),
        Any | Or => (binary(BinaryOperator::InclusiveOr, kind), 0),
        Xor => (binary(BinaryOperator::ExclusiveOr, kind), 0),
        Min => (math(MathFunction::Min, kind)?, 0),
        Max => (math(MathFunction::Max, kind)?, 0),
    })
}

/// The lane that a shuffle reads, and the expression that it depends on.
pub fn shuffle(mode: GatherMode) -> Result<(Alu, Option<naga::Handle<naga::Expression>>)> {
    Ok(match mode {
        GatherMode::BroadcastFirst => (alu!(u32, |_own, _operand, first| first), None),
        GatherMode::Broadcast(lane) | GatherMode::Shuffle(lane) => (alu!(u32, |_own, lane| lane), Some(lane)),
        GatherMode::ShuffleDown(by) => (alu!(u32, |own, by| own.saturating_add(by)), Some(by)),
        GatherMode::ShuffleUp(by) => (alu!(u32, |own, by| own.wrapping_sub(by)), Some(by)),
        GatherMode::ShuffleXor(mask) => (alu!(u32, |own, mask| own ^ mask), Some(mask)),
        _ => return Err(Fault::lacks(mode)),
    })
}
